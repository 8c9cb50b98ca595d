// The backend on this machine's own kernel.
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <limits>

#include "backends/perf_event/backend.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "tests/support/command.hpp"

namespace harness::perf_event {
namespace {

using namespace std::chrono_literals;
using test::Arguments;
using testing::AllOf;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

/// The page faults that starting a workload, its threads and its children may add.
constexpr double kStartUpFaults = 1000;

std::string workload() { return test::build_path("tests/bin/perf_workload"); }

Job job_of(const std::string& events, const Arguments& command) {
  Job job;
  job.path = command.empty() ? "" : command.front();
  job.arguments = command;
  job.environment = current_environment();
  parse_event_list(events, job.events);
  return job;
}

Execution measure(const Job& job, const std::optional<Intervals>& intervals = std::nullopt) {
  Supervisor supervisor;
  return backend().make(job)->measure(supervisor, intervals);
}

double value(const Execution& measurement, size_t index = 0) {
  const Counter& counter = measurement.run.counters.at(index);
  EXPECT_TRUE(counter.value) << counter.name << ": " << counter.reason;
  return counter.value.value_or(-1);
}

class Host : public testing::Test {
 protected:
  void SetUp() override {
    const harness::Run preflight = backend().make(job_of("page-faults", {workload()}))->preflight();
    if (!preflight.counters.empty()) GTEST_SKIP() << preflight.counters.front().reason;
  }
};

TEST_F(Host, CountsThreadsChildrenAndGrandchildren) {
  const Execution family = measure(job_of("page-faults", {workload(), "family", "pages", "3000"}));
  EXPECT_THAT(value(family), AllOf(Ge(4 * 3000), Le(4 * 3000 + kStartUpFaults)));
  EXPECT_EQ(family.run.backend, "perf");
  EXPECT_EQ(family.run.exit_status, 0);
  EXPECT_TRUE(family.run.complete);
}

TEST_F(Host, AgreesWithPerfOnPageFaults) {
  const test::Outcome perf = test::run(
      {"perf", "stat", "-x;", "-e", "page-faults:u", workload(), "family", "pages", "5000"});
  ASSERT_EQ(perf.status, 0) << perf.err;
  const double theirs = std::stod(perf.err);
  EXPECT_NEAR(value(measure(job_of("page-faults:u", {workload(), "family", "pages", "5000"}))),
              theirs, theirs / 100);
}

TEST_F(Host, RunsOfOneRunnerDoNotAccumulate) {
  const auto runner =
      backend().make(job_of("{faults,task-clock}", {workload(), "alone", "pages", "3000"}));
  Supervisor supervisor;
  for (int run = 0; run < 3; ++run) {
    EXPECT_THAT(value(runner->measure(supervisor, std::nullopt)),
                AllOf(Ge(3000), Le(3000 + kStartUpFaults)));
  }
}

TEST_F(Host, TimeEventsAreTheRunsTimes) {
  const Execution naps = measure(job_of("duration_time,user_time,system_time,task-clock",
                                        {workload(), "alone", "naps", "100"}));
  ASSERT_EQ(naps.run.times.size(), 3);
  for (size_t index = 0; index < 3; ++index)
    EXPECT_EQ(value(naps, index), naps.run.times[index].value);
  EXPECT_GE(value(naps, 0), 100e6);
  EXPECT_THAT(value(naps, 3), AllOf(Ge(1), Le(value(naps, 0) - 50e6)));
}

TEST_F(Host, IntervalsAddUpAndSleepIsZero) {
  std::vector<double> counts;
  const Intervals intervals{20ms, [&](Duration, const std::vector<Counter>& counters) {
                              counts.push_back(counters.at(0).value.value());
                            }};
  const Execution whole = measure(job_of("page-faults", {"/bin/sleep", "0.5"}), intervals);
  double sum = 0;
  for (const double count : counts) sum += count;
  EXPECT_GT(sum, 0);
  EXPECT_EQ(sum, value(whole));
  EXPECT_THAT(counts, testing::Contains(0));
}

TEST_F(Host, ATimeoutKeepsTheCounts) {
  Job job = job_of("task-clock", {workload(), "alone", "loop", "4000000000"});
  job.timeout = 100ms;
  const Execution cut = measure(job);
  EXPECT_TRUE(cut.exit.timed_out);
  EXPECT_FALSE(cut.run.complete);
  EXPECT_GT(value(cut), 0);
}

TEST_F(Host, AttachingCountsOldAndNewThreadsButNotTheTimingProgram) {
  const test::Scratch scratch;
  const std::string go = scratch.path("go");
  const std::string done = scratch.path("done");
  for (const std::string& pipe : {go, done}) ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  const test::Command target({workload(), "waiting", "pages", "3000", go, done});
  read_file(done);
  Job job = job_of(
      "page-faults,user_time",
      {"/bin/sh", "-c", R"("$0" alone pages 5000; : >"$1"; cat "$2")", workload(), go, done});
  job.pids = {target.pid()};
  const Execution attached = measure(job);
  EXPECT_THAT(value(attached), AllOf(Ge(4 * 3000), Le(4 * 3000 + kStartUpFaults)));
  EXPECT_FALSE(attached.run.counters[1].supported);
  EXPECT_EQ(attached.run.times.size(), 1);
}

TEST_F(Host, AttachingWithoutAProgramEndsOnTimeoutAndLeavesTheProcess) {
  const test::Command target({workload(), "alone", "naps", "60000"});
  Job job = job_of("task-clock", {});
  job.pids = {target.pid()};
  job.timeout = 300ms;
  const Execution attached = measure(job);
  EXPECT_GT(value(attached), 0);
  EXPECT_EQ(attached.run.exit_status, std::nullopt);
  EXPECT_EQ(::kill(target.pid(), 0), 0);
}

TEST_F(Host, AMissingProcessIsAnErrorBeforehand) {
  Job job = job_of("task-clock", {});
  job.pids = {std::numeric_limits<pid_t>::max()};
  EXPECT_THAT([&] { backend().make(job); },
              testing::ThrowsMessage<Error>(HasSubstr("no such process")));
}

TEST_F(Host, TheProgramKeepsItsDescriptorLimitAndPinning) {
  std::vector<std::string> events;
  events.reserve(100);
  for (int copy = 0; copy < 100; ++copy) {
    events.push_back("software/config=2,name=faults" + std::to_string(copy) + "/");
  }
  const std::string cpu = std::to_string(::sched_getcpu());
  Job job = job_of(
      join(events, ","),
      {"/bin/sh", "-c",
       R"sh([ "$(ulimit -n)" = 40 ] && grep -qx "Cpus_allowed_list:.$0" /proc/self/status)sh",
       cpu});
  job.cpus = {std::stoi(cpu)};
  rlimit original{};
  ::getrlimit(RLIMIT_NOFILE, &original);
  const rlimit low{40, original.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &low);
  const Execution first = measure(job);
  const Execution second = measure(job);
  ::setrlimit(RLIMIT_NOFILE, &original);
  EXPECT_GT(value(first, 99), 0);
  EXPECT_EQ(first.run.exit_status, 0);
  EXPECT_EQ(second.run.exit_status, 0);
}

TEST_F(Host, InstructionsAreRightOrUnavailableAsTheProofSays) {
  const std::optional<Error> fault = pmu_fault();
  const Counter counter =
      measure(job_of("instructions", {workload(), "alone", "loop", "1000"})).run.counters.at(0);
  EXPECT_EQ(counter.value.has_value(), !fault);
  EXPECT_EQ(counter.reason, fault ? fault->cause() : "");
}

TEST_F(Host, ThePmuCountsAKnownLoop) {
  if (const std::optional<Error> fault = pmu_fault()) GTEST_SKIP() << fault->cause();
  const Execution family =
      measure(job_of("{instructions,cycles}", {workload(), "family", "loop", "100000000"}));
  EXPECT_NEAR(value(family), 8e8, 8e6);
  EXPECT_GT(value(family, 1), 0);
}

TEST(HostNames, AreChecked) {
  const std::vector<Event> events =
      job_of("cycles,r1a8,cs,duration_time,rep-iterations", {}).events;
  check_event_names(events, {"rep-iterations"});
  EXPECT_THROW(check_event_names(events, {}), Error);
}

}  // namespace
}  // namespace harness::perf_event
