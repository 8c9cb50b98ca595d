// The fixture was written from the format's description, with checksums from zlib. It has a parent
// and a forked child, and a key and a record that this version does not know.

#include "harness/result/wire/log.hpp"

#include <gmock/gmock.h>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/result/json/result_json.hpp"
#include "tests/support/scratch.hpp"

namespace harness {
namespace {

using testing::HasSubstr;

std::string linux_log() {
  return read_file(test::source_path("tests/fixtures/wire-1.log")).value();
}

std::string decorate(const std::string& before, const std::string& after, size_t skipped = 99) {
  const std::string log = linux_log();
  std::string text;
  size_t number = 0;
  for (const std::string_view line : split(trim(log), '\n')) {
    if (number++ != skipped) text.append(before).append(line).append(after);
  }
  return text;
}

TEST(WireLog, Version1IsReadWhole) {
  const std::vector<harness::Run> runs = read_wire_log(linux_log());
  ASSERT_EQ(runs.size(), 1U);
  EXPECT_TRUE(runs[0].complete);
  ASSERT_EQ(runs[0].regions.size(), 1U);
  const Region& region = runs[0].regions[0];
  EXPECT_EQ(region.name, "a b+é");
  EXPECT_EQ(region.calls, 5U);
  const Counter& cycles = region.counters.at(0);
  EXPECT_EQ(cycles.value, 450);
  EXPECT_EQ(cycles.raw_value, 550U);
  EXPECT_EQ(cycles.min, 50U);
  EXPECT_EQ(cycles.max, 130U);
  EXPECT_EQ(cycles.bound, Bound::None);
  EXPECT_EQ(mean_of(region, cycles), 90);
  EXPECT_EQ(per_item(region, cycles), 45);
  EXPECT_EQ(region.counters.at(1).reason, "no such counter");
}

TEST(WireLog, ReadsTheSameHoweverItWasSaved) {
  std::string utf16 = "\xff\xfe";
  for (const char byte : linux_log()) utf16 += {byte, '\0'};
  for (const std::string& saved :
       {decorate("", "\r\n"), decorate("", "\r"), decorate("[12:00:01.5] ", "  \n\n"),
        "\xef\xbb\xbf" + linux_log(),
        decorate("boot: 100% \x1b[32m", "\x1b[0m\nmail me@harness.example\n"), utf16,
        linux_log() + linux_log(), std::string(trim(linux_log()))}) {
    EXPECT_EQ(to_json({read_wire_log(saved)}), to_json({read_wire_log(linux_log())})) << saved;
  }
}

TEST(WireLog, AnyMissingLineIsNoticed) {
  for (size_t line = 0; line < 12; ++line) {
    const std::vector<harness::Run> runs = read_wire_log(decorate("", "\n", line));
    EXPECT_THAT(runs, testing::Contains(testing::Field(&harness::Run::complete, false))) << line;
  }
}

TEST(WireLog, ACountThatIsMissingIsNotZero) {
  const Counter cycles = read_wire_log(decorate("", "\n", 4)).at(0).regions.at(0).counters.at(0);
  EXPECT_EQ(cycles.value, 50);
  EXPECT_EQ(cycles.bound, Bound::Lower);
}

TEST(WireLog, NoChangedByteGoesUnnoticed) {
  const std::string whole = linux_log();
  const std::string expected = to_json({read_wire_log(whole)});
  for (size_t index = 0; index < whole.size(); ++index) {
    std::string log = whole;
    log[index] ^= 1;
    EXPECT_THAT(to_json({read_wire_log(log)}),
                testing::AnyOf(expected, HasSubstr("\"complete\": false")))
        << index;
  }
}

}  // namespace
}  // namespace harness
