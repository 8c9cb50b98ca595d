// The runs that inputs and options stand for, with stand-ins for compilers and other machines.

#include "harness/measure/compare/plan.hpp"

#include "harness/measure/compare/passes.hpp"
#include "tests/unit/measure/compare/made_up_host.hpp"

namespace harness::measure {
namespace {

using testing::ElementsAre;

class Plan : public MadeUpHost {
 protected:
  Words plan() {
    const Examiners examine{
        .compiler =
            [](const std::string& name) {
              return build::Compiler{.triplet = name.substr(0, name.rfind('-'))};
            },
        .machine =
            [](const std::string& name) {
              if (name != "pi") throw Error(name + " is down", "");
              return ssh::Machine{{name}, &target_named("armv7")};
            }};
    entries = plan_comparison(compare, inputs, examine);
    Words labels;
    for (const Entry& entry : entries) labels.push_back(entry.label);
    return labels;
  }

  std::vector<Input> inputs = {{Input::Kind::Source, "a/kernel.c"}};
  std::vector<Entry> entries;
};

TEST_F(Plan, EachTargetGetsEachLevel) {
  compare.targets = {&target_named("aarch64"), &target_named("cortex-m4")};
  compare.levels = {"-O0", "-O3"};
  EXPECT_THAT(plan(), ElementsAre("aarch64 -O0", "aarch64 -O3", "cortex-m4 -O0", "cortex-m4 -O3"));
}

TEST_F(Plan, ACompilerOrACoreImpliesItsTarget) {
  compare.variants = {{"cross", "riscv64-linux-gnu-gcc"}, {"small", "", {"-mcpu=cortex-m0"}}};
  EXPECT_THAT(plan(), ElementsAre("riscv64 cross", "cortex-m0 small"));
}

TEST_F(Plan, SourcesOfOneNameAreToldApartByTheirFolders) {
  inputs.push_back({Input::Kind::Source, "src/b/kernel.c"});
  compare.each = true;
  compare.targets = {&target_named("armv7")};
  EXPECT_THAT(plan(), ElementsAre("a/kernel.c armv7 -O2", "b/kernel.c armv7 -O2"));
}

TEST_F(Plan, AMachineThatIsDownFailsAlone) {
  compare.destinations = {"gone", "pi"};
  ASSERT_THAT(plan(), ElementsAre("pi -O2", "gone"));
  EXPECT_EQ(entries[0].recipe->target->name, "armv7");
  EXPECT_EQ(regions_of(compare, host, entries[0]), build::Regions::ProbeAndMain);
  EXPECT_THAT(entries[1].run.warnings, ElementsAre("gone is down"));
}

TEST_F(Plan, ARunTakesOnlyTheOptionsOfItsKindOfTarget) {
  compare.targets = {&target_named("aarch64"), &target_named("cortex-m4")};
  compare.common.variables = {"SIZE=9"};
  compare.common.engine = {.sysroot = "/sysroot", .stop_at = "idle"};
  compare.cpu_models = {{"aarch64", "cortex-a72"}};
  plan();
  const Request& process = entries.at(0).request;
  const Request& firmware = entries.at(1).request;
  EXPECT_EQ(process.engine.sysroot + process.engine.stop_at, "/sysroot");
  EXPECT_EQ(process.engine.cpu, "cortex-a72");
  EXPECT_TRUE(process.clean_environment);
  EXPECT_EQ(firmware.engine.sysroot + firmware.engine.stop_at + firmware.engine.cpu, "idle");
  EXPECT_TRUE(firmware.variables.empty());

  compare.targets.pop_back();
  EXPECT_THAT([&] { plan(); }, refuses_with("--stop-at is for firmware"));
}

TEST_F(Plan, TheRuntimeIsLinkedOnlyWhereTheFirstPassMustReportRegions) {
  const auto regions = [&] { return regions_of(compare, host, entry_for(here)); };
  EXPECT_EQ(regions(), build::Regions::Markers);
  compare.common.backend = "pmu";
  EXPECT_EQ(regions(), build::Regions::Markers);
  compare.common.repeats = 0;
  EXPECT_EQ(regions(), build::Regions::Probe);
  compare.common = {.backend = "self", .repeats = 5};
  EXPECT_EQ(regions(), build::Regions::Probe);
}

}  // namespace
}  // namespace harness::measure
