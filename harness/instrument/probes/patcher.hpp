#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/instrument/probes/selection.hpp"
#include "harness/instrument/probes/trampoline.hpp"
#include "harness/instrument/probes/watched_calls.hpp"
#include "harness/trace/marker.hpp"

namespace harness::instrument {

/// A Thumb-1 core has no wide branch.
enum class Platform : uint8_t { Linux, Firmware, Thumb1Firmware };

/// Decides where the probes of one file go, and keeps the table that says what their numbers mean.
class Patcher {
 public:
  /// Both must outlast this.
  Patcher(const Module& module, const Request& request, Platform platform);

  /// Plans the chosen functions. Those that cannot be patched are listed as skipped.
  void add(const Selection& selection);

  /// Plans the runtime's two functions for calibration, which take the numbers after the others.
  void add_trials(const Module& runtime);

  /// Has a function ask for a report as it is entered, if it can be patched. False if not.
  bool report_at_entry(std::string_view symbol);

  /// The same for the last report of a process, as a function returns.
  bool report_after(size_t function);

  [[nodiscard]] bool switches_stacks() const { return watched_.switches_stacks(); }

  /// A function that proves to be out of reach is skipped after all.
  Trampolines write(uint64_t start, const RuntimePlaces& runtime);

  [[nodiscard]] ProbeTable& table() { return table_; }

 private:
  void plan(const Selection::Chosen& chosen, uint32_t number);
  void watch_other_callers();
  bool patch_unchosen(size_t function, const std::function<void(ParsedFunction&)>& add_probes);
  void add_call_probes(ParsedFunction& parsed, size_t index);
  void add_marks(ParsedFunction& parsed, ProbeTable::Function& function);
  void add_regions(ParsedFunction& parsed);
  void note_losses(const ParsedFunction& before, const ParsedFunction& after,
                   ProbeTable::Function& function);

  const Module& module_;
  const Request& request_;
  bool is_thumb1_;
  FunctionParser parser_;
  WatchedCalls watched_;
  FreeSpace free_;
  std::map<std::string, uint32_t, std::less<>> imports_;
  std::map<uint64_t, trace::MarkerNote> markers_;
  std::vector<Patched> patched_;
  ProbeTable table_;
};

}  // namespace harness::instrument
