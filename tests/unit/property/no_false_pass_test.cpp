// No damaged, failed, narrower or differently counted run passes the gate, whichever side it is on
// and whichever formats the two were saved in.

#include <array>
#include <string>
#include <tuple>
#include <vector>

#include "harness/analysis/compare/gate.hpp"
#include "harness/base/error.hpp"
#include "harness/report/compare/compare_view.hpp"
#include "harness/report/stat/stat_formats.hpp"
#include "harness/result/input/result_file.hpp"
#include "harness/result/json/result_json.hpp"
#include "tests/unit/property/property.hpp"

namespace harness::test {
namespace {

using Saved = harness::Run;

Saved any_sound_run() {
  const auto counters = [] {
    Counter misses = counted("cache-misses", any_in(1, 1'000'000), Source::Modelled);
    misses.model = "LRU caches";
    misses.parameters = {{"caches", "L1D=32K/8/64"}};
    return std::vector{counted("instructions", any_in(1, 1'000'000'000), Source::Exact), misses};
  };
  Saved run{.label = "p",
            .target = "aarch64",
            .backend = "qemu",
            .command = {"./p", "9"},
            .exit_status = 0,
            .counters = counters(),
            .engine = {{"version", "7.2.1"},
                       {"cpu", "max"},
                       {"vector_bits", int64_t{128}},
                       {"environment", "clean"}}};
  for (uint64_t left = any_in(1, 3); left > 0; --left) {
    const uint64_t calls = any_in(1, 9);
    run.regions.push_back({.name = "=a, \"b\"; /" + std::to_string(left),
                           .calls = calls,
                           .outermost = calls,
                           .items = any_in(0, 1) * any_in(1, 1000),
                           .item_calls = calls,
                           .counters = counters()});
  }
  return run;
}

std::vector<Counter>& any_scope_of(Saved& run) {
  const uint64_t scope = any_in(0, run.regions.size());
  return scope == run.regions.size() ? run.counters : run.regions[scope].counters;
}

Counter& any_counter_of(Saved& run) { return any_scope_of(run).at(any_in(0, 1)); }

using Fault = void (*)(Saved&);

constexpr auto kFaultsOfEitherSide = std::to_array<Fault>({
    [](Saved& run) { run.exit_status = static_cast<int>(any_in(1, 255)); },
    [](Saved& run) { run.signal = static_cast<int>(any_in(1, 31)); },
    [](Saved& run) { run.complete = false; },
    [](Saved& run) { run.backend = "native"; },
    [](Saved& run) { run.engine[0].second = "10.2.1"; },
    [](Saved& run) { run.engine[1].second = "cortex-a53"; },
    [](Saved& run) { run.engine[2].second = int64_t{256}; },
    [](Saved& run) { run.engine[3].second = "inherited"; },
    [](Saved& run) { run.engine.emplace_back("stopped_at", "idle"); },
    [](Saved& run) { run.function = "work"; },
    [](Saved& run) { run.regions.back().calls = run.regions.back().outermost = 0; },
    [](Saved& run) { run.counters.front().value = 0; },
    [](Saved& run) { any_counter_of(run).source = Source::Measured; },
    [](Saved& run) { any_counter_of(run).name += ":uk"; },
    [](Saved& run) { any_counter_of(run).name += ":k"; },
    [](Saved& run) { any_counter_of(run).bound = Bound::Neither; },
    [](Saved& run) { any_scope_of(run).pop_back(); },
    [](Saved& run) {
      Counter& counter = any_counter_of(run);
      counter = unsupported(counter.name, "no PMU", "");
    },
    [](Saved& run) {
      run.counters.back().parameters = {{"caches", "L1D=64K/8/64"}};
      for (Region& region : run.regions) region.counters.back() = run.counters.back();
    },
    [](Saved& run) {
      run.counters.clear();
      run.regions.clear();
    },
});

constexpr auto kFaultsOfTheNewSide = std::to_array<Fault>({
    [](Saved& run) { run.regions.pop_back(); },
    [](Saved& run) { run.command.pop_back(); },
    [](Saved& run) { any_counter_of(run).bound = Bound::Lower; },
});

std::string in_any_format(const Saved& run) {
  const StatView view = view_of(run);
  const std::string header = perf_header(run, view);
  const Result result{{run}};
  switch (any_in(0, 3)) {
    case 0:
      return to_json(result);
    case 1:
      return "# " + header + "\n" + render_perf_csv(view, any_in(0, 1) == 0 ? "," : ";");
    case 2:
      return render_perf_json(view, header);
    default:
      return render_csv(rows_of(arrange(result, {}), {}));
  }
}

bool passes(const std::string& baseline, const std::string& now) {
  try {
    Result result = read_result(baseline, "old");
    std::vector<std::string> origins(result.runs.size(), "old");
    for (Saved& run : read_result(now, "new").runs) result.runs.push_back(std::move(run));
    origins.resize(result.runs.size(), "new");
    const std::vector<Limit> limits = {parse_limit("instructions=+1%"),
                                       parse_limit("cache-misses=+1%")};
    return apply_limits(arrange(result, {origins, "", true}), limits).ruling == Ruling::Held;
  } catch (const Error&) {
    return false;
  }
}

TEST(GateProperty, ARunPassesAgainstItselfUnlessOneSideHasAFault) {
  check_property(400, [] {
    Saved baseline = any_sound_run();
    Saved now = baseline;
    RC_ASSERT(passes(in_any_format(baseline), in_any_format(now)));
    const uint64_t fault = any_in(0, kFaultsOfEitherSide.size() + kFaultsOfTheNewSide.size() - 1);
    if (fault < kFaultsOfEitherSide.size()) {
      kFaultsOfEitherSide.at(fault)(any_in(0, 1) == 0 ? baseline : now);
    } else {
      kFaultsOfTheNewSide.at(fault - kFaultsOfEitherSide.size())(now);
    }
    RC_ASSERT(!passes(in_any_format(baseline), in_any_format(now)));
  });
}

TEST(GateProperty, EveryFormatKeepsWhatAMeasuredEventReallyIs) {
  check_property(20, [] {
    Saved run = any_sound_run();
    Counter& counter = run.regions.front().counters.back();
    counter = counted("faults", any_in(0, 99), Source::Measured);
    counter.native_event = "PERF_COUNT_SW_PAGE_FAULTS:u";
    counter.note = "this may be an emulator";
    counter.bound = static_cast<Bound>(any_in(0, 3));
    const Counter read =
        read_result(in_any_format(run), "file").runs.at(0).regions.at(0).counters.at(1);
    const auto parts = [](const Counter& each) {
      return std::tie(each.value, each.source, each.bound, each.native_event, each.note);
    };
    const bool is_same = parts(read) == parts(counter);
    RC_ASSERT(is_same);
  });
}

TEST(GateProperty, EveryFormatKeepsTheCostPerItem) {
  check_property(40, [] {
    const Saved run = any_sound_run();
    const Region read = read_result(in_any_format(run), "file").runs.at(0).regions.at(0);
    const Region& region = run.regions.front();
    RC_ASSERT(read.name == region.name);
    const bool is_same =
        per_item(read, read.counters.at(0)) == per_item(region, region.counters.at(0));
    RC_ASSERT(is_same);
  });
}

TEST(GateProperty, AFileThatIsCutShortNeverPasses) {
  check_property(400, [] {
    const Saved run = any_sound_run();
    const std::string whole = in_any_format(run);
    // Only a line's end and a closing brace can go with nothing lost.
    const std::string cut = whole.substr(0, any_in(0, whole.size() - 3));
    RC_ASSERT(!passes(cut, in_any_format(run)));
    RC_ASSERT(!passes(in_any_format(run), cut));
  });
}

}  // namespace
}  // namespace harness::test
