// Programs that fork and exec, under each exact engine.

#include <csignal>
#include <filesystem>

#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

using testing::HasSubstr;

class Processes : public EngineTest {};
INSTANTIATE_TEST_SUITE_P(On, Processes, testing::ValuesIn(fast_engines()), EngineTest::name_of);

TEST_P(Processes, ForkCountsNothingTwice) {
  EXPECT_EQ(spins({own("static"), "forks"}), 4);
  EXPECT_EQ(measure({"--function", "spin", own("pie"), "forks", "100"}).count(), 4 * 201);
}

TEST_P(Processes, ExecIsFollowedIntoEveryTarget) {
  for (const char* scenario : {"replaces", "spawns"}) {
    for (const std::string& target : kTargets) {
      const Stat both = measure({"--function", "spin", own("static"), scenario, "100",
                                 program("pie", target), "once", "1000"});
      EXPECT_EQ(both.count(), 201 + 2001) << scenario << " " << target;
      EXPECT_EQ(both.run["complete"], true) << both.err;
    }
  }
}

TEST_P(Processes, ExecOfItsOwnFileThroughProc) {
  EXPECT_EQ(
      measure({"--function", "spin", own("static"), "replaces", "1", "/proc/self/exe", "once", "5"})
          .count(),
      3 + 11);
}

TEST_P(Processes, CrashOfAChildMakesTheRunIncomplete) {
  const auto expect_crash = [&](const char* scenario, int number, const std::string& signal) {
    const Stat ran = measure({own("static"), scenario, std::to_string(number)});
    EXPECT_EQ(ran.status, 0) << signal;
    EXPECT_EQ(ran.run["complete"], false) << signal;
    EXPECT_THAT(ran.warnings(), HasSubstr("started died of " + signal));
  };
  expect_crash("child-faults", 0, "SIGSEGV");
  expect_crash("child-raises", SIGBUS, "SIGBUS");
  expect_crash("child-raises", SIGILL, "SIGILL");
  expect_crash("child-raises", SIGFPE, "SIGFPE");
  expect_crash("child-raises", SIGABRT, "SIGABRT");
  expect_crash("child-raises", SIGTRAP, "SIGTRAP");
  expect_crash("child-raises", SIGSYS, "SIGSYS");
}

TEST_P(Processes, ChildThatIsEndedOnPurposeLeavesTheRunComplete) {
  for (const int signal : {SIGTERM, SIGKILL, SIGPIPE}) {
    const Stat ran = measure({own("static"), "child-raises", std::to_string(signal)});
    EXPECT_EQ(ran.run["complete"], true) << ran.err;
  }
  const Stat busy = measure({own("static"), "ends-busy-child", "100"});
  EXPECT_EQ(busy.run["complete"], true) << busy.err;
}

TEST_P(Processes, CrashOfTheProgramIsNotTakenForAChilds) {
  const Stat ran = measure({own("static"), "aborts", "1"});
  EXPECT_EQ(ran.status, 128 + SIGABRT);
  EXPECT_THAT(ran.warnings(), testing::Not(HasSubstr("started died of")));
}

class Exec : public BackendTest {};
INSTANTIATE_TEST_SUITE_P(On, Exec, testing::Values("native", "qemu"));

TEST_P(Exec, ScriptsRunUnderTheirInterpreterWithTheirChildren) {
  const Scratch scratch;
  scratch.write_executable("inner one", "#!/bin/sh -e\n\"$1\" once 10\nprintf '%s|' \"$2\"\n");
  const std::string script = scratch.write_executable(
      "outer", "#!/usr/bin/env sh\n\"${0%/*}/inner one\" \"$@\" | cat\nexit 3\n");
  const Stat ran = measure({"--function", "spin", script, program("pie", "riscv64"), "a  b"});
  EXPECT_EQ(ran.status, 3);
  EXPECT_EQ(ran.out, "a  b|");
  EXPECT_EQ(ran.count(), 21);
  EXPECT_EQ(ran.run["complete"], true);
}

TEST_P(Exec, ScriptsWithoutAnInterpreterLineGoToTheShell) {
  const Scratch scratch;
  EXPECT_EQ(measure({scratch.write_executable("plain", "echo ran\n")}).out, "ran\n");
}

TEST_P(Exec, KeepsTheArgumentsAndTheEnvironment) {
  const Arguments launcher = {"env", "-i", "B=2", "A=1,x", "PATH=/usr/bin:/bin"};
  EXPECT_EQ(measure({"env", "env"}, launcher).out, "B=2\nA=1,x\nPATH=/usr/bin:/bin\n");
  EXPECT_EQ(measure({"bash", "-c", "exec -a other sh -c 'echo $0'"}).out, "other\n");
}

TEST_P(Exec, KeepsIgnoredSignalsAndGivesTheProcessItsName) {
  EXPECT_EQ(measure({"env", "env", "sh", "-c", "kill -HUP $$; cat /proc/$$/comm"}, {"nohup"}).out,
            "sh\n");
}

TEST_P(Exec, VariablesForTheProgramDoNotActOnTheEmulator) {
  const Stat ran = measure({"--env", "QEMU_STRACE=1", "printenv", "QEMU_STRACE"});
  EXPECT_EQ(ran.out, "1\n");
  EXPECT_THAT(ran.err, testing::Not(HasSubstr("exit_group")));
}

TEST_P(Exec, LeavesTheProgramNoDescriptorOfOurs) {
  const Arguments command = {"sh", "-c", "exec ls /proc/self/fd"};
  EXPECT_EQ(measure(command).out, run(command).out);
}

TEST_P(Exec, ThatCannotBeFollowedStillRunsAndIsReported) {
  const Scratch scratch;
  const std::string privileged = scratch.path("privileged");
  std::filesystem::copy_file("/bin/echo", privileged);
  std::filesystem::permissions(privileged, std::filesystem::perms::set_uid,
                               std::filesystem::perm_options::add);
  const Stat ran = measure({"env", privileged, "ran"});
  EXPECT_EQ(ran.out, "ran\n");
  EXPECT_EQ(ran.run["complete"], false);
  EXPECT_EQ(ran.run["bounds"]["counters.instructions"], "lower");
  EXPECT_THAT(ran.warnings(), HasSubstr("privileged' ran outside the engine"));
}

TEST_P(Exec, ChildrenThatOutliveTheProgramAreLeftAndReported) {
  const Stat ran = measure({program("static", "x86_64"), "leaves-child", "1"});
  EXPECT_EQ(::kill(std::stoi(ran.out), SIGKILL), 0);
  EXPECT_EQ(ran.run["complete"], false);
  EXPECT_THAT(ran.warnings(), HasSubstr("still running"));
}

TEST(TheLog, MarksForkAndExecAsIncomplete) {
  const std::string scenarios = program("static", "x86_64");
  for (const auto& [scenario, call] : {std::pair("forks", "fork"), {"replaces", "exec"}}) {
    const Stat ran = stat(
        {"--backend", "qemu-log", "--function", "spin", scenarios, scenario, "10", "/bin/true"});
    EXPECT_EQ(ran.status, 0);
    EXPECT_EQ(ran.count(), 21);
    EXPECT_EQ(ran.run["complete"], false);
    EXPECT_EQ(ran.run["bounds"]["counters.instructions"], "lower");
    EXPECT_THAT(ran.warnings(), HasSubstr(std::string("called ") + call));
  }
}

TEST(TheLog, LetsChildrenOutliveTheProgram) {
  const Scratch scratch;
  const std::string file = scratch.path("file");
  stat({"--backend", "qemu-log", "sh", "-c", "(sleep 1; echo >\"$0\") &", file});
  EXPECT_TRUE(eventually([&] { return std::filesystem::exists(file); }));
}

TEST(TheLog, StaysOutOfTheProgramsFiles) {
  const Scratch scratch;
  const std::string file = scratch.path("file");
  const Stat ran = stat({"--backend", "qemu-log", "sh", "-c",
                         "exec 3>\"$0\" 4>&3 5>&3 6>&3 7>&3; echo own >&3", file});
  EXPECT_EQ(run({"cat", file}).out, "own\n");
  EXPECT_EQ(ran.run["complete"], true);
}

}  // namespace
}  // namespace harness::test
