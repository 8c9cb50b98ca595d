// What is asked of another machine and made of its answers, with a stand-in for ssh.

#include "harness/measure/compare/remote.hpp"

#include "harness/base/text.hpp"
#include "harness/result/json/result_json.hpp"
#include "tests/unit/measure/compare/made_up_host.hpp"

namespace harness::measure {
namespace {

TEST(StatArguments, SayAllOfARequest) {
  Request request{.command = {"program", "-r"},
                  .backend = "qemu",
                  .clean_environment = true,
                  .variables = {"A=1"},
                  .cpus = {0, 2},
                  .timeout = std::chrono::microseconds(1500),
                  .repeats = 5,
                  .warm_ups = 1,
                  .mix = true,
                  .function = "fir",
                  .engine = {.cpu = "max", .vector_bits = 256, .sysroot = "/s"},
                  .models = {.core = "cortex-a53"}};
  parse_event_list("cycles", request.events);
  EXPECT_EQ(join(stat_arguments(request), " "),
            "--backend qemu -e cycles --mix --function fir --core cortex-a53 --cpu max "
            "--vector-bits 256 --sysroot /s --timeout 2ms --clean-env --env A=1 -r 5 --warmup 1 "
            "--pin 0,2 -- program -r");
}

TEST(StatArguments, KeepTheNamesModifiersAndGroupsOfEvents) {
  Request request;
  parse_event_list("cycles:u,{cycles:u,r1a8},{branches,cpu/event=0x3c,name=own/}:k,cpu/inv/u",
                   request.events);
  std::vector<Event> again;
  parse_event_list(stat_arguments(request).at(1), again);
  const auto fields = [](const Event& event) {
    return std::tuple(event.name, event.base, event.modifiers, event.group);
  };
  ASSERT_EQ(again.size(), 6U);
  for (size_t index = 0; index < again.size(); ++index) {
    EXPECT_EQ(fields(again[index]), fields(request.events[index]));
  }
}

class Remote : public MadeUpHost {
 protected:
  Entry measure_with(const std::string& harness, const std::vector<ssh::StepReport>& reports) {
    Entry entry = entry_for(elsewhere);
    entry.machine = {{"pi"}, &elsewhere, harness};
    const auto run_steps = [&](std::vector<ssh::Step> given, std::optional<Duration>) {
      steps = std::move(given);
      return reports;
    };
    measure_remotely(compare, host, run_steps, entry);
    return entry;
  }

  std::vector<ssh::Step> steps;
};

TEST_F(Remote, ItsHarnessChoosesTheFirstBackendAndThenTimes) {
  const harness::Run first{.backend = "pmu", .exit_status = 0};
  harness::Run timed = first;
  timed.times = {counted("elapsed", 900, Source::Measured, "ns")};
  const Entry entry = measure_with(
      "/bin/harness", {{.result = to_json({{first}})}, {.result = to_json({{timed}})}});
  ASSERT_EQ(steps.size(), 2U);
  EXPECT_THAT(steps[0].command, testing::Not(testing::Contains("--backend")));
  EXPECT_THAT(join(steps[1].command, " "), testing::EndsWith("-r 5 --warmup 1 -- program"));
  EXPECT_EQ(entry.run.times.at(0).value, 900);
  EXPECT_EQ(fact_text(entry.run.machine, "ssh"), "pi");
}

TEST_F(Remote, TheLastErrorOfItsHarnessIsTheCause) {
  const Outcome outcome{.status = 125, .messages = "harness: first\nnoise\nharness: no PMU\n"};
  EXPECT_THAT([&] { measure_with("/bin/harness", {{outcome}}); },
              testing::ThrowsMessage<Error>(testing::StrEq("no PMU")));
}

TEST_F(Remote, WithoutHarnessAProgramThatReportsNothingIsIncomplete) {
  compare.common.repeats = 2;
  EXPECT_FALSE(measure_with("", {{}, {}, {}}).run.complete);
  EXPECT_EQ(steps.size(), 3U);
  compare.common.backend = "sim";
  EXPECT_THAT([&] { measure_with("", {}); }, refuses_with("exact counts need harness"));
}

}  // namespace
}  // namespace harness::measure
