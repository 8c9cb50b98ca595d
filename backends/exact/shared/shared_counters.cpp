#include "backends/exact/shared/shared_counters.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::exact {
namespace {

constexpr size_t kSizeWithFlows = sizeof(SharedCounters) + sizeof(trace::EdgeTable);
constexpr size_t kSizeWithMemory = sizeof(SharedCounters) + sizeof(trace::MemoryTable);
constexpr size_t kCallsOffset = (kSizeWithFlows + 4095) / 4096 * 4096;
constexpr size_t kSizeWithCalls = kCallsOffset + sizeof(trace::CallTable);
constexpr std::array<size_t, 4> kSizes = {sizeof(SharedCounters), kSizeWithFlows, kSizeWithMemory,
                                          kSizeWithCalls};

/// From 8.1 on, QEMU lets the kernel place its guest's mappings below its own. The ledger's size
/// depends on what is recorded, so it asks for a place where it moves none of them.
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
  std::vector<std::string> found;
  for (auto& [number, entry] : numbered()) found.push_back(std::move(entry));
  return found;
}

void CountersUnmapper::operator()(SharedCounters* ledger) const { ::munmap(ledger, size); }

trace::EdgeTable* flows_of(SharedCounters& ledger) {
  const bool has_flows = ledger.size == kSizeWithFlows || ledger.size == kSizeWithCalls;
  return has_flows ? reinterpret_cast<trace::EdgeTable*>(&ledger + 1) : nullptr;
}

trace::CallTable* calls_of(SharedCounters& ledger) {
  if (ledger.size != kSizeWithCalls) return nullptr;
  return reinterpret_cast<trace::CallTable*>(reinterpret_cast<char*>(&ledger) + kCallsOffset);
}

trace::MemoryTable* memory_of(SharedCounters& ledger) {
  return ledger.size == kSizeWithMemory ? reinterpret_cast<trace::MemoryTable*>(&ledger + 1)
                                        : nullptr;
}

CountersMapping create_shared_counters(std::string_view settings, Descriptor& file,
                                       OptionalSection section) {
  const size_t size = kSizes.at(static_cast<size_t>(section));
  file = Descriptor(::memfd_create("harness-ledger", MFD_CLOEXEC));
  const bool sized = file && ::ftruncate(file.get(), static_cast<off_t>(size)) == 0;
  CountersMapping ledger = sized ? map_whole(file.get(), size) : nullptr;
  if (!ledger) throw_system_error("make memory to share with the emulator");
  ledger->size = size;
  ledger->creator = ::getpid();
  ledger->creator_descriptor = file.get();
  write_settings(*ledger, settings);
  return ledger;
}

CountersMapping map_shared_counters(int descriptor) {
  struct stat status{};
  const size_t size = ::fstat(descriptor, &status) == 0 ? static_cast<size_t>(status.st_size) : 0;
  if (std::find(kSizes.begin(), kSizes.end(), size) == kSizes.end()) return nullptr;
  CountersMapping ledger = map_whole(descriptor, size);
  if (ledger && ledger->size != size) ledger.reset();
  return ledger;
}

void write_settings(SharedCounters& ledger, std::string_view settings) {
  if (settings.size() > ledger.settings.size()) {
    throw Error("the function name and the paths are too long", "use shorter ones");
  }
  ledger.settings_size =
      static_cast<uint32_t>(settings.copy(ledger.settings.data(), settings.size()));
}

void write_inlined(SharedCounters& ledger, const trace::InlinedCode& code) {
  for (const auto& [path, ranges] : code) {
    const uint32_t file = ledger.inlined_files.add(path);
    for (const trace::InlinedRange& range : ranges) {
      ledger.inlined.at(ledger.inlined_count++) = {file, range};
    }
  }
}

trace::CodeMap::Options code_options(SharedCounters& ledger, const std::string& function) {
  const bool has_memory = memory_of(ledger) != nullptr;
  trace::CodeMap::Options options{.watched = function,
                                  .landmarks = has_memory || flows_of(ledger) != nullptr,
                                  .functions = calls_of(ledger) != nullptr};
  for (const auto& [file, range] : std::span(ledger.inlined).first(ledger.inlined_count)) {
    options.inlined[std::string(ledger.inlined_files.at(file))].push_back(range);
  }
  if (has_memory || options.functions) {
    options.number_of = [&ledger](const std::string& path) { return ledger.modules.add(path); };
  }
  return options;
}

std::string path_of(const SharedCounters& ledger) {
  return "/proc/" + std::to_string(ledger.creator) + "/fd/" +
         std::to_string(ledger.creator_descriptor);
}

Descriptor reopen_shared_counters(const SharedCounters& ledger) {
  Descriptor file(::open(path_of(ledger).c_str(), O_RDWR));
  const CountersMapping again = file ? map_shared_counters(file.get()) : nullptr;
  if (!again || again->creator != ledger.creator) file.close();
  return file;
}

SharedCounters::Slot* claim_slot(SharedCounters& ledger, pid_t process) {
  for (uint32_t index = 0; index < SharedCounters::kSlots; ++index) {
    SharedCounters::Slot& slot = ledger.slots[index];
    pid_t free = 0;
    if (slot.owner != free || !slot.owner.compare_exchange_strong(free, process)) continue;
    trace::raise_to(ledger.slots_used, index + 1);
    return &slot;
  }
  return nullptr;
}

void release_slot(SharedCounters::Slot& slot, pid_t process) {
  slot.owner.compare_exchange_strong(process, 0);
}

std::span<SharedCounters::Slot> used_slots(SharedCounters& ledger) {
  return std::span(ledger.slots).first(std::min(ledger.slots_used.load(), SharedCounters::kSlots));
}

trace::OverlapRecorder::Tallies tallies_of(SharedCounters& ledger) {
  return [&ledger](size_t index) {
    const std::span<SharedCounters::Slot> slots = used_slots(ledger);
    return index < slots.size() ? &slots[index].tally : nullptr;
  };
}

}  // namespace harness::exact
