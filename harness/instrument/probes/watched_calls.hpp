#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "harness/analysis/code/code.hpp"

namespace harness::instrument {

/// What the runtime must be told around a call, as events of harness/core/call_events.h.
struct Watch {
  std::optional<uint32_t> before;
  std::optional<uint32_t> after;

  /// Whether it matters in a function that has no other probes too.
  [[nodiscard]] bool is_global() const { return before.has_value(); }
};

/// Knows the functions that end, fork or confine a process, return twice, or switch stacks.
class WatchedCalls {
 public:
  /// `code` must outlast this.
  WatchedCalls(const code::Code& code, bool is_firmware);

  [[nodiscard]] Watch watch_of(const code::Call& call) const;

  /// The functions that make a call whose watch is global.
  [[nodiscard]] const std::vector<size_t>& callers() const { return callers_; }

  /// Whether the function is entered on one stack and left on another.
  [[nodiscard]] bool is_switch(std::string_view symbol) const;

  [[nodiscard]] bool switches_stacks() const { return switches_stacks_; }

 private:
  [[nodiscard]] Watch watch_of(std::string_view name) const;
  void find_callers();

  const code::Code& code_;
  bool is_firmware_;
  bool switches_stacks_ = false;
  std::map<size_t, Watch> functions_;
  std::vector<size_t> callers_;
};

}  // namespace harness::instrument
