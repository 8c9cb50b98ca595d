#include "backends/qemu/log_reader.hpp"

#include <gmock/gmock.h>

namespace harness::qemu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Two instructions, of which the disassembler knew only the second.
const std::string kListing =
    "----------------\nIN: f\n"
    "0x00001000:  62                       .byte    0x62\n"
    "0x00001001:  f1                       int1\n"
    "0x00001002:  0f 05                    syscall\n"
    "\nOP:\n ld_i32 tmp0,env\n\n ---- 0000000000001000 0000000000000000\n mov_i64 rax,$0x1\n"
    "\n ---- 0000000000001002 0000000000000000\n call syscall\n\n";

std::string trace_line(int cpu, const std::string& code = "0x7f00") {
  return "Trace " + std::to_string(cpu) + ": " + code + " [0/0000000000001000/0/0] f\n";
}

const std::string kExit = "77 exit_group(0)\n";

using exact::Observations;

Observations account_of(const std::string& log, size_t piece = 1 << 20) {
  LogReader reader(InstructionSet::X86_64, {}, "", "");
  for (size_t start = 0; start < log.size(); start += piece) reader.feed(log.substr(start, piece));
  return reader.finish({.exit_status = 0});
}

TEST(LogReader, CountsTheTranslatorsInstructionsHoweverTheLogIsCut) {
  const std::string log = kListing + trace_line(0) + trace_line(0) + kExit;
  for (const size_t piece : {1, 7, 1000}) {
    const Observations observed = account_of(log, piece);
    EXPECT_EQ(observed.totals.all.instructions, 4U);
    EXPECT_THAT(observed.losses, testing::IsEmpty());
  }
}

TEST(LogReader, ReadsAQemuWithNoDisassembler) {
  const std::string listing =
      "----------------\nIN: \n0x00001000:  \nOBJD-T: 90c3\n\nOP:\n ---- 1000 0\n ---- 1001 0\n";
  const Observations observed = account_of(listing + trace_line(0) + kExit);
  EXPECT_EQ(observed.totals.all.instructions, 2U);
  EXPECT_EQ(observed.totals.all.branches, 1U);
}

TEST(LogReader, LeavesOutABlockThatWasStoppedBeforeItRan) {
  const std::string stop = "Stopped execution of TB chain before 0x7f00 [0000000000001000] f\n";
  EXPECT_EQ(
      account_of(kListing + trace_line(0) + stop + trace_line(0) + kExit).totals.all.instructions,
      2U);
}

TEST(LogReader, FindsAnotherThreadsRecordAfterAnUnfinishedCall) {
  const Observations observed =
      account_of(kListing + trace_line(0) + "77 futex(0x1,0)" + trace_line(1) + " = 0\n" +
                 "77 open(\"Trace 2: 0x7f00 [\") = 3\n" + kExit);
  EXPECT_EQ(observed.totals.all.instructions, 4U);
  EXPECT_TRUE(observed.had_threads);
}

TEST(LogReader, KeepsTheCountOfAThreadWhoseNumberIsGivenToAnother) {
  const std::string clone = "77 clone(CLONE_VM,0)CPU Reset (CPU 1)\nEAX=00000000\n = 78\n";
  const Observations observed = account_of(kListing + trace_line(0) + clone + trace_line(1) +
                                           "77 exit(0)\n" + clone + trace_line(1) + kExit);
  EXPECT_EQ(observed.totals.all.instructions, 6U);
  EXPECT_THAT(observed.losses, testing::IsEmpty());
}

TEST(LogReader, FindsAnotherThreadsCallAfterAnUnfinishedCall) {
  const std::string start = kListing + trace_line(0) + trace_line(1);
  for (const std::string& waiting :
       {start + "77 futex(0x1,0)", start + "77 open(\"fifo\",O_RDONLY)"}) {
    EXPECT_THAT(account_of(waiting + "77 fork() = 78\n").losses,
                ElementsAre(HasSubstr("called fork")));
    EXPECT_THAT(account_of(waiting + "77 execve(\"/a\",{NULL})").losses,
                ElementsAre(HasSubstr("called exec")));
  }
  EXPECT_THAT(account_of(start + "77 open(\"f()77 fork()\") = 3\n" + kExit).losses,
              testing::IsEmpty());
}

TEST(LogReader, TakesNoThreadsExitForThePrograms) {
  const std::string start = kListing + trace_line(0) + "77 clone(CLONE_VM,0) = 78\n78 exit(0)\n";
  EXPECT_THAT(account_of(start).losses, ElementsAre(HasSubstr("ended before the program")));
  EXPECT_THAT(account_of(start + "77 exit(0)\n").losses, testing::IsEmpty());
  EXPECT_THAT(account_of(start + "77 execve(\"/a\",{NULL})79 getppid() = 1\n").losses,
              ElementsAre(HasSubstr("called exec")));
}

TEST(LogReader, TellsWhichOfTwoThreadsWasStoppedBeforeTheSameBlock) {
  const std::string after = "----------------\nOBJD-T: 90c3\n ---- 1004 0\n ---- 1005 0\n";
  const std::string stop = "Stopped execution of TB chain before 0x7f00 [0000000000001000] f\n";
  const std::string goes_on = "Trace 1: 0x8f00 [0/0000000000001004/0/0] f\n";
  LogReader reader(InstructionSet::X86_64, {}, "", "");
  reader.feed(kListing + trace_line(0) + trace_line(1) + stop + after + goes_on);
  EXPECT_EQ(reader.totals().all.instructions, 2U) << "thread 1 has run the block";
  reader.feed(trace_line(0));
  EXPECT_EQ(reader.totals().all.instructions, 2U) << "thread 0 has not";
  reader.feed(kExit);
  EXPECT_EQ(reader.finish({.exit_status = 0}).totals.all.instructions, 6U);
}

TEST(LogReader, SaysWhatItMissed) {
  const std::string start = kListing + trace_line(0);
  EXPECT_THAT(account_of(start).losses, ElementsAre(HasSubstr("ended before the program")));
  EXPECT_THAT(account_of(start + trace_line(0, "0x8000") + kExit).losses,
              ElementsAre(HasSubstr("had not listed")));
  EXPECT_THAT(
      account_of(start + "77 execve(\"/a\",{NULL}) = -1 errno=2 (No such file)\n" + kExit).losses,
      testing::IsEmpty());
}

}  // namespace
}  // namespace harness::qemu
