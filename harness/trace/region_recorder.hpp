#pragma once

#include <optional>
#include <vector>

#include "harness/trace/block.hpp"
#include "harness/trace/region_table.hpp"

namespace harness::trace {

/// Follows one thread's markers. Each `now` is what the thread has counted up to that point.
///
/// A region that is entered again while it is open counts the call, and its instructions once. An
/// end gives up the regions that were opened since its begin. The runtimes for Linux and bare metal
/// have the same rules.
class RegionRecorder {
 public:
  void mark(const Marker& marker, const Counts& now, RegionTable& table);

  /// `now` without harness's own instructions.
  [[nodiscard]] Counts net(const Counts& now) const;

  [[nodiscard]] bool is_paused() const { return paused_at_.has_value(); }

  /// Each once, outermost first.
  [[nodiscard]] const std::vector<RegionTable::Id>& open_regions() const { return open_regions_; }

  /// A signal handler is the program's code even if it interrupts harness's. Returns whether it
  /// did.
  bool unpause(const Counts& now);
  void pause(const Counts& now);

  /// The thread goes on in the child of a fork, where its counts stand at `now` instead of
  /// `before`. The calls that are open are the parent's to record.
  void start_child(const Counts& before, const Counts& now);

 private:
  /// An outermost call.
  struct Call {
    uint64_t depth = 0;     ///< its own open recursive calls
    int64_t reentries = 0;  ///< open recursive calls, of any region, that began directly inside it
    size_t scopes = 0;      ///< that were open when it began
    Counts net_start;
    Counts raw_start;
  };
  struct Use {
    uint32_t position = 0;   ///< in `open_`, plus 1; 0 if it is not open
    uint64_t inherited = 0;  ///< calls that were open at a fork, whose ends are passed over
    bool has_counted = false;
  };

  void begin(const Marker& marker, const Counts& now, RegionTable& table);
  void end(RegionTable::Id region, const Counts& now, RegionTable& table);
  void pop_call();
  void abandon_call();
  RegionTable::Sums& sums(RegionTable& table, RegionTable::Id region);

  Counts own_;
  std::optional<Counts> paused_at_;
  std::optional<unsigned> stripe_;
  std::vector<Call> open_;
  std::vector<RegionTable::Id> open_regions_;  // that of each of `open_`
  std::vector<RegionTable::Id> scopes_;        // open calls whose ends have no name
  std::vector<Use> uses_;                      // by id
};

}  // namespace harness::trace
