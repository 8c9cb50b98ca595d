#include "harness/base/file.hpp"
#include "harness/result/target.hpp"
#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

using testing::HasSubstr;

class Collect : public testing::Test {
 protected:
  std::string record(const std::string& scenario) {
    std::string log = scratch.path(scenario + ".log");
    const Outcome ran = run({"env", "HARNESS_EVENTS=page-faults,no-such", "HARNESS_OUTPUT=" + log,
                             program("regions", std::string(host_target()->name)), scenario});
    EXPECT_EQ(ran.err, "");
    return log;
  }

  Stat collect(const std::string& path, const std::string& input = "") {
    const std::string result = scratch.path("result.json");
    const Outcome outcome = run_harness({"collect", path, "--save", result}, input);
    return {outcome, saved_run(result)};
  }

  Scratch scratch;
};

TEST_F(Collect, MakesAResultOfAProgramsLog) {
  const Stat collected = collect(record("touches"));
  EXPECT_EQ(collected.status, 0);
  EXPECT_THAT(collected.out, testing::ContainsRegex(
                                 "region touch: 1 call, 100 items\n +100 +page-faults +measured"));
  EXPECT_EQ(collected.run["backend"], "probe");
  EXPECT_EQ(collected.run["engine"]["probe"], "read");
  EXPECT_EQ(collected.run["target"], host_target()->name);
  EXPECT_EQ(collected.run["complete"], true);
  auto counters = collected.region("touch")["counters"];
  EXPECT_EQ(counters["page-faults"]["value"], 100);
  EXPECT_TRUE(counters["no-such"]["value"].is_null());
  EXPECT_THAT(collected.out, HasSubstr("unavailable: no-such: "));
}

TEST_F(Collect, NamesACoreByItsIdAndSavesTheId) {
  const Stat collected = collect(source_path("tests/fixtures/wire-1-memory.log"));
  EXPECT_THAT(collected.out, HasSubstr("Cortex-M4 r0p1 (0x410fc241)"));
  EXPECT_EQ(collected.run["machine"]["cpu"], "0x410fc241");
}

TEST_F(Collect, MergesForkedProcessesButNotSeparateRuns) {
  const std::string first = read_file(record("forks")).value();
  const std::string second = read_file(record("threads")).value();
  collect("-", first + second + first);
  auto runs = nlohmann::json::parse(read_file(scratch.path("result.json")).value())["runs"];
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[0]["regions"][0]["calls"].get<int>() * runs[1]["regions"][0]["calls"].get<int>(),
            3 * 4);
}

TEST_F(Collect, KeepsWhatIsWholeOfADamagedLog) {
  std::string log = read_file(record("plain")).value();
  log.replace(log.find("name=loop"), 9, "name=pool");
  const Stat collected = collect(scratch.write("damaged.log", log));
  EXPECT_EQ(collected.run["complete"], false);
  EXPECT_THAT(collected.warnings(), HasSubstr("damaged and left out: line 7"));
  EXPECT_EQ(collected.region("work")["calls"], 3);
  EXPECT_THAT(collected.out, testing::Not(HasSubstr("pool")));
}

TEST_F(Collect, ReadsADumpOfMemoryRawOrInIntelHex) {
  const std::string log = source_path("tests/fixtures/wire-1-firmware.log");
  const std::string dump = scratch.write(
      "ram.bin", std::string(70000, '\xa5') + read_file(log).value() + std::string(300, '\0'));
  const auto convert = [&](const std::string& format) {
    EXPECT_EQ(run({"objcopy", "-I", "binary", "-O", format, dump, scratch.path(format)}).status, 0);
    return scratch.path(format);
  };
  const nlohmann::json expected = collect(log).run;
  EXPECT_EQ(expected["regions"][0]["counters"]["cycles"]["value"], 4000);
  for (const std::string& path : {dump, convert("ihex")}) {
    const Stat collected = collect(path);
    EXPECT_EQ(collected.status, 0);
    EXPECT_EQ(collected.run, expected);
  }
  expect_refusal(run_harness({"collect", convert("srec")}), 2, {"S-records", "objcopy"});
}

TEST_F(Collect, RefusesWhatIsNoLog) {
  const auto refused = [](const Arguments& arguments, const std::string& part) {
    expect_refusal(run_harness(Arguments{"collect"} + arguments), 2, {part});
  };
  const std::string log = record("plain");
  refused({}, "one log");
  refused({scratch.path("absent")}, "No such file");
  refused({scratch.folder()}, "Is a directory");
  refused({"/dev/zero"}, "device");
  refused({scratch.write("empty", "")}, "HARNESS_OUTPUT=FILE");
  refused({scratch.write("result", R"({"format": "harness-result"})")}, "a result already");
  refused({scratch.write("newer", "@harness2 anything\n")}, "wire format 2");
  refused({program("regions", std::string(host_target()->name))}, "it is a program");
  refused({log, "--save", log}, "the input itself");
  refused({log, "--sav", "x"}, "'--save'");
}

}  // namespace
}  // namespace harness::test
