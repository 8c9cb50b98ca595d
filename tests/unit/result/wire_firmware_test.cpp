// Logs of firmware. The fixture's checksums are zlib's; it has two lines of text, and then a report
// of ten records.

#include <gmock/gmock.h>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/core/wire.h"
#include "harness/result/json/result_json.hpp"
#include "harness/result/regions.hpp"
#include "harness/result/wire/filter.hpp"
#include "harness/result/wire/log.hpp"
#include "harness/result/wire/reader.hpp"
#include "harness/result/wire/record.hpp"
#include "tests/support/scratch.hpp"

namespace harness {
namespace {

using namespace std::string_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Runs = std::vector<harness::Run>;

std::string fixture() {
  return read_file(test::source_path("tests/fixtures/wire-1-firmware.log")).value();
}

std::string replaced(const std::string& text, char from, const std::string& to) {
  std::string changed;
  for (const char byte : text) changed += byte == from ? to : std::string(1, byte);
  return changed;
}

std::string encode(const std::vector<std::string>& records) {
  std::string log;
  const auto append = [](void* text, const char* bytes, size_t size) {
    static_cast<std::string*>(text)->append(bytes, size);
  };
  HarnessWire wire{.write = append, .context = &log};
  for (const std::string& record : records) {
    harness_wire_open(&wire, record.c_str());
    harness_wire_close(&wire);
  }
  return log;
}

/// Seven records: regions "a" and "b", at 10 and 20 cycles a call.
std::string report(int number, int calls, const std::string& more = "") {
  const std::string count = std::to_string(calls);
  return encode({"begin program=p report=" + std::to_string(number) + more,
                 "event id=0 name=cycles source=measured", "region id=0 name=a calls=" + count,
                 "count region=0 event=0 total=" + std::to_string(10 * calls),
                 "region id=1 name=b calls=" + count,
                 "count region=1 event=0 total=" + std::to_string(20 * calls), "end"});
}

/// A report of one event in one region of eight calls.
harness::Run one_count(const std::string& event, const std::string& count,
                       const std::string& begin = "") {
  return read_wire_log(
             encode({"begin report=0" + begin, "event id=0 " + event, "region id=0 name=r calls=8",
                     "count region=0 event=0 " + count, "end"}))
      .at(0);
}

const Counter& first_of(const harness::Run& run) { return run.regions.at(0).counters.at(0); }

std::string figures_of(const std::string& log) {
  Runs runs = read_wire_log(log);
  for (harness::Run& run : runs) run.warnings.clear();
  return to_json({runs});
}

const std::string kCycles = "name=cycles source=measured";

TEST(WireFirmware, IsReadWhole) {
  const Runs runs = read_wire_log(fixture());
  ASSERT_EQ(runs.size(), 1U);
  EXPECT_TRUE(runs[0].complete);
  EXPECT_THAT(runs[0].warnings, ElementsAre());
  EXPECT_EQ(*find_fact(runs[0].machine, "cpu"), Fact("Cortex-A9 r3p0"));
  EXPECT_EQ(first_of(runs[0]).value, 4000);
  EXPECT_EQ(first_of(runs[0]).bound, Bound::None);
  for (const Region& region : runs[0].regions) {
    EXPECT_EQ(region.counters.at(1).bound, Bound::Neither);
  }
}

TEST(WireFirmware, ReadsTheSameHoweverItWasSaved) {
  const std::string log = fixture();
  std::string big_endian = "\xfe\xff";
  for (const char byte : replaced(log, '\n', "\r\n")) big_endian += {'\0', byte};
  std::vector<std::string> logs = {big_endian, "\0\xff\xfe@\x1b[\x80"s + log + std::string(999, 0),
                                   "[me@harness1 ~]$ picocom\n" + log,
                                   replaced(log, '=', "\x1b[1;31m\x1b(B=\x1b]0;title\a\x11")};
  for (const char* const end :
       {"\r\n", "\r", "\n\r", "\r\r\n", "", "\n[2026-01-05 10:11:12.123] ", "\n[0.104 0.002] ",
        "\nJan 05 10:11:12 ", "\x1b[0m\r\n\x1b[K", "\nuart:~$ tick"}) {
    logs.push_back(replaced(log, '\n', end));
  }
  for (const std::string& saved : logs) {
    EXPECT_EQ(to_json({read_wire_log(saved)}), to_json({read_wire_log(log)})) << saved;
  }
}

TEST(WireFirmware, AResetOrALateStartAtAnyByteLeavesTheWholeReport) {
  const std::string log = fixture();
  const std::string expected = figures_of(log);
  for (size_t cut = log.find('@') + 1; cut < log.rfind('*'); ++cut) {
    ASSERT_EQ(figures_of(log.substr(0, cut) + log), expected) << cut;
    ASSERT_EQ(figures_of(log.substr(cut) + log), expected) << cut;
  }
  EXPECT_THAT(read_wire_log(log.substr(0, log.find("total=2000")) + log).at(0).warnings,
              ElementsAre(HasSubstr("cut short there: lines 3-7, 8")));
}

TEST(WireFirmware, TheStaleEndOfABufferIsLeftOut) {
  const std::string log = fixture();
  EXPECT_EQ(figures_of(log + log.substr(log.find("total=4000"))), figures_of(log));
}

TEST(WireFirmware, AFragmentWithMoreThanTheWholeReportIsKept) {
  const std::string longer = report(3, 50);
  const Runs runs = read_wire_log(longer.substr(0, longer.find("name=b")) + report(0, 1));
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_FALSE(runs[0].complete);
  EXPECT_EQ(first_of(runs[0]).value, 500);
  EXPECT_TRUE(runs[1].complete);
}

TEST(WireFirmware, ALaterReportSupersedesAndAResetBeginsARun) {
  std::vector<std::optional<double>> values;
  for (const harness::Run& run :
       read_wire_log(report(0, 1) + report(2, 3) + report(0, 4) + report(0, 5) + report(1, 2))) {
    EXPECT_TRUE(run.complete);
    values.push_back(first_of(run).value);
  }
  EXPECT_THAT(values, ElementsAre(30, 40, 50, 20));
}

TEST(WireFirmware, AResetShowsEvenInAReportThatIsCutShort) {
  const Runs runs = read_wire_log(report(0, 1) + report(0, 2).substr(0, 150) + report(1, 3));
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(first_of(runs[0]).value, 10);
  EXPECT_EQ(first_of(runs[1]).value, 30);
}

TEST(WireFirmware, AnEarlierReportFillsInWhatTheLastHasLost) {
  const std::string later = report(1, 5);
  const Runs runs = read_wire_log(report(0, 2) + later.substr(0, later.find("total=100")));
  ASSERT_EQ(runs.size(), 1U);
  EXPECT_FALSE(runs[0].complete);
  EXPECT_EQ(first_of(runs[0]).value, 50);
  EXPECT_EQ(runs[0].regions.at(1).calls, 2U);
  EXPECT_EQ(runs[0].regions.at(1).counters.at(0).value, 40);
  EXPECT_THAT(runs[0].warnings, Contains("damaged and left out: line 13"));
  EXPECT_THAT(runs[0].warnings, Contains(HasSubstr("an earlier one")));
}

TEST(WireFirmware, NamesWhatIsMissing) {
  std::string log = fixture();
  log.replace(log.find("total=700"), 9, "total=701");
  const harness::Run run = read_wire_log(log).at(0);
  EXPECT_FALSE(run.complete);
  EXPECT_THAT(run.warnings,
              ElementsAre("report 0 lacks 1 of its records: sequence number 7 ('cycles' in region "
                          "'control')",
                          "damaged and left out: line 10"));
  EXPECT_EQ(run.regions.at(1).counters.at(0).value, std::nullopt);
  EXPECT_EQ(run.regions.at(1).counters.at(1).value, 260);
}

TEST(WireFirmware, NoChangedByteGoesUnnoticed) {
  const std::string whole = report(0, 1) + report(1, 2);
  for (size_t index = 0; index < whole.size(); ++index) {
    std::string log = whole;
    log[index] ^= 1;
    ASSERT_THAT(figures_of(log),
                testing::AnyOf(figures_of(whole), HasSubstr("\"complete\": false")))
        << index;
  }
}

TEST(WireFirmware, ACountMayBeABoundScaledOrUnavailable) {
  const harness::Run wrapped = one_count(kCycles, "total=9 bound=lower why=wrap");
  EXPECT_FALSE(wrapped.complete);
  EXPECT_EQ(first_of(wrapped).bound, Bound::Lower);
  EXPECT_THAT(wrapped.warnings, ElementsAre(HasSubstr("'cycles' in region 'r'")));

  const harness::Run scaled = one_count(kCycles, "total=30 calls=2");
  EXPECT_EQ(first_of(scaled).value, 30 * 8 / 2);
  EXPECT_EQ(first_of(scaled).source, Source::Scaled);
  EXPECT_EQ(first_of(one_count(kCycles, "total=30 calls=8")).source, Source::Measured);
  EXPECT_EQ(first_of(one_count(kCycles, "total=0 calls=0")).value, std::nullopt);

  EXPECT_EQ(first_of(one_count(kCycles, "reason=no+room")).reason, "no room");
  EXPECT_EQ(first_of(one_count(kCycles, "cause=unheard-of")).reason, "unheard-of");
  const harness::Run stuck = one_count("name=cycles source=unavailable cause=stuck", "");
  EXPECT_EQ(first_of(stuck).reason, probe_cause("stuck").reason);
  EXPECT_EQ(first_of(stuck).remedy, probe_cause("stuck").remedy);
}

TEST(WireFirmware, AnEmulatorCountsOnlyInstructions) {
  const std::string emulator = " emulator=qemu";
  harness::Run run =
      one_count("name=instructions source=measured bound=upper", "total=7", emulator);
  EXPECT_EQ(first_of(run).source, Source::Exact);
  EXPECT_EQ(first_of(run).bound, Bound::Upper);
  const std::string once = to_json({{run}});
  mark_emulated(run);
  EXPECT_EQ(to_json({{run}}), once);

  run = one_count(kCycles, "total=7 why=wrap", emulator);
  EXPECT_EQ(first_of(run).value, std::nullopt);
  EXPECT_EQ(first_of(run).remedy, "run on the real board");
  EXPECT_TRUE(run.complete);
  EXPECT_EQ(first_of(one_count(kCycles, "reason=own", emulator)).reason, "own");

  const std::string headless = report(1, 9, emulator).substr(1);
  for (const std::string& log :
       {report(0, 1, emulator) + headless, headless + report(0, 1, emulator)}) {
    const Runs runs = read_wire_log(log);
    ASSERT_EQ(runs.size(), 2U);
    for (const harness::Run& each : runs) EXPECT_EQ(first_of(each).value, std::nullopt);
  }
}

TEST(WireFirmware, SupersededReportsTakeNoMemory) {
  WireReader reader;
  WireFilter filter([&](uint64_t number, WireLine line) { reader.add(number, std::move(line)); });
  filter.feed(report(1000, 1000));
  const size_t one = reader.size();
  for (int number = 1001; number < 2000; ++number) filter.feed(report(number, number));
  EXPECT_EQ(reader.size(), one);
  EXPECT_EQ(first_of(reader.finish().at(0)).value, 19990);
}

TEST(WireFilter, PassesOtherTextOnAtOnce) {
  WireFilter filter;
  EXPECT_EQ(filter.feed("no newline"), "no newline");
  EXPECT_EQ(filter.feed(" me@har"), " me");
  EXPECT_EQ(filter.feed("d.example "), "@hard.example ");
  EXPECT_EQ(filter.feed(std::string(99999, '\n') + '.').size(), 100000U);
  EXPECT_EQ(filter.feed("\n\n"), "\n");  // an empty line goes with the record after it
  EXPECT_EQ(filter.log(), "");
  EXPECT_EQ(filter.feed(replaced(report(0, 1), '\n', "\r\n") + "done @"), "done ");
  EXPECT_EQ(filter.finish(), "@");
  EXPECT_LT(filter.log().size(), 2 * report(0, 1).size());
}

TEST(WireFilter, KeepsLineNumbersHoweverTheBytesArrive) {
  std::string log = fixture();
  log.replace(log.find("total=700"), 9, "total=701");
  for (const char* const end : {"\n", "\r\n", "\n\r", "\r"}) {
    WireFilter filter;
    std::string text;
    for (const char byte : replaced(log, '\n', end)) text += filter.feed({&byte, 1});
    EXPECT_THAT(text, HasSubstr("total=701"));
    EXPECT_THAT(text, testing::Not(HasSubstr("total=260")));
    EXPECT_THAT(read_wire_log(filter.log()).at(0).warnings,
                Contains("damaged and left out: line 10"));
  }
}

}  // namespace
}  // namespace harness
