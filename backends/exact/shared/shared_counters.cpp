#include "backends/exact/shared/shared_counters.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"

namespace harness::exact {
namespace {

constexpr size_t kSizeWithEdges = sizeof(SharedCounters) + sizeof(trace::EdgeTable);
constexpr size_t kSizeWithMemory = sizeof(SharedCounters) + sizeof(trace::MemoryTable);
constexpr size_t kCallsOffset = (kSizeWithEdges + 4095) / 4096 * 4096;
constexpr size_t kSizeWithCalls = kCallsOffset + sizeof(trace::CallTable);
constexpr std::array<size_t, 4> kSizes = {sizeof(SharedCounters), kSizeWithEdges, kSizeWithMemory,
                                          kSizeWithCalls};

/// From 8.1 on, QEMU lets the kernel place its guest's mappings below its own. The size of the
/// shared counters depends on what is recorded, so it asks for a place where it moves none of them.
constexpr uint64_t kOutOfTheWay = sizeof(void*) == 8 ? 0x7f00'0000'0000 : 0;

CountersMapping map_whole(int descriptor, size_t size) {
  void* const hint = reinterpret_cast<void*>(static_cast<uintptr_t>(kOutOfTheWay));
  void* const memory = ::mmap(hint, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return {memory != MAP_FAILED ? static_cast<SharedCounters*>(memory) : nullptr, {size}};
}

}  // namespace

uint32_t SharedList::add(std::string_view text) {
  const std::string_view known(bytes_.data(), std::min<size_t>(used_, bytes_.size()));
  for (const std::string_view entry : split(known, '\0')) {
    if (entry == text) return static_cast<uint32_t>(entry.data() - known.data()) + 1;
  }
  if (used_ + text.size() >= bytes_.size()) return 0;
  const uint32_t start = used_.fetch_add(static_cast<uint32_t>(text.size() + 1));
  if (start + text.size() >= bytes_.size()) return 0;
  text.copy(&bytes_[start], text.size());
  return start + 1;
}

std::string_view SharedList::at(uint32_t number) const {
  return number != 0 ? &bytes_[number - 1] : "";
}

std::vector<std::pair<uint32_t, std::string>> SharedList::numbered() const {
  std::vector<std::pair<uint32_t, std::string>> found;
  const std::string_view text(bytes_.data(), std::min<size_t>(used_, bytes_.size()));
  for (const std::string_view entry : split(text, '\0')) {
    if (!entry.empty()) found.emplace_back(entry.data() - text.data() + 1, entry);
  }
  return found;
}

std::vector<std::string> SharedList::entries() const {
  return transformed(numbered(), &std::pair<uint32_t, std::string>::second);
}

void CountersUnmapper::operator()(SharedCounters* shared) const { ::munmap(shared, size); }

trace::EdgeTable* edges_of(SharedCounters& shared) {
  const bool has_edges = shared.size == kSizeWithEdges || shared.size == kSizeWithCalls;
  return has_edges ? reinterpret_cast<trace::EdgeTable*>(&shared + 1) : nullptr;
}

trace::CallTable* calls_of(SharedCounters& shared) {
  if (shared.size != kSizeWithCalls) return nullptr;
  return reinterpret_cast<trace::CallTable*>(reinterpret_cast<char*>(&shared) + kCallsOffset);
}

trace::MemoryTable* memory_of(SharedCounters& shared) {
  return shared.size == kSizeWithMemory ? reinterpret_cast<trace::MemoryTable*>(&shared + 1)
                                        : nullptr;
}

CountersMapping create_shared_counters(std::string_view settings, Descriptor& file,
                                       OptionalSection section) {
  const size_t size = kSizes.at(static_cast<size_t>(section));
  file = Descriptor(::memfd_create("harness-counters", MFD_CLOEXEC));
  const bool sized = file && ::ftruncate(file.get(), static_cast<off_t>(size)) == 0;
  CountersMapping shared = sized ? map_whole(file.get(), size) : nullptr;
  if (!shared) throw_system_error("make memory to share with the emulator");
  shared->size = size;
  shared->creator = ::getpid();
  shared->creator_descriptor = file.get();
  write_settings(*shared, settings);
  return shared;
}

CountersMapping map_shared_counters(int descriptor) {
  struct stat status{};
  const size_t size = ::fstat(descriptor, &status) == 0 ? static_cast<size_t>(status.st_size) : 0;
  if (std::find(kSizes.begin(), kSizes.end(), size) == kSizes.end()) return nullptr;
  CountersMapping shared = map_whole(descriptor, size);
  if (shared && shared->size != size) shared.reset();
  return shared;
}

void write_settings(SharedCounters& shared, std::string_view settings) {
  if (settings.size() > shared.settings.size()) {
    throw Error("the function name and the paths are too long", "use shorter ones");
  }
  shared.settings_size =
      static_cast<uint32_t>(settings.copy(shared.settings.data(), settings.size()));
}

void write_inlined(SharedCounters& shared, const trace::InlinedCode& code) {
  for (const auto& [path, ranges] : code) {
    const uint32_t file = shared.inlined_files.add(path);
    for (const trace::InlinedRange& range : ranges) {
      shared.inlined.at(shared.inlined_count++) = {file, range};
    }
  }
}

trace::CodeMap::Options code_options(SharedCounters& shared, const std::string& function) {
  const bool has_memory = memory_of(shared) != nullptr;
  trace::CodeMap::Options options{.watched = function,
                                  .landmarks = has_memory || edges_of(shared) != nullptr,
                                  .functions = calls_of(shared) != nullptr};
  for (const auto& [file, range] : std::span(shared.inlined).first(shared.inlined_count)) {
    options.inlined[std::string(shared.inlined_files.at(file))].push_back(range);
  }
  if (options.landmarks || options.functions) {
    options.number_of = [&shared](const std::string& path) { return shared.modules.add(path); };
  }
  return options;
}

std::string path_of(const SharedCounters& shared) {
  return "/proc/" + std::to_string(shared.creator) + "/fd/" +
         std::to_string(shared.creator_descriptor);
}

Descriptor reopen_shared_counters(const SharedCounters& shared) {
  Descriptor file(::open(path_of(shared).c_str(), O_RDWR));
  const CountersMapping again = file ? map_shared_counters(file.get()) : nullptr;
  if (!again || again->creator != shared.creator) file.close();
  return file;
}

SharedCounters::Slot* claim_slot(SharedCounters& shared, pid_t process, uint32_t stride) {
  for (uint32_t index = 0; index < SharedCounters::kSlots; index += stride) {
    SharedCounters::Slot& slot = shared.slots[index];
    pid_t free = 0;
    if (slot.owner != free || !slot.owner.compare_exchange_strong(free, process)) continue;
    trace::raise_to(shared.slots_used, index + 1);
    return &slot;
  }
  return nullptr;
}

void release_slot(SharedCounters::Slot& slot, pid_t process) {
  slot.owner.compare_exchange_strong(process, 0);
}

std::span<SharedCounters::Slot> used_slots(SharedCounters& shared) {
  return std::span(shared.slots).first(std::min(shared.slots_used.load(), SharedCounters::kSlots));
}

trace::OverlapRecorder::Threads thread_counts_of(SharedCounters& shared) {
  return [&shared](size_t index) {
    const std::span<SharedCounters::Slot> slots = used_slots(shared);
    return index < slots.size() ? &slots[index].counts : nullptr;
  };
}

}  // namespace harness::exact
