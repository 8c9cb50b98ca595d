#include <cstdlib>

#include "backends/perf_event/resolve.hpp"
#include "tests/unit/backends/perf_event/simulation.hpp"

namespace harness::perf_event {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// libpfm4 is real here. It reads this variable once, when some test first uses it, and then acts
/// as on a Sandy Bridge.
[[maybe_unused]] const int kForcedModel = ::setenv("LIBPFM_FORCE_PMU", "snb", 1);

class Names : public testing::Test {
 protected:
  Definition meaning(const std::string& name) {
    const Event event = events_of(name).front();
    const std::optional<Definition> definition = resolve(machine.sysfs, event);
    if (!definition) throw unknown_event(machine.sysfs, event, {"rep-iterations"});
    return *definition;
  }
  Code code(const std::string& name) { return meaning(name).parts.at(0).code; }
  std::string error(const std::string& name) {
    return error_of([&] { meaning(name); });
  }

  Simulation machine{intel()};
};

TEST_F(Names, GenericNamesHaveTheKernelsNumbers) {
  const std::map<std::string, uint64_t> hardware = {
      {"cpu-cycles", PERF_COUNT_HW_CPU_CYCLES},
      {"instructions", PERF_COUNT_HW_INSTRUCTIONS},
      {"cache-references", PERF_COUNT_HW_CACHE_REFERENCES},
      {"cache-misses", PERF_COUNT_HW_CACHE_MISSES},
      {"branch-instructions", PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
      {"branch-misses", PERF_COUNT_HW_BRANCH_MISSES},
      {"bus-cycles", PERF_COUNT_HW_BUS_CYCLES},
      {"idle-cycles-frontend", PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
      {"stalled-cycles-backend", PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
      {"ref-cycles", PERF_COUNT_HW_REF_CPU_CYCLES}};
  for (const auto& [name, config] : hardware) {
    EXPECT_EQ(code(name), (Code{PERF_TYPE_HARDWARE, {config}})) << name;
  }
  const std::map<std::string, uint64_t> software = {
      {"cpu-clock", PERF_COUNT_SW_CPU_CLOCK},
      {"task-clock", PERF_COUNT_SW_TASK_CLOCK},
      {"faults", PERF_COUNT_SW_PAGE_FAULTS},
      {"cs", PERF_COUNT_SW_CONTEXT_SWITCHES},
      {"migrations", PERF_COUNT_SW_CPU_MIGRATIONS},
      {"minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN},
      {"major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ},
      {"alignment-faults", PERF_COUNT_SW_ALIGNMENT_FAULTS},
      {"emulation-faults", PERF_COUNT_SW_EMULATION_FAULTS},
      {"cgroup-switches", PERF_COUNT_SW_CGROUP_SWITCHES}};
  for (const auto& [name, config] : software) {
    EXPECT_EQ(code(name), (Code{PERF_TYPE_SOFTWARE, {config}})) << name;
  }
}

TEST_F(Names, CacheEventsHaveManySpellings) {
  // The cache, the operation and the result take one byte each.
  const std::map<std::string, uint64_t> configs = {
      {"L1-dcache-loads", 0x00000},     {"l1d", 0x00000},
      {"L1-data-read-miss", 0x10000},   {"L1-dcache-miss-store", 0x10100},
      {"L1-icache-misses", 0x10001},    {"LLC-store-misses", 0x10102},
      {"L2-speculative-read", 0x00202}, {"dTLB-prefetches", 0x00203},
      {"i-tlb-load-misses", 0x10004},   {"branch-load-misses", 0x10005},
      {"node-prefetch-misses", 0x10206}};
  for (const auto& [name, config] : configs) {
    EXPECT_EQ(code(name), (Code{PERF_TYPE_HW_CACHE, {config}})) << name;
  }
  for (const char* name : {"iTLB-stores", "L1-dcache-", "L1-dcache-loads-stores", "LLCx"}) {
    EXPECT_THAT(error(name), HasSubstr("unknown event")) << name;
  }
}

TEST_F(Names, RawCodesAreHexadecimal) {
  EXPECT_EQ(code("r1a8"), (Code{PERF_TYPE_RAW, {0x1a8}}));
  EXPECT_EQ(code("r0x1A8:u"), code("cpu/r1a8/"));
  EXPECT_THAT(error("r1g"), HasSubstr("unknown event"));
  EXPECT_THAT(error("r10000000000000000"), HasSubstr("unknown event"));
}

TEST_F(Names, TermsFollowTheFormats) {
  EXPECT_EQ(code("cpu/event=0xa8,umask=1,inv/").config[0], 0x8001a8);
  EXPECT_EQ(code("cpu/event=0x1c2/").config[0], 0x1000000c2);
  EXPECT_EQ(code("cpu/config=7,config2=0x10,name=mine/"), (Code{PERF_TYPE_RAW, {7, 0, 16}}));
  EXPECT_EQ(code("mem-loads"), (Code{PERF_TYPE_RAW, {0x1cd, 3}}));
  EXPECT_EQ(code("cpu/ldlat=30,mem-loads/"), (Code{PERF_TYPE_RAW, {0x1cd, 30}}));
  EXPECT_EQ(code("cpu/L1-dcache-load-misses/"), code("L1-dcache-load-misses"));
  EXPECT_EQ(meaning("software/config=1/").unit, "ns");
}

TEST_F(Names, BadTermsAreErrors) {
  machine.kernel.add_sysfs("cpu/events/open", "event=1,umask=?");
  EXPECT_THAT(error("cpu/umsk=1/"), HasSubstr("did you mean 'umask'"));
  EXPECT_THAT(error("cpu/umask=256/"), HasSubstr("the maximum is 255"));
  EXPECT_THAT(error("cpu/umask=-1/"), HasSubstr("64-bit number"));
  EXPECT_THAT(error("cpu//"), HasSubstr("empty term"));
  EXPECT_THAT(error("cpu/slots,mem-loads/"), HasSubstr("two events"));
  EXPECT_THAT(error("cpu/../"), HasSubstr("unknown event or term"));
  EXPECT_THAT(error("cpu/open/"), HasSubstr("needs a value for 'umask'"));
  EXPECT_EQ(code("cpu/open,umask=2/").config[0], 0x201);
}

TEST_F(Names, ScaleAndUnitComeFromSysfs) {
  machine.kernel.add_sysfs("cpu/events/traffic", "event=0x55");
  machine.kernel.add_sysfs("cpu/events/traffic.scale", "2.5e-1");
  machine.kernel.add_sysfs("cpu/events/traffic.unit", "KiB");
  const Counter traffic = machine.count("traffic").at(0);
  expect_count(traffic, 25'000);
  EXPECT_EQ(traffic.unit, "KiB");
  EXPECT_THAT(error("traffic.unit"), HasSubstr("unknown event"));
}

TEST_F(Names, MistakesGetNearNames) {
  EXPECT_EQ(error("instrutions:u"), "unknown event 'instrutions'; did you mean 'instructions'?");
  EXPECT_THAT(error("rep-iteration"), HasSubstr("'rep-iterations'"));
  EXPECT_THAT(error("mem-laods"), HasSubstr("'mem-loads'"));
  EXPECT_THAT(error("mrs/tsc/"), HasSubstr("'msr/tsc/'"));
  EXPECT_THAT(error("cycles:x"), HasSubstr("unknown modifier 'x'"));
  EXPECT_THAT(error("mem:0x1000"), HasSubstr("breakpoint"));
  EXPECT_THAT(error("zzzzzz"), HasSubstr("harness list"));
}

TEST_F(Names, EventsOfOtherMachinesAreUnavailable) {
  machine.kernel.add_sysfs("power/type", "30");
  machine.kernel.add_sysfs("power/cpumask", "0");
  machine.kernel.add_sysfs("power/events/energy-pkg", "config=2");
  const auto counts = machine.count("armv8_pmuv3/event=8/,power/energy-pkg/,rep-iterations");
  expect_unsupported(counts[0], "no PMU named 'armv8_pmuv3'");
  expect_unsupported(counts[1], "cannot follow one program");
  expect_unsupported(counts[2], "neither the PMU nor the kernel");
}

TEST_F(Names, TracepointsNeedTracefs) {
  expect_unsupported(machine.count("sched:sched_switch").at(0), "cannot be read", "tracefs");
  machine.kernel.files["/sys/kernel/tracing/available_events"] = "sched:sched_switch";
  machine.kernel.files["/sys/kernel/tracing/events/sched/sched_switch/id"] = "316";
  EXPECT_EQ(code("sched:sched_switch"), (Code{PERF_TYPE_TRACEPOINT, {316}}));
  EXPECT_THAT(error("sched:sched_swich"), HasSubstr("'sched:sched_switch'"));
}

TEST_F(Names, NativeEventsSayWhatIsCounted) {
  EXPECT_EQ(machine.count("cache-misses").at(0).native_event,
            "cpu/event=0x2e,umask=0x41/ (last-level cache misses)");
  EXPECT_THAT(Simulation(big_little()).count("cache-misses").at(0).native_event,
              AllOf(HasSubstr("armv8_cortex_a53/event=0x03/"),
                    HasSubstr("armv8_cortex_a72/event=0x03/"), HasSubstr("level 1 data cache")));
}

TEST_F(Names, SoftwareEventsReadNothingFromSysfs) {
  machine.count("task-clock,page-faults");
  EXPECT_EQ(machine.kernel.sysfs_reads, 0);
}

class LibpfmNames : public Names {
 protected:
  void SetUp() override {
#if !defined(__x86_64__)
    GTEST_SKIP() << "libpfm4 has Intel's tables only on x86";
#endif
  }
};

TEST_F(LibpfmNames, GiveIntelsCodes) {
  EXPECT_EQ(code("INST_RETIRED:ANY_P").config[0], 0xc0);
  EXPECT_EQ(code("snb::br_inst_retired.near_call").config[0], 0x2c4);
  EXPECT_EQ(code("UOPS_ISSUED:ANY:c=2:i").config[0], 0x280010e);
  EXPECT_EQ(meaning("INST_RETIRED:ANY_P").parts.at(0).native, "snb::INST_RETIRED:ANY_P");
}

TEST_F(LibpfmNames, KeepUnitMasksThatLookLikeModifiers) {
  EXPECT_EQ(code("L2_LINES_IN:S:u").config[0], 0x2f1);
  EXPECT_EQ(code("L2_LINES_IN:I").config[0], 0x1f1);
  EXPECT_EQ(meaning("L2_LINES_IN:S:u").modifiers, "u");
}

TEST_F(LibpfmNames, FollowTheCountingRule) {
  const auto counts =
      machine.count("INST_RETIRED:ANY_P,INST_RETIRED:ANY_P:k=1,INST_RETIRED:ANY_P:u:k");
  expect_count(counts[0], 1'000'000);
  expect_count(counts[1], 100'000);
  expect_count(counts[2], 1'100'000);
}

TEST_F(LibpfmNames, TellMistakesFromOtherCpusEvents) {
  EXPECT_THAT(error("BR_INST_RETIRED:NEAR_CAL"), HasSubstr("'BR_INST_RETIRED:NEAR_CALL'"));
  EXPECT_THAT(error("BR_INST_RETIRD"), HasSubstr("unknown event"));
  EXPECT_THAT(error("core::INST_RETIRED:NONSENSE"), HasSubstr("unknown event"));
  for (const Counter& counter : machine.count("RETIRED_UOPS,core::INST_RETIRED:ANY_P")) {
    expect_unsupported(counter, "on other CPUs", "harness list --all");
  }
}

}  // namespace
}  // namespace harness::perf_event
