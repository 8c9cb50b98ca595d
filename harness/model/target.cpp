#include "harness/model/target.hpp"

#include <elf.h>

#include <array>
#include <string>
#include <vector>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

// The ARM models are common cores rather than QEMU's "max", with which glibc would pick SVE and
// memory-copy routines that few boards run.
constexpr std::array<Target, 4> kTargets = {{
    {"x86_64", "64-bit PC, Linux", EM_X86_64, 64, "x86_64-linux-gnu", "amd64", "qemu-x86_64",
     "max"},
    {"aarch64", "64-bit ARM, Linux", EM_AARCH64, 64, "aarch64-linux-gnu", "arm64", "qemu-aarch64",
     "neoverse-n1"},
    {"armv7", "32-bit ARM and Thumb, Linux", EM_ARM, 32, "arm-linux-gnueabihf", "armhf", "qemu-arm",
     "cortex-a15"},
    {"riscv64", "64-bit RISC-V, Linux", EM_RISCV, 64, "riscv64-linux-gnu", "riscv64",
     "qemu-riscv64", "rv64"},
}};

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

std::span<const Target> all_targets() { return kTargets; }

const Target& target_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Target& target : kTargets) {
    if (target.name == name || target.debian_arch == name) return target;
    names.emplace_back(target.name);
  }
  throw Error("unknown target " + quote(name), "choose one of " + join(names, ", "));
}

const Target* target_of_elf(uint16_t machine, unsigned bits) {
  for (const Target& target : kTargets) {
    if (target.elf_machine == machine && target.bits == bits) return &target;
  }
  return nullptr;
}

const Target* host_target() { return target_of_elf(kHostMachine, sizeof(void*) * 8); }

}  // namespace harness
