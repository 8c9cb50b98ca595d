#include "backends/exact/shared/shared_counters.hpp"

#include <gmock/gmock.h>

#include "backends/qemu/common/emulation.hpp"
#include "backends/qemu/emulator.hpp"

namespace harness::qemu {
namespace {

TEST(SharedCounters, ASlotIsReusedAndKeepsItsCounts) {
  Descriptor file;
  const exact::CountersMapping ledger = exact::create_shared_counters("", file);
  exact::SharedCounters::Slot* const first = claim_slot(*ledger, 10);
  first->counts.all.instructions.add(5);
  release_slot(*first, 11);
  EXPECT_NE(claim_slot(*ledger, 11), first) << "only its owner may release it";
  release_slot(*first, 10);
  EXPECT_EQ(claim_slot(*ledger, 12), first);

  const exact::CountersMapping again =
      exact::map_shared_counters(reopen_shared_counters(*ledger).get());
  EXPECT_EQ(used_slots(*again).size(), 2U);
  EXPECT_EQ(used_slots(*again)[0].counts.all.instructions.get(), 5U);
}

TEST(SharedCounters, AFullListDropsWhatDoesNotFit) {
  Descriptor file;
  const exact::CountersMapping ledger = exact::create_shared_counters("", file);
  for (const std::string& text :
       {std::string("a"), std::string(100000, 'x'), std::string("b"), std::string("a")}) {
    ledger->modules.add(text);
  }
  EXPECT_THAT(ledger->modules.entries(), testing::ElementsAre("a", "b"));
}

TEST(Settings, ReachThePluginUnchanged) {
  const Settings read = parse_settings(serialize({"/a,b.so",
                                                  "f(int, char)",
                                                  "",
                                                  "",
                                                  false,
                                                  true,
                                                  true,
                                                  {4, 8},
                                                  {{"armv7", "/q", "max", ""}}}));
  EXPECT_EQ(read.function, "f(int, char)");
  EXPECT_FALSE(read.count_rep_iterations);
  EXPECT_TRUE(read.reverses_environment);
  EXPECT_EQ(read.stops, (std::vector<uint64_t>{4, 8}));
  ASSERT_EQ(read.emulations.size(), 1U);
  EXPECT_EQ(read.emulations[0].cpu, "max");
}

TEST(Emulator, VersionsCompareAsNumbers) {
  EXPECT_TRUE(reverses_environment("8.0.5"));
  EXPECT_FALSE(reverses_environment("8.1.0"));
  EXPECT_FALSE(reverses_environment("10.0.2"));
}

}  // namespace
}  // namespace harness::qemu
