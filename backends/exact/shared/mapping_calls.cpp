#include "backends/exact/shared/mapping_calls.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace harness::exact {
namespace {

constexpr uint64_t kMinPageSize = 4096;
constexpr size_t kMaxPeriods = 4096;

uint64_t end_of_pages(uint64_t start, uint64_t length) {
  return start + (length + kMinPageSize - 1) / kMinPageSize * kMinPageSize;
}

// A private mapping of a file becomes memory where it is written. glibc marks those of libraries
// with MAP_DENYWRITE, and our runtime marks its own tables in the same way.
bool is_plain_memory(uint64_t address, uint64_t flags, const ProcessReader& memory) {
  if ((flags & MAP_DENYWRITE) != 0) return false;
  if ((flags & MAP_ANONYMOUS) != 0 || (flags & MAP_SHARED) == 0) return true;
  const std::string path = memory.mapping_at(address).value_or(Mapping{}).path;
  return path.starts_with("/dev/zero") || path.starts_with("/memfd:") ||
         path.starts_with("/dev/shm/");
}

}  // namespace

void MappingCalls::begin(const SystemRequest& request, const ProcessReader& memory) {
  const auto& [first, second, third, fourth] = request.arguments;
  if (request.call == SystemCall::Unmap && first % kMinPageSize == 0) {
    unmap(first, end_of_pages(first, second));
  } else if (request.call == SystemCall::Detach) {
    if (const auto segment = segments_.extract(first)) unmap(first, segment.mapped());
  } else if (request.call == SystemCall::Clone && (first & CLONE_VM) != 0) {
    give_to_thread(second - 1);
  } else if (request.call == SystemCall::SetSignalStack && first != 0) {
    give_to_thread(memory.word(first).value_or(0));
  } else if (request.call == SystemCall::SetThreadAddress &&
             !std::exchange(has_set_up_thread_, true)) {
    // A C library makes this call once it has mapped its libraries and its first thread's
    // variables.
    mapped_ = {};
    restart();
  }
}

void MappingCalls::end(const SystemRequest& request, uint64_t address, bool is_direct,
                       const ProcessReader& memory) {
  const uint64_t before = mapped_.writable_bytes();
  apply(request, address, memory);
  const uint64_t after = mapped_.writable_bytes();
  if (after == before) return;
  const uint64_t taken = is_direct && after > before ? after - before : 0;
  const auto stack = stack_at(request.call == SystemCall::Protect ? request.arguments[0] : address);
  if (stack != stacks_.end()) {
    stack->second.taken_directly += taken;
    periods_.push_back({stack->second.number, static_cast<int64_t>(after - before)});
  }
  if (periods_.size() > kMaxPeriods) {
    periods_[1] = {.peak = std::max(periods_[0].peak, periods_[1].peak)};
    periods_.pop_front();
  }
  periods_.back().peak = std::max(periods_.back().peak, after);
  peak_ = std::max(peak_, after);
  taken_directly_ += taken;
}

void MappingCalls::restart() {
  stacks_.clear();
  peak_ = mapped_.writable_bytes();
  periods_ = {{.peak = peak_}};
  taken_directly_ = 0;
}

void MappingCalls::apply(const SystemRequest& request, uint64_t address,
                         const ProcessReader& memory) {
  const auto& [start, length, third, flags] = request.arguments;
  const bool is_writable = (third & PROT_WRITE) != 0;
  switch (request.call) {
    case SystemCall::Map:
      unmap(address, end_of_pages(address, length));
      if (!is_plain_memory(address, flags, memory)) return;
      if ((flags & (MAP_STACK | MAP_GROWSDOWN)) != 0) {
        stacks_[address] = {end_of_pages(address, length), ++stack_count_};
      }
      return mapped_.map(address, end_of_pages(address, length), is_writable);
    case SystemCall::Attach:
      if (const auto segment = memory.mapping_at(address)) {
        segments_[address] = segment->end;
        mapped_.map(address, segment->end, segment->is_writable);
      }
      return;
    case SystemCall::Protect:
      return mapped_.protect(start, end_of_pages(start, length), is_writable);
    case SystemCall::Remap:
      stacks_.erase(start);
      return mapped_.move(start, end_of_pages(start, length), address,
                          end_of_pages(address, third));
    case SystemCall::Break:
      // A program must ask where the break is before it can move it.
      if (const uint64_t before = std::exchange(break_, address); before != 0) {
        address > before ? mapped_.map(before, address, true) : mapped_.unmap(address, before);
      }
      return;
    default:
      return;
  }
}

void MappingCalls::unmap(uint64_t start, uint64_t end) {
  if (end <= start) return;
  mapped_.unmap(start, end);
  if (const auto stack = stack_at(start); stack != stacks_.end()) stacks_.erase(stack);
  stacks_.erase(stacks_.lower_bound(start), stacks_.lower_bound(end));
}

MappingCalls::Stacks::iterator MappingCalls::stack_at(uint64_t address) {
  const auto next = stacks_.upper_bound(address);
  const bool is_inside = next != stacks_.begin() && address < std::prev(next)->second.end;
  return is_inside ? std::prev(next) : stacks_.end();
}

void MappingCalls::give_to_thread(uint64_t address) {
  const auto found = stack_at(address);
  if (found == stacks_.end()) return;
  const auto [start, stack] = *found;
  unmap(start, stack.end);
  taken_directly_ -= stack.taken_directly;
  int64_t held = 0;
  peak_ = 0;
  for (Period& period : periods_) {
    if (period.stack == stack.number) held += period.change;
    if (held > 0) period.peak -= std::min(period.peak, static_cast<uint64_t>(held));
    peak_ = std::max(peak_, period.peak);
  }
}

}  // namespace harness::exact
