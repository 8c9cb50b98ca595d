// Input, output, signals and exit status pass through, and nothing is left behind.

#include <csignal>

#include "harness/base/file.hpp"
#include "harness/base/process_tree.hpp"
#include "harness/result/target.hpp"
#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

using testing::HasSubstr;

class Supervision : public BackendTest {
 protected:
  static Arguments backend() { return {"--backend", GetParam()}; }
  static std::string event() {
    return GetParam() == std::string("perf") ? "task-clock" : "instructions";
  }

  /// Starts a scenario, and waits until it has printed the process that must not be left running.
  Command& start(const std::string& scenario, const Arguments& options = {}) {
    running.emplace(
        Arguments{"env", "TMPDIR=" + scratch.folder(), harness_path(), "stat", "--save",
                  scratch.path("result.json")} +
        backend() + options +
        Arguments{program("static", std::string(host_target()->name)), scenario, "1000"});
    EXPECT_TRUE(eventually([&] { return running->output_so_far().ends_with('\n'); }));
    watched = std::stoi(running->output_so_far());
    return *running;
  }

  void expect_partial_report(int status, const std::string& warning) {
    const Stat ended{running->wait(), saved_run(scratch.path("result.json"))};
    EXPECT_EQ(ended.status, status) << ended.err;
    EXPECT_GT(ended.count(event()), 0);
    EXPECT_EQ(ended.run["complete"], false);
    EXPECT_THAT(ended.err, HasSubstr(warning));
    EXPECT_FALSE(is_running(watched));
    EXPECT_THAT(list_folder(scratch.folder()), testing::ElementsAre("result.json"));
  }

  Scratch scratch;
  std::optional<Command> running;
  pid_t watched = 0;
};
INSTANTIATE_TEST_SUITE_P(On, Supervision, testing::Values("perf", "native", "qemu", "qemu-log"));

TEST_P(Supervision, InputOutputAndStatusPassThrough) {
  const Stat ran = stat(backend() + Arguments{"sh", "-c", "read x; echo $x; echo oops >&2; exit 7"},
                        {}, "typed\n");
  EXPECT_EQ(ran.status, 7);
  EXPECT_EQ(ran.run["exit_status"], 7);
  EXPECT_EQ(ran.out, "typed\n");
  EXPECT_THAT(ran.err, testing::StartsWith("oops\n"));
}

TEST_P(Supervision, OptionsAfterTheProgramAreItsOwn) {
  EXPECT_EQ(stat(backend() + Arguments{"printf", "%s ", "-e", "--", "--help", "[a,b]"}).out,
            "-e -- --help [a,b] ");
}

TEST_P(Supervision, EveryRepeatReadsTheSameInput) {
  const Stat ran = stat(backend() + Arguments{"-r", "2", "--warmup", "1", "cat"}, {}, "x");
  EXPECT_EQ(ran.out, "xxx");
  EXPECT_EQ(ran.run["counters"][event()]["samples"].size(), 2U);
}

TEST_P(Supervision, PinsTheProgram) {
  EXPECT_EQ(stat(backend() + Arguments{"--pin", "0", "nproc"}).out, "1\n");
}

TEST_P(Supervision, InterruptReportsWhatWasCounted) {
  ::kill(start("never-ends").pid(), SIGINT);
  expect_partial_report(128 + SIGINT, "interrupted by SIGINT");
}

TEST_P(Supervision, InterruptOfTheGroupEndsEvenADaemon) {
  ::kill(-start("has-daemon").pid(), SIGINT);
  expect_partial_report(128 + SIGINT, "interrupted by SIGINT");
}

TEST_P(Supervision, TheProgramMayHandleAnInterrupt) {
  ::kill(start("handles-requests", {"-r", "5"}).pid(), SIGINT);
  expect_partial_report(SIGINT, "interrupted by SIGINT");
}

TEST_P(Supervision, OtherSignalsAreOnlyPassedOn) {
  Command& command = start("handles-requests");
  ::kill(command.pid(), SIGUSR1);
  EXPECT_EQ(command.wait().status, SIGUSR1);
  EXPECT_EQ(saved_run(scratch.path("result.json"))["complete"], true);
}

TEST_P(Supervision, TimeoutEndsAProgramThatIgnoresRequests) {
  start("ignores-requests", {"--timeout", "2"});
  expect_partial_report(124, "--timeout");
}

TEST_P(Supervision, TimeoutEndsEvenADaemon) {
  start("has-daemon", {"--timeout", "2000ms"});
  expect_partial_report(124, "--timeout");
}

TEST_P(Supervision, ChildrenThatHarnessInheritsAreNotThePrograms) {
  const auto with_stranger = [&](const Arguments& arguments) {
    Stat ran = stat(backend() + arguments, {"sh", "-c", R"(sleep 60 & echo $!; exec "$@")", "sh"});
    const pid_t stranger = std::stoi(ran.out);
    EXPECT_TRUE(is_running(stranger));
    ::kill(stranger, SIGKILL);
    return ran;
  };
  EXPECT_EQ(with_stranger({"true"}).run["complete"], true);
  EXPECT_EQ(with_stranger({"--timeout", "200ms", "sleep", "60"}).status, 124);
}

TEST_P(Supervision, TheProgramDiesWithHarnessAndAnOldResultIsKept) {
  const std::string old = scratch.write("result.json", "old");
  Command& command = start("never-ends");
  ::kill(command.pid(), SIGKILL);
  command.wait();
  EXPECT_TRUE(eventually([&] { return !is_running(watched); }));
  EXPECT_EQ(read_file(old), "old");
  EXPECT_THAT(list_folder(scratch.folder()), testing::ElementsAre("result.json"));
}

}  // namespace
}  // namespace harness::test
