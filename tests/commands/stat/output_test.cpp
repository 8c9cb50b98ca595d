#include <fcntl.h>
#include <pty.h>
#include <unistd.h>

#include <filesystem>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Arguments kLoop = {program("loop", "riscv64")};

std::vector<std::string> fields_of(const std::string& line) {
  const std::vector<std::string_view> fields = split(line, ';');
  return {fields.begin(), fields.end()};
}

/// A field with its digits reduced to one 0, which leaves its kind: "0", "0.0", "0.0%", "msec".
std::string shape_of(const std::string& field) {
  std::string shape;
  for (const char letter : field) {
    const bool digit = letter >= '0' && letter <= '9';
    if (!digit || !shape.ends_with('0')) shape += digit ? '0' : letter;
  }
  return std::string(trim(shape));
}

/// What `harness stat` writes to a terminal.
std::string on_terminal(const Arguments& arguments, const std::string& variable = "UNUSED=") {
  int master = -1;
  int slave = -1;
  char name[64];
  EXPECT_EQ(::openpty(&master, &slave, name, nullptr, nullptr), 0);
  const Descriptor reader(master);
  const Descriptor keeper(slave);
  run(Arguments{"env", "-u", "NO_COLOR", "TERM=xterm", variable, "sh", "-c", R"(exec "$@" 2>"$0")",
                name, harness_path(), "stat"} +
      arguments);
  ::fcntl(master, F_SETFL, O_NONBLOCK);
  std::string text;
  char buffer[4096];
  for (ssize_t got = 0; (got = ::read(master, buffer, sizeof buffer)) > 0;)
    text.append(buffer, got);
  return text;
}

TEST(Table, IsAlignedAndNamesEachSource) {
  const Outcome ran =
      run_harness(Arguments{"stat", "-e", "instructions,branches,ref-cycles"} + kLoop);
  EXPECT_EQ(ran.out, "");
  EXPECT_THAT(ran.err, HasSubstr(" 2,004  instructions  exact\n"
                                 "            1,000  branches      exact        49.90% of all "
                                 "instructions\n"
                                 "                -  ref-cycles    unavailable\n"));
  EXPECT_THAT(ran.err, ContainsRegex("unavailable: ref-cycles: .*PMU"));
  EXPECT_THAT(ran.err, Not(HasSubstr("\x1b")));
}

TEST(Table, HasColourOnlyOnATerminalThatWantsIt) {
  EXPECT_THAT(on_terminal(kLoop), HasSubstr("\x1b[32mexact"));
  EXPECT_THAT(on_terminal(kLoop, "NO_COLOR=1"), Not(HasSubstr("\x1b")));
  EXPECT_THAT(on_terminal(Arguments{"-x,"} + kLoop), Not(HasSubstr("\x1b")));
}

TEST(Table, ShowsArgumentsAsText) {
  const Stat ran = stat(kLoop + Arguments{"\x1b]0;title\x07", "\xff", "é"});
  EXPECT_THAT(ran.err, HasSubstr("\\x1b]0;title\\x07 \\xff é"));
  EXPECT_EQ(ran.run["command"][1], "\x1b]0;title\x07");
}

TEST(Progress, AppearsOnATerminalDuringALongRun) {
  const Arguments endless = {"--timeout", "3", program("static", "riscv64"), "never-ends", "1000"};
  EXPECT_THAT(on_terminal(endless), ContainsRegex("harness: 2 s, [0-9,]+ instructions"));
  EXPECT_THAT(on_terminal(kLoop), Not(HasSubstr("harness: ")));
}

TEST(Csv, HasPerfsFieldsAndThenTheSource) {
  for (const Arguments& options : {Arguments{}, Arguments{"-r", "2"}, Arguments{"-I", "50"}}) {
    const Arguments arguments =
        Arguments{"stat", "-x", ";", "-e", "task-clock"} + options + Arguments{"sleep", "0.1"};
    std::vector<std::string> lines = lines_of(run_harness(arguments).err);
    const size_t headers = std::erase_if(lines, [](const auto& line) { return line[0] == '#'; });
    EXPECT_EQ(headers, (options == Arguments{"-I", "50"} ? 0 : 1));
    std::vector<std::string> ours = fields_of(lines.at(0));
    const std::vector<std::string> perfs =
        fields_of(lines_of(run(Arguments{"env", "LC_ALL=C", "perf"} + arguments).err).at(0));
    ASSERT_EQ(ours.size(), perfs.size() + 1);
    for (size_t index = 0; index < perfs.size(); ++index) {
      EXPECT_THAT(shape_of(perfs[index]), testing::StartsWith(shape_of(ours[index])));
    }
    EXPECT_EQ(ours.back(), "measured");
  }
}

TEST(Csv, OfExactAndUnavailableCounters) {
  EXPECT_THAT(
      lines_of(
          run_harness(Arguments{"stat", "-x\\t", "-e", "instructions,ref-cycles"} + kLoop).err),
      ElementsAre(testing::StartsWith("# harness-run backend=qemu "),
                  "2004\t\tinstructions\t\t100.00\t\t\texact",
                  "<not supported>\t\tref-cycles\t0\t100.00\t\t\tunavailable"));
}

TEST(JsonLines, HavePerfsKeysInOrder) {
  const auto keys_of = [](const Outcome& outcome) {
    std::vector<std::string> keys;
    const auto object = nlohmann::ordered_json::parse(lines_of(outcome.err).at(0));
    for (const auto& item : object.items()) keys.push_back(item.key());
    return keys;
  };
  for (const Arguments& options : {Arguments{}, Arguments{"-r", "2"}, Arguments{"-I", "50"}}) {
    const Arguments arguments =
        Arguments{"stat", "-j", "-e", "task-clock"} + options + Arguments{"sleep", "0.1"};
    const bool has_intervals = options == Arguments{"-I", "50"};
    const Arguments own = has_intervals ? Arguments{"source"} : Arguments{"source", "run"};
    EXPECT_EQ(keys_of(run_harness(arguments)),
              keys_of(run(Arguments{"env", "LC_ALL=C", "perf"} + arguments)) + own);
  }
}

TEST(Intervals, AddUpToTheTotal) {
  const Stat ran = stat({"-I", "20", "-x", ";", "-e", "instructions", "--timeout", "1",
                         program("static", "riscv64"), "never-ends", "1000"});
  int64_t sum = 0;
  int intervals = 0;
  for (const std::string& line : lines_of(ran.err)) {
    if (line.starts_with('#')) continue;
    sum += std::stoll(fields_of(line).at(1));
    ++intervals;
  }
  EXPECT_GT(intervals, 2);
  EXPECT_EQ(sum, ran.count());
}

TEST(Detail, AddsCacheEvents) {
  EXPECT_TRUE(stat(Arguments{"-d"} + kLoop).run["counters"].contains("LLC-load-misses"));
  EXPECT_FALSE(stat(Arguments{"-d"} + kLoop).run["counters"].contains("dTLB-loads"));
  EXPECT_TRUE(stat(Arguments{"-dd"} + kLoop).run["counters"].contains("dTLB-loads"));
}

TEST(ReportFile, TakesTheReportAndMayBeAppendedTo) {
  const Scratch scratch;
  const std::string path = scratch.write("report", "old\n");
  const Arguments arguments = {"stat", "-x,", "-e", "instructions", "-o", path};
  EXPECT_EQ(run_harness(arguments + kLoop).err, "");
  run_harness(arguments + Arguments{"--append"} + kLoop);
  const auto header = testing::StartsWith("# started on ");
  const auto row = testing::StartsWith("2004,,instructions,");
  EXPECT_THAT(lines_of(read_file(path).value()), ElementsAre(header, row, header, row));
}

TEST(ResultFile, HasTheDocumentedShape) {
  const Outcome ran =
      run_harness(Arguments{"stat", "--save", "/dev/stdout", "--label", "mine"} + kLoop);
  const json result = json::parse(ran.out);
  EXPECT_EQ(result["format"], "harness-result");
  EXPECT_EQ(result["version"], 1);
  const json& saved = result["runs"][0];
  EXPECT_EQ(saved["label"], "mine");
  EXPECT_EQ(saved["backend"], "qemu");
  EXPECT_EQ(saved["counters"]["instructions"].dump(), R"({"source":"exact","value":2004})");
  EXPECT_EQ(saved["machine"]["kernel"], trim(run({"uname", "-r"}).out));
  EXPECT_THAT(run({"qemu-riscv64", "--version"}).out, HasSubstr(saved["engine"]["version"]));
  EXPECT_THAT(run({"readelf", "-n", kLoop[0]}).out, HasSubstr(saved["build"]["build_id"]));
  EXPECT_EQ(saved["build"]["linking"], "static");
}

TEST(ResultFile, ReplacesWhatALinkPointsToAndKeepsItsMode) {
  namespace fs = std::filesystem;
  const Scratch scratch;
  const std::string real = scratch.write("real", "old");
  fs::permissions(real, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(real, scratch.path("link"));
  run_harness(Arguments{"stat", "--save", scratch.path("link")} + kLoop);
  EXPECT_EQ(saved_run(real)["exit_status"], 0);
  EXPECT_TRUE(fs::is_symlink(scratch.path("link")));
  EXPECT_EQ(fs::status(real).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace harness::test
