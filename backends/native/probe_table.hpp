#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/native/cache/code_area.hpp"
#include "harness/binary/elf_file.hpp"

namespace harness::native {

/// The memory probes of all programs of a run, and what their events mean.
class ProbeTable final : public ProbePlanner {
 public:
  /// Bits that say what a file has.
  enum Trait : uint8_t { HasAllocators = 1, IsGlibc = 2 };

  struct Entry {
    MemoryProbe::Kind kind;
    uint8_t words;
    uint8_t traits;
    bool has_time;
    int32_t offset;
    trace::Site site;
    /// The return address of a call, or the number of an allocator of either kind.
    uint64_t value;
  };

  ProbeTable(exact::SharedCounters& shared, const std::vector<Allocator>& pools)
      : shared_(shared), allocators_(all_allocators(pools)) {}

  std::span<const MemoryProbe> probes_of(const CodeArea& area,
                                         std::span<const AppInstruction> block,
                                         const ReadCode& read) override;

  /// The instruction at an address, which is in `area` unless that is null.
  trace::Site site_at(const CodeArea* area, uint64_t address);

  /// To be called when a file is mapped, since a run may build a program again and run that.
  void forget_changed_files();

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] const Allocator& allocator(const Entry& entry) const {
    return allocators_[entry.value];
  }
  [[nodiscard]] exact::SharedCounters& shared() const { return shared_; }

 private:
  struct File {
    uint64_t version = 0;
    uint32_t module = 0;
    uint8_t traits = 0;
    std::vector<Segment> segments;
    std::map<uint64_t, size_t> allocators;
    std::map<uint64_t, size_t> other_allocators;
    std::vector<uint64_t> mains;
    std::vector<uint64_t> functions;             // their starts, in order
    std::unordered_map<uint64_t, bool> exposed;  // by those; see exposes_red_zone

    [[nodiscard]] uint64_t linked(const CodeArea& area, uint64_t address) const;
  };

  File& file_of(const CodeArea& area);
  static bool is_exposed(File& file, const CodeArea& area, uint64_t address, const ReadCode& read);
  void add_entry_probes(const File& file, uint64_t linked, std::vector<MemoryProbe>& probes) const;

  exact::SharedCounters& shared_;
  std::vector<Allocator> allocators_;
  std::unordered_map<std::string, File> files_;
  std::unordered_map<std::string, std::vector<MemoryProbe>> blocks_;  // by their places and bytes
  std::vector<Entry> entries_;                                        // by the ids of the probes
};

}  // namespace harness::native
