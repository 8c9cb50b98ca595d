// The readers of results on damaged input, and the names of well-known counters.

#include <gmock/gmock.h>

#include <random>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/result/input/result_file.hpp"
#include "harness/result/json/result_json.hpp"
#include "harness/result/known_counters.hpp"
#include "tests/support/scratch.hpp"

namespace harness {
namespace {

TEST(KnownCounters, KeepTheirUnitsInAFileThatStoresNone) {
  harness::Run run{.size = {counted(known::kFlash, 1), counted(known::kStaticInstructions, 2)}};
  for (const KnownCounter& row : known::kMemory) run.memory.push_back(counted(row, 3));
  const harness::Run read = result_from_json(to_json(Result{{run}}), "file").runs.at(0);
  EXPECT_EQ(read.size.at(0).unit, "bytes");
  EXPECT_EQ(read.size.at(1).unit, "");
  for (const KnownCounter& row : known::kMemory) {
    ASSERT_NE(find_counter(read.memory, row), nullptr) << row.name;
    EXPECT_EQ(find_counter(read.memory, row)->unit, row.unit) << row.name;
  }
}

TEST(KnownCounters, AreFoundUnderATasksName) {
  EXPECT_EQ(memory_row({.name = "task.a.b.stack_reserved"}).role, KnownCounter::Role::Reserved);
  EXPECT_EQ(memory_row({.name = "pool_peak"}).subject, KnownCounter::Subject::Pool);
  EXPECT_EQ(memory_row({.name = "of_a_later_version"}).name, "");
}

TEST(ResultFiles, WithAnyByteChangedAreReadOrRefused) {
  const test::Scratch scratch;
  const std::vector<std::string> files = {
      read_file(test::source_path("tests/fixtures/result-1.json")).value(),
      "1234;;instructions:u;0.10%;999;100.00;1.50;insn per cycle\n"
      "<not counted>;;cycles;0.00%;0;0.00;;\n0,52;msec;task-clock;1,00%;520000;100,00;;\n"};
  std::mt19937 random(1);
  for (const std::string& whole : files) {
    int refused = 0;
    for (int turn = 0; turn < 200; ++turn) {
      std::string text = whole;
      text[random() % text.size()] = "\"{[,;.-9e \n"[random() % 11];
      try {
        EXPECT_FALSE(read_result_file(scratch.write("file", text)).runs.empty()) << text;
      } catch (const Error& error) {
        EXPECT_FALSE(error.remedy().empty()) << error.what();
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

}  // namespace
}  // namespace harness
