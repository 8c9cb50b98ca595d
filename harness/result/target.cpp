#include "harness/result/target.hpp"

#include <elf.h>

namespace harness {
namespace {

constexpr size_t kLinuxTargets = 4;
constexpr uint64_t kKiB = 1024;
constexpr uint64_t kMiB = 1024 * kKiB;

/// A bare-metal target is named as QEMU names its core.
Target board(const Core& core, const char* description, unsigned bits, const char* machine,
             uint64_t ram) {
  const bool is_wide = bits == 64;
  return {.name = core.name,
          .description = std::string(description) + ", bare metal",
          .elf_machine = is_wide ? uint16_t{EM_AARCH64} : uint16_t{EM_ARM},
          .bits = bits,
          .triplet = is_wide ? "aarch64-linux-gnu" : "arm-none-eabi",
          .emulator = is_wide ? "qemu-system-aarch64" : "qemu-system-arm",
          .emulated_cpu = core.name,
          .machine = machine,
          .ram = ram,
          .core = core};
}

Target with(const Core& core, Target target) {
  target.core = core;
  return target;
}

CacheGeometry kib(uint64_t size, uint32_t ways, uint32_t line) { return {size * kKiB, ways, line}; }

// The ARM CPU models are common cores rather than QEMU's "max", with which glibc would pick SVE and
// memory-copy routines that few boards run. Where a core's caches can be configured, these are the
// sizes of the chip that is named.
std::vector<Target> make_targets() {
  const Core zen3{"znver3", {kib(32, 8, 64), kib(32, 8, 64), kib(32 * 1024, 16, 64)}, 16384};
  const Core n1{"neoverse-n1", {kib(64, 4, 64), kib(64, 4, 64), kib(1024, 8, 64)}, 16384};
  const Core a15{"cortex-a15", {kib(32, 2, 64), kib(32, 2, 64), kib(1024, 16, 64)}, 8192};
  const Core fu740{"sifive-u74", {kib(32, 4, 64), kib(32, 8, 64), kib(2048, 16, 64)}, 4096};
  const Core zynq_7000{"cortex-a9", {kib(32, 4, 32), kib(32, 4, 32), kib(512, 8, 32)}, 4096};
  const Core zynq_ultrascale{
      "cortex-a53", {kib(32, 2, 64), kib(32, 4, 64), kib(1024, 16, 64)}, 4096};
  const Core stm32h743{"cortex-m7", {kib(16, 2, 32), kib(16, 4, 32), {}}, 64};
  const Core m55{"cortex-m55", {kib(32, 2, 32), kib(32, 4, 32), {}}, 0};
  return {
      with(zen3, {"x86_64", "64-bit PC, Linux", EM_X86_64, 64, "x86_64-linux-gnu", "amd64",
                  "qemu-x86_64", "max"}),
      with(n1, {"aarch64", "64-bit ARM, Linux", EM_AARCH64, 64, "aarch64-linux-gnu", "arm64",
                "qemu-aarch64", "neoverse-n1"}),
      with(a15, {"armv7", "32-bit ARM and Thumb, Linux", EM_ARM, 32, "arm-linux-gnueabihf", "armhf",
                 "qemu-arm", "cortex-a15"}),
      with(fu740, {"riscv64", "64-bit RISC-V, Linux", EM_RISCV, 64, "riscv64-linux-gnu", "riscv64",
                   "qemu-riscv64", "rv64"}),
      board(zynq_7000, "ARMv7-A in a Zynq-7000", 32, "xilinx-zynq-a9", 1024 * kMiB),
      board(a15, "ARMv7-A", 32, "virt", 256 * kMiB),
      board(zynq_ultrascale, "ARMv8-A", 64, "virt", 256 * kMiB),
      board({"cortex-m0"}, "ARMv6-M", 32, "microbit", kMiB),
      board({"cortex-m4"}, "ARMv7E-M", 32, "mps2-an386", 0),
      board(stm32h743, "ARMv7E-M with caches", 32, "mps2-an500", 0),
      board(m55, "Armv8.1-M", 32, "mps3-an547", 0),
  };
}

#if defined(__x86_64__)
constexpr uint16_t kHostMachine = EM_X86_64;
#elif defined(__aarch64__)
constexpr uint16_t kHostMachine = EM_AARCH64;
#elif defined(__arm__)
constexpr uint16_t kHostMachine = EM_ARM;
#elif defined(__riscv)
constexpr uint16_t kHostMachine = EM_RISCV;
#else
constexpr uint16_t kHostMachine = EM_NONE;
#endif

}  // namespace

bool may_have_vector_length(const Target& target) {
  return target.elf_machine == EM_AARCH64 || target.elf_machine == EM_RISCV;
}

void set_machine(Target& target, std::string machine) {
  const std::string before = machine_name(target);
  target.machine = std::move(machine);
  if (machine_name(target) != before) target.ram = 0;
}

std::span<const Target> built_in_targets() {
  // Never freed: the plugin's threads may use it while the process exits.
  static const auto& targets = *new std::vector<Target>(make_targets());
  return targets;
}

std::span<const Target> linux_targets() { return built_in_targets().first(kLinuxTargets); }

const Target* target_of_elf(uint16_t machine, unsigned bits) {
  for (const Target& target : linux_targets()) {
    if (target.elf_machine == machine && target.bits == bits) return &target;
  }
  return nullptr;
}

const Target* host_target() { return target_of_elf(kHostMachine, sizeof(void*) * 8); }

}  // namespace harness
