// Sequences of blocks, each with the call stack that it must leave.

#include "harness/trace/call_follower.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <ostream>
#include <string>
#include <vector>

namespace harness::trace {
namespace {

/// How a block ends. Direct branches lead to the block that runs next, outside any handler.
enum class End : uint8_t { Fall, Call, CallPointer, Jump, JumpPointer, Return, Sigreturn };

/// Function `a` lies at 0xa00 to 0xaff, and so on. `f` is a table of stubs. A block is 4 bytes
/// long.
struct Visit {
  uint64_t address;
  /// Once the block has been entered. A space stands for a call, `>` for a tail call, and `|` for a
  /// frame with no caller.
  std::string stack;
  End end = End::Fall;
  uint64_t pointer = 0;  ///< the stack pointer at its start, if the engine knows it
  bool starts_handler = false;
};

Visit handler(uint64_t address, const std::string& stack, End end) {
  return {address, stack, end, 0, true};
}

struct Sequence {
  std::string name;
  std::vector<Visit> visits;
  std::vector<CallDoubt> doubts;
  InstructionSet set = InstructionSet::X86_64;
};

void PrintTo(const Sequence& sequence, std::ostream* out) { *out << sequence.name; }

using enum End;
const std::vector<Sequence> kSequences = {
    {"CallAndReturn", {{0xa00, "a", Call}, {0xb00, "a b", Return}, {0xa04, "a"}}},
    {"Recursion",
     {{0xa00, "a", Call},
      {0xa00, "a a", Call},
      {0xa00, "a a a", Return},
      {0xa04, "a a", Return},
      {0xa04, "a"}}},
    {"TailCallsEndWithTheirCaller",
     {{0xa00, "a", Call},
      {0xb00, "a b", Jump},
      {0xc00, "a b>c", JumpPointer},
      {0xd00, "a b>c>d", Return},
      {0xa04, "a"}}},
    {"LoopOfTailCallsStaysShort",
     {{0xa00, "a", Jump},
      {0xb00, "a>b", Jump},
      {0xa00, "a>b>a", Jump},
      {0xb00, "a>b>a>b", Jump},
      {0xa00, "a>b>a>b>a", Jump},
      {0xb00, "a>b>a>b>b", Jump},
      {0xa00, "a>b>a>b>a"}}},
    {"FallIntoTheNextFunction", {{0xafc, "a"}, {0xb00, "a>b"}}},
    {"ColdPieceJumpsBack", {{0xa00, "a", Jump}, {0xb00, "a>b", Jump}, {0xa10, "a"}}},
    {"CallThatReadsItsOwnAddress", {{0xa00, "a", Call}, {0xa04, "a"}}},
    {"SwitchThatLandsOnAReturnAddress",
     {{0xa00, "a", Call}, {0xa00, "a a", Jump}, {0xa10, "a a", JumpPointer}, {0xa04, "a a"}}},
    {"ArmReturnsThroughAnyRegister",
     {{0xa00, "a", Call}, {0xa00, "a a", Jump}, {0xa10, "a a", JumpPointer}, {0xa04, "a"}},
     {},
     InstructionSet::Thumb},
    {"ThumbFarJump", {{0xa00, "a", Call}, {0xa80, "a"}}, {}, InstructionSet::Thumb},
    {"StubIsReplacedByItsTarget",
     {{0xa00, "a", Call}, {0xf10, "a f", JumpPointer}, {0xb00, "a b", Return}, {0xa04, "a"}}},
    {"LazyBinding",
     {{0xa00, "a", Call},
      {0xf10, "a f", JumpPointer},
      {0xf14, "a f", JumpPointer},
      {0xc00, "a c", Call},
      {0xd00, "a c d", Return},
      {0xc04, "a c", JumpPointer},
      {0xb00, "a b", Return},
      {0xa04, "a"}}},
    {"Retpoline",
     {{0xa00, "a", Call}, {0xb00, "a b", Return}, {0xc00, "a b>c", Return}, {0xa04, "a"}}},
    {"Longjmp",
     {{0xa00, "a", Call},
      {0xb00, "a b", Return},
      {0xa04, "a", Call},
      {0xc00, "a c", Call},
      {0xd00, "a c d", JumpPointer},
      {0xa04, "a"}}},
    {"ExceptionLandsInTheNewestActivation",
     {{0xa00, "a", Call}, {0xa00, "a a", Call}, {0xb00, "a a b", JumpPointer}, {0xa40, "a a"}}},
    {"StackPointerTellsActivationsApart",
     {{0xa00, "a", Call, 1000},
      {0xa00, "a a", Call, 900},
      {0xb00, "a a b", JumpPointer, 800},
      {0xa40, "a", Fall, 950}}},
    {"StackPointerWithTailCall",
     {{0xa00, "a", Call, 1000},
      {0xb00, "a b", Jump, 992},
      {0xc00, "a b>c", Return, 992},
      {0xa04, "a", Fall, 1000}}},
    {"StackPointerEndsACallThatNeverReturned",
     {{0xa00, "a", Call, 1000}, {0xa04, "a a", Call, 992}, {0xb00, "a b", Fall, 992}}},
    {"SignalBetweenACallAndItsTarget",
     {{0xa00, "a", Call},
      handler(0xc00, "a|c", Return),
      {0xd10, "a|d", Sigreturn},
      {0xb00, "a b", Return},
      {0xa04, "a"}}},
    {"NestedSignals",
     {{0xa00, "a"},
      handler(0xb00, "a|b", Fall),
      handler(0xc00, "a|b|c", Return),
      {0xd10, "a|b|d", Sigreturn},
      {0xb04, "a|b", Return},
      {0xd10, "a|d", Sigreturn},
      {0xa04, "a"}}},
    {"LongjmpOutOfAHandler",
     {{0xa00, "a", Call},
      {0xb00, "a b"},
      handler(0xc00, "a b|c", Call),
      {0xd00, "a b|c d", JumpPointer},
      {0xa40, "a"}}},
    {"HandlerCalledThroughAPointer",
     {{0xa00, "a", CallPointer}, handler(0xc00, "a|c", Return), {0xa04, "a"}},
     {CallDoubt::CalledHandler}},
    {"HandlerReachedByATailCall",
     {{0xa00, "a", Call},
      {0xb00, "a b", JumpPointer},
      handler(0xc00, "a b|c", Return),
      {0xa04, "a"}},
     {CallDoubt::CalledHandler}},
    {"NewTaskReturnsToUnseenCallers",
     {{0xa10, "a", Return}, {0xb10, "b", Return}, {0xc00, "c"}},
     {CallDoubt::UnknownReturn}},
    {"SchedulerIsResumedAfterTwoCoroutines",
     {{0xa00, "a", Call},
      {0xb00, "a b", Return},
      {0xc10, "a b|c", Call},
      {0xb00, "a b|c b", Return},
      {0xd10, "a b|d", Call},
      {0xb00, "a b|d b", Return},
      {0xa04, "a"}},
     {CallDoubt::SwitchedStack, CallDoubt::SwitchedStack}},
    {"JumpThatNoBranchExplains",
     {{0xa00, "a"}, {0xa40, "a"}, {0xb40, "a|b"}},
     {CallDoubt::SwitchedStack}},
};

struct Pointer {
  uint64_t pointer = UINT64_MAX;
};

class Observer : public CallFollower<Observer, Pointer> {
 public:
  void on_doubt(CallDoubt doubt) { doubts.push_back(doubt); }

  [[nodiscard]] std::string stack() const {
    std::string text;
    for (const Frame& frame : frames()) {
      if (!text.empty())
        text += frame.link == Link::Root ? '|' : frame.link == Link::Call ? ' ' : '>';
      text += static_cast<char>('a' + (frame.extent >> 8U) - 0xa);
    }
    return text;
  }

  std::vector<CallDoubt> doubts;
};

void describe(Block& block, const Visit& visit, InstructionSet set) {
  using Kind = decltype(block.exit.kind);
  block.set = set;
  block.address = block.last_address = visit.address;
  block.end = visit.address + 4;
  block.place.function = visit.address & ~uint64_t{0xff};
  block.place.is_entry = block.place.function == visit.address;
  block.place.has_sure_extent = true;
  block.place.is_stub = block.place.function == 0xf00;
  if (visit.end == Call || visit.end == CallPointer) block.exit.kind = Kind::Call;
  if (visit.end == Jump || visit.end == JumpPointer) block.exit.kind = Kind::Jump;
  if (visit.end == Return) block.exit.kind = Kind::Return;
}

class Calls : public testing::TestWithParam<Sequence> {};
INSTANTIATE_TEST_SUITE_P(Of, Calls, testing::ValuesIn(kSequences),
                         testing::PrintToStringParamName());

void expect_stacks(const Sequence& sequence, bool knows_kinds) {
  struct Origin {
    Block* block;
    End end;
  };
  Observer observer;
  std::deque<Block> blocks(1);
  const Origin nowhere{&blocks.front(), Fall};
  std::vector<Origin> origins = {nowhere};  // one more for each handler
  for (const Visit& visit : sequence.visits) {
    if (visit.starts_handler) {
      observer.enter_handler(*origins.back().block);
      origins.push_back(nowhere);
    }
    const auto [from, end] = origins.back();
    if (end == Call || end == Jump) from->exit.target = visit.address;
    Block& block = blocks.emplace_back();
    describe(block, visit, sequence.set);
    if (visit.pointer != 0 && from != nowhere.block) {
      observer.follow(*from, block, visit.pointer);
    } else if (knows_kinds) {
      observer.follow(*from, block, kind_of(*from, block));
    } else {
      observer.follow(*from, block);
    }
    ASSERT_EQ(observer.stack(), visit.stack) << "at block " << blocks.size() - 1;
    origins.back() = {&block, visit.end};
    if (visit.end != Sigreturn) continue;
    observer.leave_handler();
    origins.pop_back();
  }
  EXPECT_EQ(observer.doubts, sequence.doubts);
  EXPECT_EQ(observer.handlers(), 0U);
}

TEST_P(Calls, LeaveTheirStacks) { expect_stacks(GetParam(), false); }
TEST_P(Calls, LeaveTheSameWhereTheKindsOfEdgesAreKnown) { expect_stacks(GetParam(), true); }

}  // namespace
}  // namespace harness::trace
