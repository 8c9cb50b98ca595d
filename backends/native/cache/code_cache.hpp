#pragma once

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
  Indirect,  ///< by a branch that needs a door
  Polling,   ///< it looks for a door again and again, and has not stopped
  Changed,   ///< it has found other bytes there than were translated
};

/// The translations of one address space.
///
/// Direct branches are chained only within a CodeArea; any other goes through the LookupTable. So
/// an area can be dropped without a search of the others, and without stopping any thread.
class CodeCache {
 public:
  /// Where the cache lies: as the program sees it, and as harness does.
  struct Memory {
    uint64_t tables_address = 0;
    Tables* tables = nullptr;
    std::array<std::pair<uint64_t, char*>, 2> arenas;  ///< the second may have no address
  };

  /// Thrown when there is no room left for translations.
  struct Full {};

  CodeCache(const Memory& memory, Instrumentation instrumentation);

  /// The area that holds the address, if one has been added and not dropped.
  [[nodiscard]] CodeArea* area_at(uint64_t address) const;

  /// Adds the part of `extent` around `address` that no other area holds.
  CodeArea& add_area(CodeArea::Extent extent, uint64_t address);

  [[nodiscard]] bool overlaps(uint64_t start, uint64_t end) const;

  /// Forgets the areas that reach into the range. Threads in their code leave at the next branch.
  void drop(uint64_t start, uint64_t end);

  /// Where a thread is to go on, to run the program from `address`. What is likely to follow is
  /// translated too, since each stop for more costs as much as some dozen blocks do.
  uint64_t translate(CodeArea& area, uint64_t address, Arrival arrival, const ReadCode& read);

  /// The arena that an address of the program's lies in, or null.
  [[nodiscard]] const Arena* arena_at(uint64_t address) const;

  /// Where the thread that has this Context::exit left from.
  [[nodiscard]] uint64_t exit_address(uint64_t exit) const;

  /// The program's state at an address in the cache, other than in an exit routine.
  [[nodiscard]] std::optional<PcMapEntry> pc_map_entry(uint64_t address) const;

  [[nodiscard]] const std::vector<LoggedBlock>& logged_blocks() const { return logged_; }

  /// Room for whoever reads the logs to keep what it makes of each of those.
  [[nodiscard]] std::vector<const trace::Block*>& descriptions() { return descriptions_; }

  /// Whether code in the range is no longer what was translated, though it was not to change.
  [[nodiscard]] bool has_changed(uint64_t start, uint64_t end, const ReadCode& read) const;

 private:
  class Translation;

  Arena& arena_for(uint64_t address);
  void unlink(CodeArea& area);

  uint64_t tables_address_;
  Instrumentation instrumentation_;
  std::array<Arena, 2> arenas_;
  std::optional<LookupTable> lookup_;
  std::deque<CodeArea> areas_;          // with those that were dropped
  std::map<uint64_t, CodeArea*> live_;  // by their ends
  std::vector<LoggedBlock> logged_;
  std::vector<const trace::Block*> descriptions_;
  size_t live_sites_ = 0;
};

}  // namespace harness::native
