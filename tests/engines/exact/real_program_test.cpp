// Debian's own programs, against Callgrind.

#include <random>

#include "harness/base/file.hpp"
#include "harness/result/target.hpp"
#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

class RealProgram : public BackendTest {
 protected:
  static void expect_agreement_with_callgrind(const Arguments& command);
};
INSTANTIATE_TEST_SUITE_P(On, RealProgram, testing::Values("native", "qemu"));

void RealProgram::expect_agreement_with_callgrind(const Arguments& command) {
  const Scratch scratch;
  const std::string profile = scratch.path("callgrind.out");
  const Outcome theirs =
      run(Arguments{"valgrind", "--tool=callgrind", "--callgrind-out-file=" + profile} + command);
  const std::string text = read_file(profile).value();
  const double expected = std::stod(text.substr(text.find("\nsummary: ") + 10));

  const Stat ours = measure(command);
  EXPECT_EQ(ours.status, 0);
  EXPECT_TRUE(ours.out == theirs.out && !ours.out.empty());
  // Callgrind counts each iteration of a rep instruction too.
  const int64_t iterations = host_target()->name == "x86_64" ? ours.count("rep-iterations") : 0;
  EXPECT_GT(expected, 5e7) << "too short for start-up not to matter";
  EXPECT_NEAR(static_cast<double>(ours.count() + iterations), expected, expected / 100);
}

TEST_P(RealProgram, GzipAgreesWithCallgrind) {
  expect_agreement_with_callgrind({"gzip", "-c", "/bin/bash"});
}

TEST_P(RealProgram, SqliteAgreesWithCallgrind) {
  const Scratch scratch;
  std::mt19937 random(1);
  std::string rows = "key,amount\n";
  for (int row = 0; row < 30000; ++row) {
    rows += std::to_string(random() % 1000) + "," + std::to_string(random() % 100000) + "\n";
  }
  const std::string database = scratch.path("sales.db");
  ASSERT_EQ(run({"sqlite3", database, ".import --csv /dev/stdin sales"}, rows).status, 0);
  expect_agreement_with_callgrind(
      {"sqlite3", "-readonly", database,
       "select key, sum(amount), max(amount + 0) from sales group by key order by 2 desc limit 9"});
}

}  // namespace
}  // namespace harness::test
