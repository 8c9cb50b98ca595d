#include "harness/measure/compare/schedule.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "harness/base/lists.hpp"

namespace harness::measure {
namespace {

/// Those of `timed` on whose means a limit is too close to call.
std::vector<Entry*> unsettled(const GateOptions& gate, const std::vector<Entry>& entries,
                              std::vector<Entry*> timed) {
  const Result result{transformed(entries, &Entry::run)};
  const Words origins = transformed(entries, &Entry::origin);
  std::set<const Entry*> wanted;
  try {
    const Comparison comparison = arrange(result, {origins, gate.baseline, true});
    for (const Check& check : apply_limits(comparison, gate.limits).checks) {
      for (const Side* side : {check.side, check.baseline_side}) {
        if (side == nullptr || !check.judgement.wants_repeats) continue;
        wanted.insert(&entries[static_cast<size_t>(side->run - result.runs.data())]);
      }
    }
  } catch (const Error&) {
    return {};  // --baseline names no run, which is said with the table
  }
  std::erase_if(timed, [&](const Entry* entry) { return !wanted.contains(entry); });
  return timed;
}

}  // namespace

void for_each_entry(const std::vector<Entry*>& entries, size_t jobs, const std::string& activity,
                    const OnStatus& on_status,
                    const std::function<void(Entry&, const OnDetail&)>& work) {
  Status status{.activity = activity, .total = entries.size()};
  std::mutex status_mutex;
  std::map<const Entry*, std::string> running;
  // There is no detail once the entry has ended.
  const auto report = [&](const Entry& entry, const std::optional<std::string>& detail) {
    const std::lock_guard lock(status_mutex);
    if (detail) {
      running[&entry] = entry.label + (detail->empty() ? "" : " (" + *detail + ")");
    } else {
      running.erase(&entry);
      ++status.done;
    }
    status.running = transformed(running, [](const auto& each) { return each.second; });
    if (on_status) on_status(status);
  };
  std::atomic<size_t> next = 0;
  const auto take_entries = [&] {
    for (size_t index = next++; index < entries.size(); index = next++) {
      Entry& entry = *entries[index];
      report(entry, "");
      try {
        work(entry, [&](const std::string& detail) { report(entry, detail); });
      } catch (const std::exception& error) {
        fail(entry, error);
      } catch (const Interrupted&) {
        next = entries.size();
      }
      report(entry, std::nullopt);
    }
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(jobs, entries.size())) helpers.emplace_back(take_entries);
  take_entries();
  helpers.clear();
  Workspace::check_interrupt();
}

void time_until_settled(const CompareRequest& compare, std::vector<Entry>& entries,
                        std::vector<Entry*> pending, const OnStatus& on_status,
                        const std::function<void(Entry&)>& time) {
  constexpr int kGrowth = 4;
  constexpr int kMaxRepeats = 100;
  constexpr auto kLongestRound = std::chrono::minutes(2);
  for (int repeats = compare.common.repeats; !pending.empty(); repeats *= kGrowth) {
    const auto start = std::chrono::steady_clock::now();
    for_each_entry(pending, 1, "timing", on_status, [&](Entry& entry, const OnDetail&) {
      entry.request.repeats = repeats;
      time(entry);
      entry.is_done = true;
    });
    if (compare.gate.limits.empty() || repeats < 2 || repeats > kMaxRepeats / kGrowth ||
        (std::chrono::steady_clock::now() - start) * kGrowth > kLongestRound) {
      return;
    }
    pending = unsettled(compare.gate, entries, std::move(pending));
  }
}

bool keep_what_is_measured(std::vector<Entry>& entries) {
  bool has_any = false;
  for (Entry& entry : entries) {
    const bool has_numbers = !entry.run.counters.empty() || !entry.run.regions.empty();
    has_any = has_any || (has_numbers && entry.origin.empty());
    if (entry.is_done) continue;
    if (has_numbers) {
      mark_incomplete(entry.run, "interrupted before all of it was measured");
    } else {
      fail(entry, Error("interrupted before it was measured", ""));
    }
  }
  return has_any;
}

}  // namespace harness::measure
