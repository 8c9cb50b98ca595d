#include "backends/qemu/plugin/divergence_watch.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

// The flags and numbers that are used here are the same on all our targets and hosts.
namespace harness::qemu {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local uint64_t robust_list = 0;

}  // namespace

using exact::Divergence;
using exact::SystemCall;

void DivergenceWatch::begin(const SystemRequest& request) {
  const auto& [first, second, third, fourth] = request.arguments;
  const SystemCall call = request.call;
  if (call == SystemCall::SetLimit) note_limit(first, second, false);
  if (call == SystemCall::ChangeLimit) note_limit(second, third, true);
  if (call == SystemCall::Kill) divergences_.note_signal(second);
  if (call == SystemCall::KillThread) divergences_.note_signal(third);
  if (call == SystemCall::SetRobustList) robust_list = first;
  if (call == SystemCall::Exit) note_exit();
  // QEMU 7.2 reports success and does nothing. The program's memory is ours, too.
  if (call == SystemCall::Advise && (third == MADV_WIPEONFORK || third == MADV_KEEPONFORK))
    ::madvise(memory_.host_address(first), static_cast<size_t>(second), static_cast<int>(third));
}

void DivergenceWatch::end(const SystemRequest& request, int64_t result) {
  const uint64_t first = request.arguments[0];
  const SystemCall call = request.call;
  if (result == 0 && call == SystemCall::Clone) is_vfork_child_ = (first & CLONE_VM) != 0;
  if (result == 0 && (call == SystemCall::Fork || call == SystemCall::Vfork))
    is_vfork_child_ = call == SystemCall::Vfork;
  if ((call == SystemCall::Map || call == SystemCall::Remap) && !exact::is_error(result))
    note_mapping(request, memory_.address(static_cast<uint64_t>(result)));
  if (result == -EINVAL && call == SystemCall::ControlProcess &&
      (first == PR_SET_CHILD_SUBREAPER || first == PR_SET_SECCOMP))
    divergences_.add(Divergence::RefusedCall);
  if (result != -ENOSYS) return;
  if (call == SystemCall::Confine) divergences_.add(Divergence::RefusedCall);
  if (call == SystemCall::Optional) divergences_.add(Divergence::RefusedOptionalCall);
}

void DivergenceWatch::note_limit(uint64_t resource, uint64_t address, bool is_wide) {
  if ((resource != RLIMIT_AS && resource != RLIMIT_DATA) || address == 0) return;
  const auto is_all_ones = [&](uint64_t at) {
    return memory_.literal(at).value_or(UINT32_MAX) == UINT32_MAX;
  };
  is_wide = is_wide || memory_.word_size() == sizeof(uint64_t);
  const bool is_unlimited = is_all_ones(address) && (!is_wide || is_all_ones(address + 4));
  if (!is_unlimited) divergences_.add(Divergence::MemoryLimit);
}

// The head of the list of robust mutexes has the first entry, which is the head itself if there is
// none, and the offset from an entry to its lock. Some C libraries mark the locks themselves.
void DivergenceWatch::note_exit() {
  if (is_vfork_child_) divergences_.add(Divergence::Vfork);
  if (robust_list == 0) return;
  const uint64_t entry = memory_.word(robust_list).value_or(robust_list) & ~uint64_t{1};
  if (entry == robust_list) return;
  const uint64_t offset = memory_.word(robust_list + memory_.word_size()).value_or(0);
  const uint32_t lock = memory_.literal(memory_.address(entry + offset)).value_or(0);
  if (lock != 0 && (lock & FUTEX_OWNER_DIED) == 0) divergences_.add(Divergence::RobustMutex);
}

void DivergenceWatch::note_mapping(const SystemRequest& request, uint64_t address) {
  const auto& [first, second, third, fourth] = request.arguments;
  const bool is_new = request.call == SystemCall::Map;
  const std::lock_guard lock(mutex_);
  if (is_new ? (fourth & MAP_SHARED) == 0 : !is_shared(first)) return;
  uint64_t end = address + (is_new ? second : third);
  if (is_shared(address)) address = std::prev(shared_.upper_bound(address))->first;
  for (auto old = shared_.lower_bound(address); old != shared_.end() && old->first <= end;) {
    end = std::max(end, old->second);
    old = shared_.erase(old);
  }
  shared_[address] = end;
}

bool DivergenceWatch::is_shared(uint64_t address) const {
  const auto after = shared_.upper_bound(address);
  return after != shared_.begin() && address < std::prev(after)->second;
}

const DivergenceWatch::Code* DivergenceWatch::watch(std::span<const isa::RawInstruction> block,
                                                    const void* host_address) {
  const std::lock_guard lock(mutex_);
  if (host_address == nullptr || !is_shared(block.front().address)) return nullptr;
  std::string bytes;
  for (const isa::RawInstruction& one : block) bytes.append(one.bytes.begin(), one.bytes.end());
  return &*code_.emplace(host_address, std::move(bytes)).first;
}

void DivergenceWatch::check(const Code& code) {
  if (std::memcmp(code.first, code.second.data(), code.second.size()) != 0) {
    divergences_.add(Divergence::StaleCode);
  }
}

}  // namespace harness::qemu
