#include "harness/measure/compare/baseline.hpp"

#include "backends/runner/machine.hpp"
#include "tests/unit/measure/compare/made_up_host.hpp"

namespace harness::measure {
namespace {

class Baseline : public MadeUpHost {
 protected:
  /// The request of a new run of this machine's, beside `saved`.
  Request request_under(const std::string& limit) {
    compare.gate.limits = {parse_limit(limit)};
    std::vector<Entry> entries = {{.is_done = true, .origin = "base.json", .run = saved},
                                  entry_for(here)};
    follow_baselines(compare, host, entries);
    return entries.back().request;
  }

  harness::Run saved{.label = "old", .target = here.name};
};

TEST_F(Baseline, BringsItsBackendCpuModelsAndEnvironment) {
  saved.backend = "sim";
  saved.engine = {{"cpu", "older"}, {"environment", "inherited"}};
  saved.counters = {{.name = "cycles", .parameters = {{"core", "big"}}},
                    {.name = "cache-misses", .parameters = {{"caches", "L1D=4K/2/32"}}}};
  const Request request = request_under("instructions=+1%");
  EXPECT_EQ(request.backend, "sim");
  EXPECT_EQ(request.engine.cpu, "older");
  EXPECT_EQ(request.models.core, "big");
  EXPECT_EQ(request.models.caches.value().data, (CacheGeometry{4096, 2, 32}));
  EXPECT_FALSE(request.clean_environment);
}

TEST_F(Baseline, YieldsToTheUserToAFixedLimitAndToThisMachine) {
  saved.backend = "jit";
  EXPECT_EQ(request_under("instructions=+1%").backend, "jit");
  EXPECT_EQ(request_under("instructions=5000").backend, "");
  compare.common.backend = "sim";
  EXPECT_EQ(request_under("instructions=+1%").backend, "sim");
  compare.common.backend = "";
  take_away("jit");
  EXPECT_EQ(request_under("instructions=+1%").backend, "");
}

TEST_F(Baseline, OfTheNativeEngineBringsItsModelsToo) {
  saved.backend = "jit";
  saved.engine = {{"cpu", "jit-v2"}};
  saved.counters = {{.name = "cycles", .parameters = {{"core", "big"}}}};
  const Request request = request_under("cycles=+1%");
  EXPECT_EQ(request.backend, "jit");
  EXPECT_EQ(request.engine.cpu, "jit-v2");
  EXPECT_EQ(request.models.core, "big");
}

TEST_F(Baseline, FromCountersIsFollowedOnlyOnItsCpuAndForALimitOnCounts) {
  saved.backend = "pmu";
  saved.machine = describe_machine();
  EXPECT_EQ(request_under("instructions=+1%").backend, "pmu");
  EXPECT_EQ(request_under("flash=+1%").backend, "");
  saved.machine = {{"cpu", "another one"}};
  EXPECT_EQ(request_under("instructions=+1%").backend, "");
}

TEST_F(Baseline, OfAnotherTargetIsRefusedUnlessATargetIsNamed) {
  saved.target = elsewhere.name;
  EXPECT_THAT([&] { request_under("instructions=+1%"); }, refuses_with("target with --target"));
  compare.targets = {&here};
  EXPECT_EQ(request_under("instructions=+1%").backend, "");
}

}  // namespace
}  // namespace harness::measure
