// The cache and branch models, the phases and the mix, as `harness stat` gives them.

#include <numeric>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

const Arguments kSmallCaches = {"--cache", "L1I=8K/2/64,L1D=8K/2/64,LL=32K/4/64"};
const Arguments kEvents = {"-e",
                           "instructions,branches,branch-misses,cache-misses,L1-dcache-loads,"
                           "L1-dcache-load-misses,L1-dcache-store-misses,L1-icache-load-misses,"
                           "L1-dcache-stores,LLC-load-misses,LLC-store-misses"};

int64_t value_in(const json& part, const std::string& event) {
  return part.at("counters").at(event).at("value").get<int64_t>();
}

int64_t sum_of(const json& mix) {
  return std::accumulate(mix.begin(), mix.end(), int64_t{0},
                         [](int64_t sum, const json& count) { return sum + count.get<int64_t>(); });
}

void expect_predicted_misses(const Stat& result) {
  ASSERT_EQ(result.status, 0) << result.err;
  struct Row {
    const char* region;
    int64_t loads;
    int64_t first_level;
    int64_t last_level;
  };
  // With LRU, a cycle through more lines than a set holds misses every time.
  for (const Row& row :
       {Row{"fits", 3 * 128, 0, 0}, Row{"spills", 3 * 256, 3 * 256, 0},
        Row{"streams", 3 * 1024, 3 * 1024, 3 * 1024}, Row{"shares_a_set", 3 * 2, 0, 0},
        Row{"fights_for_a_set", 3 * 3, 3 * 3, 0}, Row{"chases", 2000, 2000, 2000}}) {
    const json region = result.region(row.region);
    EXPECT_EQ(value_in(region, "L1-dcache-loads"), row.loads) << row.region;
    EXPECT_EQ(value_in(region, "L1-dcache-load-misses"), row.first_level) << row.region;
    EXPECT_EQ(value_in(region, "LLC-load-misses"), row.last_level) << row.region;
    EXPECT_EQ(value_in(region, "L1-dcache-store-misses"), 0) << row.region;
  }
  EXPECT_EQ(value_in(result.region("writes"), "L1-dcache-store-misses"), 3 * 1024);
  EXPECT_EQ(value_in(result.region("writes"), "LLC-store-misses"), 3 * 1024);
  EXPECT_EQ(value_in(result.region("updates"), "L1-dcache-loads"), 3 * 128);
  EXPECT_EQ(value_in(result.region("updates"), "L1-dcache-stores"), 3 * 128);
  EXPECT_EQ(result.region("fits")["counters"]["cache-misses"]["source"], "modelled");
}

/// Every instruction is in one phase and one class.
void expect_sums(const Stat& result) {
  EXPECT_EQ(sum_of(result.run.at("mix")), result.count()) << result.err;
  for (const char* event : {"instructions", "branches", "cache-misses"}) {
    int64_t sum = 0;
    for (const json& phase : result.run.at("phases")) sum += value_in(phase, event);
    EXPECT_EQ(sum, result.count(event)) << event;
  }
  for (const json& region : result.run.value("regions", json::array())) {
    EXPECT_EQ(sum_of(region.at("mix")), value_in(region, "instructions")) << region["name"];
  }
}

class Models : public EngineTest {};

TEST_P(Models, StridesAndChainsMissAsArithmeticPredicts) {
  const Stat result = measure(kSmallCaches + kEvents + Arguments{own("patterns")});
  expect_predicted_misses(result);
  expect_sums(result);
  EXPECT_LT(value_in(result.region("alternates"), "branch-misses"), 50);
  EXPECT_NEAR(value_in(result.region("tosses"), "branch-misses"), 8000 / 2.0, 400);
}

TEST_P(Models, ChangeNoExactCount) {
  const Arguments command = {"--clean-env", own("patterns")};
  EXPECT_EQ(measure(kEvents + command).count(), measure(command).count());
}

TEST_P(Models, MainIsWhatTheFunctionCosts) {
  const Stat phased = measure({"--mix", "--clean-env", own("patterns")});
  const Stat watched = measure({"--mix", "--clean-env", "--function", "main", own("patterns")});
  EXPECT_EQ(phased.run["phases"][1]["name"], "main");
  EXPECT_EQ(value_in(phased.run["phases"][1], "instructions"), watched.count());
  EXPECT_EQ(phased.run["phases"][1]["mix"], watched.run["mix"]);
  EXPECT_EQ(phased.run["counters"]["branch-misses"]["source"], "unavailable");
}

TEST_P(Models, FollowThreadsForksAndRecursion) {
  for (const char* scenario : {"threads", "forks", "recurses"}) {
    const Stat result = measure(kEvents + Arguments{own("regions"), scenario});
    EXPECT_EQ(sum_of(result.run.at("mix")), result.count()) << scenario;
    for (const json& region : result.run.at("regions")) {
      EXPECT_EQ(sum_of(region.at("mix")), value_in(region, "instructions")) << scenario;
    }
  }
}

// With --function the models run block by block, and without it they may run from a log.
TEST_P(Models, CountTheSameInMainEitherWay) {
  const Arguments command = {"--clean-env", own("patterns")};
  const Stat phased = measure(kSmallCaches + kEvents + command);
  const Stat watched = measure(kSmallCaches + kEvents + Arguments{"--function", "main"} + command);
  for (const std::string_view name : split(kEvents.back(), ',')) {
    const std::string event(name);
    EXPECT_EQ(value_in(phased.run["phases"][1], event), watched.count(event)) << event;
  }
}

INSTANTIATE_TEST_SUITE_P(, Models, testing::ValuesIn(plugin_engines()), EngineTest::name_of);

TEST(BoardModels, StridesAndChainsMissAsArithmeticPredicts) {
  for (const char* target : {"cortex-a9", "cortex-a53", "cortex-m7"}) {
    const Stat result = stat(kSmallCaches + kEvents + Arguments{program("patterns", target)});
    expect_predicted_misses(result);
    expect_sums(result);
  }
}

TEST(BoardModels, FollowInterruptsAndTasks) {
  for (const char* target : {"cortex-a15", "cortex-m55"}) {
    for (const char* scenario : {"interrupted", "tasks"}) {
      expect_sums(stat(kEvents + Arguments{program("on-board", target), scenario}));
    }
  }
}

TEST(BoardModels, ACoreWithNoCacheSaysSo) {
  const Stat result = stat({"-d", program("on-board", "cortex-m4")});
  EXPECT_EQ(result.run["counters"]["L1-dcache-load-misses"]["reason"], "the core has no cache");
  EXPECT_EQ(result.run["counters"]["branch-misses"]["reason"], "the core has no branch predictor");
  EXPECT_EQ(result.run["counters"]["cycles"]["source"], "modelled");
  EXPECT_GT(result.count("cycles"), result.count());
}

TEST(StatModels, AreOnOnlyWhenAskedFor) {
  const Arguments subject = {program("patterns", "aarch64")};
  const auto source = [&](const Arguments& options, const char* event) {
    return stat(options + subject).run["counters"][event]["source"];
  };
  EXPECT_EQ(source({}, "cycles"), "unavailable");
  EXPECT_EQ(source({"-d"}, "cycles"), "modelled");
  EXPECT_EQ(source({"-e", "cache-misses"}, "cache-misses"), "modelled");
  EXPECT_EQ(source({"-e", "instructions,cycles:k"}, "cycles:k"), "unavailable");
  EXPECT_EQ(source({"--backend", "qemu-log", "-e", "instructions,cycles"}, "cycles"),
            "unavailable");
  const Stat own_geometry = stat(Arguments{"-d"} + subject);
  EXPECT_THAT(own_geometry.run["counters"]["LLC-loads"]["parameters"]["caches"].dump(),
              HasSubstr("L1D=64K/4/64"));
}

TEST(StatModels, RepeatedStringInstructionsCountOnceAndAccessEachTime) {
  const Stat result = stat({"-e", "instructions,L1-dcache-stores", program("rep", "x86_64")});
  EXPECT_EQ(sum_of(result.run.at("mix")), 7);
  EXPECT_EQ(result.count("L1-dcache-stores"), 1000);
  EXPECT_THAT(result.warnings(), HasSubstr("no function main"));
}

TEST(StatModels, EachThreadStartsWithEmptyCaches) {
  const Scratch scratch;
  const std::string source = scratch.write("turns.c", R"(
      #include <harness/harness.h>
      #include <pthread.h>
      char lines[100][64];
      void* sweep(void* first) {
        HARNESS_REGION("sweep");
        for (int line = 0; line < 100; ++line) ((volatile char*)first)[64 * line];
        return first;
      }
      int main(void) {
        pthread_t thread;
        for (int turn = 0; turn < 20; ++turn) {
          pthread_create(&thread, 0, sweep, lines);
          pthread_join(thread, 0);
        }
      })");
  ASSERT_EQ(run({"aarch64-linux-gnu-gcc", "-O2", "-static", "-pthread", "-DHARNESS_MARKERS_ONLY",
                 "-I" + source_path("."), source, "-o", scratch.path("turns")})
                .status,
            0);
  const Stat result = stat(kEvents + Arguments{scratch.path("turns")});
  EXPECT_EQ(value_in(result.region("sweep"), "LLC-load-misses"), 20 * 100);
}

TEST(StatModels, LoseNothingOfALongRunHoweverItEnds) {
  const Scratch scratch;
  const std::string source = scratch.write("ends.c", R"(
      #include <pthread.h>
      #include <signal.h>
      #include <stdlib.h>
      #include <sys/wait.h>
      #include <unistd.h>
      volatile char lines[1000][64], is_done;
      void sweep(int passes) {
        while (passes--) for (int line = 0; line < 1000; ++line) lines[line][0];
      }
      void* end_process(void* unused) {
        while (!is_done) usleep(1000);
        _exit(0);
      }
      int main(int count, char** words) {
        pthread_t thread;
        sweep(200);
        if (fork() != 0) return wait(0) < 0;
        if (words[1][0] == 't') pthread_create(&thread, 0, end_process, 0);
        sweep(300);
        if (words[1][0] == 'k') raise(SIGKILL);
        if (words[1][0] == 'f') __builtin_trap();
        is_done = 1;
        while (words[1][0] == 't') is_done;
      })");
  ASSERT_EQ(run({"aarch64-linux-gnu-gcc", "-O2", "-static", "-pthread", source, "-o",
                 scratch.path("ends")})
                .status,
            0);
  for (const char* ending : {"returns", "killed", "faults", "thread"}) {
    const Stat result = stat(kSmallCaches + kEvents + Arguments{scratch.path("ends"), ending});
    // Each load of a sweep misses, and the C library adds some.
    EXPECT_GE(result.count("L1-dcache-load-misses"), 500 * 1000) << ending;
    EXPECT_LT(result.count("L1-dcache-load-misses"), 503 * 1000) << ending;
    EXPECT_EQ(sum_of(result.run.at("mix")), result.count()) << ending;
  }
}

TEST(StatModels, ImpossibleCachesAreRefused) {
  const auto refusal = [](const char* caches) { return stat({"--cache", caches, "true"}); };
  expect_refusal(refusal("L1D=32K/8/48"), 125, {"power of two"});
  expect_refusal(refusal("L1D=33K"), 125, {"L1D=33K"});
  expect_refusal(refusal("L3=1M"), 125, {"LEVEL=SIZE/WAYS/LINE"});
  expect_refusal(refusal("LL=1M,LL=2M"), 125, {"once"});
  expect_refusal(stat({"--backend", "perf", "--cache", "LL=1M", "true"}), 125, {"--cache"});
}

TEST(StatModels, DataMissesAgreeWithCachegrinds) {
  if (run({"uname", "-m"}).out != "x86_64\n") GTEST_SKIP() << "Cachegrind needs an x86-64 CPU";
  const Scratch scratch;
  std::string text;
  for (uint32_t word = 0, state = 1; word < 60000; ++word) {
    state = state * 1664525 + 1013904223;
    text += std::to_string(state >> 20U) + " ";
  }
  const Arguments command = {"gzip", "-c", scratch.write("text", text)};
  run(Arguments{"valgrind", "--tool=cachegrind", "--cache-sim=yes", "--I1=32768,8,64",
                "--D1=32768,8,64", "--LL=8388608,16,64",
                "--cachegrind-out-file=" + scratch.path("out")} +
      command);
  const std::string summary = lines_of(read_file(scratch.path("out")).value()).back();
  const std::vector<std::string_view> counts = split(summary, ' ');  // Ir I1mr ILmr Dr D1mr ...
  const double theirs = std::stod(std::string(counts.at(5))) + std::stod(std::string(counts.at(8)));
  const Stat ours = stat(Arguments{"--cache", "common"} + kEvents + command);
  EXPECT_GT(theirs, 100000);
  EXPECT_NEAR(ours.count("L1-dcache-load-misses") + ours.count("L1-dcache-store-misses"), theirs,
              0.02 * theirs);
}

}  // namespace
}  // namespace harness::test
