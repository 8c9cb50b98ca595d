#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/native/cache/block_writer.hpp"
#include "backends/native/cache/code_area.hpp"
#include "harness/trace/block.hpp"

namespace harness::native {

/// A block that the logs name by its index.
struct LoggedBlock {
  const CodeArea* area = nullptr;
  uint64_t address = 0;
  std::string bytes;
};

/// How a thread has come to an address.
enum class Arrival : uint8_t {
  Direct,
  Indirect,  ///< by a branch that needs a lookup entry
  Polling,   ///< it is retrying its lookup, and has not stopped
  Changed,   ///< the bytes there differ from those that were translated
};

/// The translations of one address space, and those that are kept in case their code is mapped
/// again.
///
/// Direct branches are linked only within a CodeArea, and all others go through the LookupTable. So
/// an area can be dropped without searching the others and without stopping any thread.
class CodeCache {
 public:
  /// The addresses of the cache in the program and in harness.
  struct Memory {
    uint64_t tables_address = 0;
    Tables* tables = nullptr;
    std::array<std::pair<uint64_t, char*>, 2> arenas;  ///< the second may have no address

    bool operator==(const Memory&) const = default;
  };

  /// Thrown when there is no room left for translations.
  struct Full {};

  CodeCache(const Memory& memory, Instrumentation instrumentation);

  [[nodiscard]] const Memory& memory() const { return memory_; }

  /// The bytes of code in the fuller arena.
  [[nodiscard]] size_t used() const { return std::max(arenas_[0].used, arenas_[1].used); }

  /// The area that holds the address, if one has been added and not dropped.
  [[nodiscard]] CodeArea* area_at(uint64_t address) const;

  /// Adds the part of `extent` around `address` that no other area holds. If that was an area
  /// before, and still has all the bytes that were read of it, it gets its translations back.
  CodeArea& add_area(CodeArea::Extent extent, uint64_t address, const ReadCode& read);

  [[nodiscard]] bool overlaps(uint64_t start, uint64_t end) const;

  /// Drops the areas that overlap the range. Threads in their code exit at the next branch.
  void drop(uint64_t start, uint64_t end);

  /// Drops every area, so that another address space can take the cache over. No thread may be in
  /// it.
  void suspend_all();

  /// Returns the address in the cache at which a thread resumes to run the program from `address`.
  /// Likely successors are translated too, since a stop costs as much as a few dozen blocks.
  uint64_t translate(CodeArea& area, uint64_t address, Arrival arrival, const ReadCode& read);

  /// The arena that contains an address, or null.
  [[nodiscard]] const Arena* arena_at(uint64_t address) const;

  /// The address of the exit stub that stored this Context::exit.
  [[nodiscard]] uint64_t exit_address(uint64_t exit) const;

  /// The program's state at an address in the cache, other than in an exit routine.
  [[nodiscard]] std::optional<PcMapEntry> pc_map_entry(uint64_t address) const;

  [[nodiscard]] const std::vector<LoggedBlock>& logged_blocks() const { return logged_; }

  /// For each logged block, a place where the reader of the logs keeps its description.
  [[nodiscard]] std::vector<const trace::Block*>& descriptions() { return descriptions_; }

  /// Whether code in the range differs from what was translated, though it is mapped read-only.
  [[nodiscard]] bool has_changed(uint64_t start, uint64_t end, const ReadCode& read) const;

 private:
  class Translation;

  Arena& arena_for(uint64_t address);
  void unlink(CodeArea& area);
  void suspend(CodeArea& area);
  void resume(CodeArea& area);
  void discard(CodeArea& area);

  Memory memory_;
  uint64_t tables_address_;
  Instrumentation instrumentation_;
  std::array<Arena, 2> arenas_;
  std::optional<LookupTable> lookup_;
  std::deque<CodeArea> areas_;          // including those that were dropped
  std::map<uint64_t, CodeArea*> live_;  // by their ends
  std::map<CodeArea::Extent, CodeArea*> suspended_;
  std::vector<LoggedBlock> logged_;
  std::vector<const trace::Block*> descriptions_;
  size_t live_sites_ = 0;  // of the areas that are live or suspended
};

}  // namespace harness::native
