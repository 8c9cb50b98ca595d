#include "harness/result/json/target_file.hpp"

#include <gmock/gmock.h>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"

namespace harness {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;

std::vector<Target> read(const std::string& rows) {
  std::vector<Target> targets;
  add_targets(R"({"targets": [)" + rows + "]}", "/boards/t.json", targets);
  return targets;
}

std::string refusal(const std::string& text) {
  try {
    std::vector<Target> targets;
    add_targets(text, "t.json", targets);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(TargetFile, ATargetTakesWhatItDoesNotSayFromTheOneItIsLike) {
  const std::vector<Target> targets = read(R"(
      {"name": "el3", "like": "cortex-a53", "machine": "virt,secure=on"},  // a comment
      {"Name": "big", "LIKE": "El3", "ram": "2 GiB", "emulator": "bin/qemu"},
      {"name": "pi", "like": "cortex-a53", "machine": "raspi3b"})");
  ASSERT_EQ(targets.size(), 3);
  EXPECT_EQ(targets[0].ram, 256U << 20U);
  EXPECT_EQ(targets[1].machine, "virt,secure=on");
  EXPECT_EQ(targets[1].ram, 2U << 30U);
  EXPECT_EQ(targets[1].emulator, "/boards/bin/qemu");
  EXPECT_EQ(base_name(targets[1]), "cortex-a53");
  EXPECT_EQ(targets[2].ram, 0);
}

TEST(TargetFile, EachMistakeIsNamed) {
  const auto row = [](const std::string& keys) {
    return refusal(R"({"targets": [{)" + keys + "}]}");
  };
  EXPECT_THAT(row(R"("name": "a")"), HasSubstr("\"like\""));
  EXPECT_THAT(row(R"("name": "a", "like": "z80")"), HasSubstr("'like' of target 1"));
  EXPECT_THAT(row(R"("name": "armv7", "like": "armv7")"), HasSubstr("no other target"));
  EXPECT_THAT(row(R"("name": "a", "like": "armv7", "ram": 1)"), HasSubstr("Linux target"));
  EXPECT_THAT(row(R"("name": "a", "like": "cortex-m0", "ram": -1)"), HasSubstr("a size"));
  EXPECT_THAT(row(R"("name": "a", "like": "cortex-m0", "mashine": "x")"), HasSubstr("'machine'?"));
  EXPECT_THAT(row(R"("name": "a", "name": "b")"), HasSubstr("twice"));
  EXPECT_THAT(refusal("{\n\"targets\": [\n,]}"), HasSubstr("line 3"));
  EXPECT_THAT(refusal(R"({"targets": [)"), HasSubstr("cut short"));
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
  EXPECT_THAT(refusal(std::string(100000, '[')), HasSubstr("nested"));
  EXPECT_THAT(refusal(R"({"version": 2, "targets": []})"), HasSubstr("version 2"));
}

TEST(PlainText, IsTheSameHoweverItWasSaved) {
  for (const std::string_view saved :
       {"a\xc3\xa9\nb"sv, "\xef\xbb\xbf\x61\xc3\xa9\r\nb"sv, "a\xe9\rb"sv,
        "\xff\xfe\x61\0\xe9\0\r\0\n\0b\0"sv, "\xfe\xff\0a\0\xe9\0\n\0b"sv, "a\0\xe9\0\n\0b\0"sv}) {
    EXPECT_EQ(plain_text(std::string(saved)), "a\xc3\xa9\nb");
  }
  EXPECT_EQ(plain_text(std::string("\xff\xfe\x3d\xd8\x00\xde\xac\x20"sv)),
            "\xf0\x9f\x98\x80\xe2\x82\xac");
}

TEST(Sizes, AreInPowersOfTwo) {
  EXPECT_EQ(parse_size("4096"), 4096);
  EXPECT_EQ(parse_size("64k"), 65536);
  EXPECT_EQ(parse_size(" 3 MB "), 3 << 20);
  for (const char* bad : {"", "K", "1.5M", "-1", "1T", "1Kx", "99999999999999G"}) {
    EXPECT_EQ(parse_size(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(size_text(1536 << 10), "1536K");
}

}  // namespace
}  // namespace harness
