#include "harness/trace/path_table.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace harness::trace {
namespace {

using Table = PathTable<size_t>;

/// No two of its paths are the same.
std::vector<uint32_t> log_of(size_t paths) {
  std::vector<uint32_t> log(paths * kPathSteps + 1);
  std::iota(log.begin(), log.end(), 0U);
  return log;
}

TEST(PathTable, FindsPathsUpToTheFirstThatIsUnknownInTheirContext) {
  const std::vector<uint32_t> log = log_of(200);
  Table table;
  for (size_t start = log.size() - 1; start != 0; start -= kPathSteps)
    table.add(path_at(log, start), start == 10 * kPathSteps ? 1 : 0) = start;
  size_t start = log.size() - 1;
  for (auto paths = table.find(log, start, 0); !paths.empty(); paths = table.find(log, start, 0)) {
    for (const Table::Path* const path : paths)
      ASSERT_EQ(path->summary, std::exchange(start, start - kPathSteps));
  }
  EXPECT_EQ(start, 10 * kPathSteps);
  EXPECT_EQ(table.find(log, start, 1).size(), 1U);
}

TEST(PathTable, NeverGivesAnotherPathWhenItIsFullOrHasBeenCleared) {
  const std::vector<uint32_t> log = log_of(70000);
  Table table;
  for (size_t start = log.size() - 1; !table.is_full(); start -= kPathSteps)
    table.add(path_at(log, start), 0) = start;
  size_t found = 0;
  for (size_t start = log.size() - 1; start != 0; start -= kPathSteps) {
    const auto paths = table.find(log, start, 0);
    if (paths.empty()) continue;
    ASSERT_EQ(paths.front()->summary, start);
    ++found;
  }
  EXPECT_GT(found, table.paths().size() * 3 / 4);  // a third path in a pair of slots ousts one
  table.clear();
  EXPECT_TRUE(table.find(log, log.size() - 1, 0).empty());
}

}  // namespace
}  // namespace harness::trace
