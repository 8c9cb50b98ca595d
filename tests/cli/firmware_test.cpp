// The marker ABI on bare metal: the plugin counts a Cortex-M4 image's regions in a whole machine.

#include "backends/qemu/engine.hpp"
#include "harness/base/process.hpp"
#include "tests/cli/stat.hpp"

namespace harness::test {
namespace {

const std::string kImage = program("firmware", "cortex-m4");

TEST(Firmware, RegionsAreCountedFromTheirMarkers) {
  const auto engine = qemu::make_plugin_engine(
      {.plugin = build_path("lib/harness/qemu-plugin.so"), .image = kImage});
  Launch launch{.path = find_program("qemu-system-arm").value(),
                .arguments = Arguments{"qemu-system-arm", "-M", "mps2-an386", "-display", "none",
                                       "-nodefaults", "-semihosting", "-kernel", kImage} +
                             engine->emulator_options()};
  Watch watch{.timeout = std::chrono::minutes(1)};
  engine->connect(launch, watch);
  Supervisor supervisor;
  Child child = supervisor.prepare(launch);
  const pid_t pid = child.pid();
  const Ending ending = supervisor.run(child, watch);
  ASSERT_EQ(ending.exit_status, 0);

  std::vector<std::string> counted;
  for (const trace::RegionTotals& region : engine->finish(pid, ending).regions) {
    counted.push_back(region.name + " " + std::to_string(region.calls) + " " +
                      std::to_string(region.total.instructions));
  }
  EXPECT_THAT(counted, testing::ElementsAre("outer 1 264", "inner 3 63"));
}

TEST(Firmware, NamesCostNoFlash) {
  const Scratch scratch;
  ASSERT_EQ(run({"arm-none-eabi-objcopy", "-O", "binary", kImage, scratch.path("flash")}).status,
            0);
  EXPECT_THAT(read_file(kImage).value(), testing::HasSubstr("outer"));
  EXPECT_THAT(read_file(scratch.path("flash")).value(), testing::Not(testing::HasSubstr("outer")));
}

}  // namespace
}  // namespace harness::test
