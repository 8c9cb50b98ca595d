#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "backends/native/cache/block_writer.hpp"
#include "harness/base/hash_index.hpp"

namespace harness::native {

/// One executable mapping of the program, with its translations.
class CodeArea {
 public:
  struct Extent {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t offset = 0;      ///< in its file
    std::string path;         ///< empty if it has none
    bool may_change = false;  ///< it is writable or shared
    bool is_readable_while_running = false;

    auto operator<=>(const Extent&) const = default;
  };

  /// The target of a branch. Offsets are in the area's arena, and 0 means none.
  struct Target {
    uint64_t address = 0;
    uint32_t code = 0;
    uint32_t stub = 0;      ///< where branches lead while there is no code
    uint32_t waiting = 0;   ///< the last of those branches in `patch_sites`
    uint32_t redirect = 0;  ///< in changing code, the end of the jump to its newest translation
    bool has_lookup_entry = false;
  };
  struct KnownPatchSite {
    uint64_t target = 0;
    uint32_t end = 0;
    uint32_t earlier = 0;  ///< the previous site that waits for the same target
  };

  CodeArea(Extent extent, Arena& arena) : extent_(std::move(extent)), arena_(arena) {}

  [[nodiscard]] const Extent& extent() const { return extent_; }
  [[nodiscard]] Arena& arena() const { return arena_; }
  [[nodiscard]] bool holds(uint64_t address) const {
    return address >= extent_.start && address < extent_.end;
  }

  /// The bytes from `address` on: enough for a block, unless no more can be read.
  std::string_view bytes_at(uint64_t address, const ReadCode& read);

  /// Makes the next call of bytes_at read the program's memory again.
  void forget_bytes() { pages_.clear(); }

  /// Whether bytes that were read are certainly other ones by now, though they are read-only.
  [[nodiscard]] bool has_changed(const ReadCode& read) const;

  /// Whether all the bytes that were asked for could be read, and are certainly the same by now.
  [[nodiscard]] bool is_unchanged(const ReadCode& read) const;

  /// The branches and their targets in this area. They are freed when it cannot come back.
  struct Branches {
    /// Adds it if it is new. It never moves.
    Target& target_at(uint64_t address);

    std::deque<Target> targets;
    HashIndex<Target*> target_index;
    std::vector<KnownPatchSite> patch_sites{1};
    std::vector<LookupEntry> lookup_entries;
    std::vector<uint32_t> undone_links;  ///< where each site led before the area was dropped
  };
  [[nodiscard]] Branches& branches() const { return *branches_; }
  void forget_branches() { branches_.reset(); }

 private:
  Extent extent_;
  Arena& arena_;
  std::map<uint64_t, std::string> pages_;
  std::unique_ptr<Branches> branches_ = std::make_unique<Branches>();
};

}  // namespace harness::native
