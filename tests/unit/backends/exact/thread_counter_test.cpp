// Sequences of blocks that real programs produce too rarely to test them that way.

#include "harness/trace/thread_counter.hpp"

#include <gmock/gmock.h>

#include "harness/trace/block_table.hpp"

namespace harness::trace {
namespace {

using Bytes = std::vector<uint8_t>;
const Bytes kNop = {0x90};
const Bytes kReturn = {0xc3};
const Bytes kJumpToItself = {0xeb, 0xfe};
const Bytes kCallRegister = {0xff, 0xd0};
const Bytes kJumpRegister = {0xff, 0xe0};
const Bytes kSystemCall = {0x0f, 0x05};

class Blocks : public testing::Test {
 protected:
  /// A function lies in each 0x100 bytes; the one at 0x200 is watched.
  const Block& block(uint64_t start, const std::vector<Bytes>& code) {
    std::vector<isa::RawInstruction> instructions;
    uint64_t address = start;
    for (const Bytes& bytes : code) {
      instructions.push_back({address, bytes});
      address += bytes.size();
    }
    Place place{.function = start & ~uint64_t{0xff}, .is_entry = start % 0x100 == 0};
    if (place.function == 0x200) place.watched = CloneKind::Whole;
    if (start == 0x200) place.watched_entry = start;
    return table.describe(instructions, place);
  }

  void run(uint64_t start, const std::vector<Bytes>& code) { counter.enter(block(start, code)); }

  BlockTable table{InstructionSet::X86_64, true};
  ThreadCounts tally{};
  ThreadCounter counter{tally};
};

TEST_F(Blocks, AreKeptOnceHoweverOftenTheyAreTranslated) {
  EXPECT_EQ(&block(0x100, {kNop, kReturn}), &block(0x100, {kNop, kReturn}));
  EXPECT_NE(&block(0x100, {kNop, kReturn}), &block(0x100, {kNop, kNop}));
  EXPECT_EQ(table.size(), 2U);
}

TEST_F(Blocks, AnInstructionThatLeadsToItselfIsNoRestart) {
  for (int turn = 0; turn < 3; ++turn) run(0x110, {kJumpToItself});
  for (int turn = 0; turn < 3; ++turn) run(0x120, {kReturn});
  EXPECT_EQ(tally.all.instructions.get(), 6U);
}

TEST_F(Blocks, ARestartedCallIsOneCall) {
  run(0x100, {kNop, kCallRegister});
  run(0x101, {kCallRegister});
  run(0x200, {kNop, kReturn});
  run(0x103, {kNop, kSystemCall});
  EXPECT_EQ(tally.all.instructions.get(), 6U);
  EXPECT_EQ(tally.all.branches.get(), 2U);
  EXPECT_EQ(tally.watched.instructions.get(), 2U);
}

TEST_F(Blocks, ASignalBetweenACallAndItsTargetLosesNoFrame) {
  table.add_handler(0x300, false);
  run(0x100, {kCallRegister});
  run(0x300, {kNop, kReturn});
  run(0x400, {kSystemCall});
  counter.leave_handler();
  run(0x200, {kNop, kReturn});
  run(0x102, {kNop, kSystemCall});
  EXPECT_EQ(tally.watched.instructions.get(), 2U);
  EXPECT_EQ(tally.lost_track.get(), 0U);
}

TEST_F(Blocks, AHandlerThatMightHaveBeenACalleeIsTakenOutAtSigreturn) {
  table.add_handler(0x300, false);
  run(0x200, {kNop, kCallRegister});
  run(0x300, {kNop, kReturn});
  run(0x400, {kSystemCall});
  counter.leave_handler();
  run(0x500, {kReturn});
  EXPECT_EQ(tally.watched.instructions.get(), 3U);
}

TEST_F(Blocks, AFaultHandlerRightAfterTheFaultingBlockIsNoticed) {
  table.add_handler(0x102, true);
  run(0x100, {kNop, kNop});
  run(0x102, {kNop, kReturn});
  EXPECT_EQ(tally.all.excess.get(), 2U);
}

TEST_F(Blocks, AMendedFaultDoesNotTakeTheBlocksExit) {
  table.add_handler(0x300, true);
  run(0x100, {kCallRegister});
  run(0x200, {kNop, kNop, kNop, kReturn});
  run(0x300, {kReturn});
  run(0x400, {kSystemCall});
  counter.leave_handler();
  run(0x201, {kNop, kNop, kReturn});
  run(0x102, {kNop, kSystemCall});
  EXPECT_EQ(tally.watched.instructions.get(), 4U + 3U);
  EXPECT_EQ(tally.watched.excess.get(), 4U);
  EXPECT_EQ(tally.lost_track.get(), 0U);
}

TEST_F(Blocks, ASwitchThatLandsOnAReturnAddressIsNoReturn) {
  run(0x100, {kCallRegister});
  run(0x200, {kJumpRegister});
  run(0x210, {kCallRegister});
  run(0x200, {kJumpRegister});
  run(0x212, {kNop, kReturn});
  run(0x212, {kNop, kReturn});
  run(0x102, {kNop, kSystemCall});
  EXPECT_EQ(tally.watched.instructions.get(), 7U);
  EXPECT_EQ(tally.calls.get(), 2U);
}

TEST_F(Blocks, CallsThatNeverReturnDoNotGrowTheStackForEver) {
  FunctionScope scope;
  const Block& call = block(0x100, {kCallRegister});
  for (size_t count = 0; count <= FunctionScope::kMaxFrames; ++count) scope.follow(call, call);
  EXPECT_LE(scope.frames().size(), FunctionScope::kMaxFrames);
}

TEST(ArmBlocks, BytesValidInBothSetsTakeTheModeOfWhatLedThere) {
  const Bytes narrow_nop = {0x00, 0xbf};
  const Bytes thumb_vadd = {0x30, 0xee, 0x00, 0x0a};  // a conditional branch, read as ARM
  BlockTable table(InstructionSet::Arm, false);
  table.describe(std::vector<isa::RawInstruction>{{0x1002, narrow_nop}}, {});
  EXPECT_EQ(table.describe(std::vector<isa::RawInstruction>{{0x1004, thumb_vadd}}, {}).branches, 0);
  const Bytes arm_nop = {0x00, 0x00, 0xa0, 0xe1};
  table.describe(std::vector<isa::RawInstruction>{{0x2000, arm_nop}}, {});
  EXPECT_EQ(table.describe(std::vector<isa::RawInstruction>{{0x2004, thumb_vadd}}, {}).branches, 1);
}

}  // namespace
}  // namespace harness::trace
