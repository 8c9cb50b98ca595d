#include <gmock/gmock.h>

#include "harness/report/stat/stat_formats.hpp"

namespace harness {
namespace {

using testing::HasSubstr;

StatView view_with(const Counter& counter, size_t repeats = 1) {
  return view_of({.repeats = repeats, .counters = {counter}});
}

TEST(Report, MarksAScaledValue) {
  Counter scaled = counted("cycles", 4000, Source::Scaled);
  scaled.enabled_ns = 800;
  scaled.running_ns = 200;
  EXPECT_THAT(render_text(view_with(scaled), Painter(false)),
              HasSubstr("4,000  cycles  scaled from 25.0%"));
  EXPECT_EQ(render_perf_csv(view_with(scaled), ","), "4000,,cycles,200,25.00,,,scaled\n");
}

TEST(Report, TablesShowTheDeviationAndCsvTheErrorOfTheMean) {
  Counter repeated = counted("cycles", 100, Source::Measured);
  repeated.samples = {85, 105, 105, 105};
  repeated.deviation = 10;
  EXPECT_THAT(render_text(view_with(repeated, 4), Painter(false)), HasSubstr("± 10.00%"));
  EXPECT_THAT(render_perf_csv(view_with(repeated, 4), ","), HasSubstr(",cycles,5.00%,"));
}

TEST(Report, ACountOfAll64BitsIsNotShownAsASmallOne) {
  Counter huge = counted("cycles", UINT64_MAX, Source::Measured);
  EXPECT_THAT(render_text(view_with(huge), Painter(false)), HasSubstr("1.845e+19"));
  huge.unit = "Joules";
  EXPECT_THAT(render_text(view_with(huge), Painter(false)), HasSubstr("1.845e+19"));
}

TEST(Report, TellsNotCountedFromNotSupported) {
  EXPECT_THAT(render_perf_json(view_with({.name = "a"})), HasSubstr("\"<not counted>\""));
  EXPECT_THAT(render_perf_json(view_with(unsupported("a", "", ""))),
              HasSubstr("\"<not supported>\""));
}

TEST(Report, ANameStaysOneFieldOfText) {
  const auto csv = [](const std::string& name) {
    return render_perf_csv(view_with(counted(name, 1, Source::Exact)), ",");
  };
  EXPECT_THAT(csv("cpu/a=1,b/"), HasSubstr(R"(,"cpu/a=1,b/",)"));
  EXPECT_THAT(csv("a\"b"), HasSubstr(R"(,"a""b",)"));
  EXPECT_THAT(csv("=1+1"), HasSubstr(",'=1+1,"));
}

TEST(Table, AlignsByCharacterAndDropsEmptyColumns) {
  Table table({{Table::Column::Left, 0}, {}, {Table::Column::Right, 1}});
  table.add({{"éé"}, {}, {"1"}});
  table.add({{"abc"}, {}, {"22"}});
  EXPECT_EQ(table.render(Painter(false)), "éé   1\nabc 22\n");
}

}  // namespace
}  // namespace harness
