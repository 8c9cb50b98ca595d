#include "harness/result/event_list.hpp"

#include <gmock/gmock.h>

#include "harness/base/error.hpp"

namespace harness {
namespace {

using testing::ElementsAre;

/// "name|base|modifiers|group" for each event.
std::vector<std::string> parsed(std::string_view list) {
  std::vector<Event> events;
  parse_event_list(list, events);
  std::vector<std::string> texts;
  texts.reserve(events.size());
  for (const Event& event : events) {
    texts.push_back(event.name + "|" + event.base + "|" + event.modifiers + "|" +
                    (event.group ? std::to_string(*event.group) : ""));
  }
  return texts;
}

TEST(EventList, Modifiers) {
  EXPECT_THAT(parsed("cycles, r1a8:uk"), ElementsAre("cycles|cycles||", "r1a8:uk|r1a8|uk|"));
}

TEST(EventList, UnitMasksAreNotModifiers) {
  EXPECT_THAT(parsed("skl::INST_RETIRED:ANY_P:u"),
              ElementsAre("skl::INST_RETIRED:ANY_P:u|skl::INST_RETIRED:ANY_P|u|"));
}

TEST(EventList, PmuTermsKeepTheirCommas) {
  EXPECT_THAT(
      parsed("cpu/event=1,inv/k,cpu/event=2,name=mine/"),
      ElementsAre("cpu/event=1,inv/k|cpu/event=1,inv/|k|", "mine|cpu/event=2,name=mine/||"));
}

TEST(EventList, GroupsShareTheirModifiers) {
  EXPECT_THAT(parsed("{a,b:k}:u,c,{d}"),
              ElementsAre("a:u|a|u|0", "b:ku|b|ku|0", "c|c||", "d|d||1"));
}

TEST(EventList, NamesStayUnique) {
  EXPECT_THAT(parsed("a,a,{a,b}"), ElementsAre("a|a||", "a#2|a||0", "b|b||0"));
}

TEST(EventList, RefusesBadSyntax) {
  for (const char* bad : {"", ",a", "a,", "{a", "a}", "{a,{b}}", "{}", "{a}:z", "x{a}", "{a}{b}",
                          "cpu/event=1", "cpu/a/z", ":u"}) {
    EXPECT_THROW(parsed(bad), Error) << bad;
  }
}

TEST(CounterNames, AreSplitIntoEventAndModifiers) {
  EXPECT_EQ(parse_event("cycles:u:p#2").base, "cycles");
  EXPECT_EQ(parse_event("cycles:u:p#2").modifiers, "up");
  EXPECT_EQ(parse_event("UOPS_RETIRED:ANY:k").base, "UOPS_RETIRED:ANY");
  EXPECT_EQ(parse_event("{").base, "{");
  EXPECT_TRUE(is_event("CPU-cycles:u", kCycles));
  EXPECT_FALSE(is_event("ref-cycles", kCycles));
}

}  // namespace
}  // namespace harness
