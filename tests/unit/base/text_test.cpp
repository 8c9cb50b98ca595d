#include "harness/base/text.hpp"

#include <gmock/gmock.h>

#include "backends/runner/machine.hpp"

namespace harness {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

TEST(Printable, KeepsTextAndSpellsOutTheRest) {
  EXPECT_EQ(printable("plain é € 😀"), "plain é € 😀");
  EXPECT_EQ(printable("a\nb\x1b[0m\x7f"), "a\\x0ab\\x1b[0m\\x7f");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b") << "CSI, as one character";
  EXPECT_EQ(printable("\xe0\x80\x9b"), "\\xe0\\x80\\x9b") << "an overlong escape";
  EXPECT_EQ(printable("\xe2\x82"), "\\xe2\\x82") << "cut short";
}

TEST(WithCommas, GroupsByThrees) {
  EXPECT_EQ(with_commas(0), "0");
  EXPECT_EQ(with_commas(999), "999");
  EXPECT_EQ(with_commas(1000), "1,000");
  EXPECT_EQ(with_commas(UINT64_MAX), "18,446,744,073,709,551,615");
}

TEST(CpuList, IsTheKernelsNotation) {
  EXPECT_THAT(parse_cpu_list("8,0-2,1\n"), Optional(ElementsAre(0, 1, 2, 8)));
  for (const char* bad : {"", "-1", "2-1", "1-2-3", "a", "1,", "0-99999999999"}) {
    EXPECT_EQ(parse_cpu_list(bad), std::nullopt) << bad;
  }
}

TEST(NearNames, RanksSlipsBeforeLongerNames) {
  const std::vector<std::string> names = {"matmul_blocked", "main", "matmul", "dsp::fir", "sort"};
  EXPECT_THAT(near_names("matmlu", names), ElementsAre("matmul"));
  EXPECT_THAT(near_names("Matmul", names), ElementsAre("matmul", "matmul_blocked"));
  EXPECT_THAT(near_names("fir", names), ElementsAre("dsp::fir"));
  EXPECT_THAT(near_names("crc32", names), IsEmpty());
  EXPECT_EQ(did_you_mean({"a", "b", "c"}), "did you mean 'a', 'b' or 'c'?");
}

TEST(CpuModel, NamesEachKindOfCoreOnce) {
  EXPECT_EQ(cpu_model("model name\t: A CPU\n\nmodel name\t: A CPU\n"), "A CPU");
  EXPECT_EQ(cpu_model("CPU implementer : 0x41\nCPU part : 0xd03\n"
                      "CPU implementer : 0x41\nCPU part : 0xd08\n"),
            "implementer 0x41 part 0xd03 + implementer 0x41 part 0xd08");
}

}  // namespace
}  // namespace harness
