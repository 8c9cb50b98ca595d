#include "backends/qemu/cpu_choice.hpp"

#include <elf.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <array>
#include <csignal>
#include <span>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/process.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_header.hpp"

namespace harness::qemu {
namespace {

// Two programs that exit with 64 plus the length of a vector in units of 128 bits.
constexpr int kNoVectorsStatus = 64;
constexpr auto kAskForSveLength = std::to_array<uint32_t>({
    0xd2800660,  // mov  x0, #PR_SVE_GET_VL
    0xd28014e8,  // mov  x8, #SYS_prctl
    0xd4000001,  // svc  #0
    0x8aa0fc00,  // bic  x0, x0, x0, asr #63    an error becomes 0
    0xd3443c00,  // ubfx x0, x0, #4, #12
    0x91010000,  // add  x0, x0, #64
    0xd2800ba8,  // mov  x8, #SYS_exit
    0xd4000001,  // svc  #0
});
// Without V it dies of SIGILL, so it first turns core files off.
constexpr auto kAskForRiscvLength = std::to_array<uint32_t>({
    0xff010593,  // addi a1, sp, -16
    0x0005b023,  // sd   zero, 0(a1)
    0x0005b423,  // sd   zero, 8(a1)
    0x00400513,  // li   a0, RLIMIT_CORE
    0x0a400893,  // li   a7, SYS_setrlimit
    0x00000073,  // ecall
    0xc2202573,  // csrr a0, vlenb
    0x00455513,  // srli a0, a0, 4
    0x04050513,  // addi a0, a0, 64
    0x05d00893,  // li   a7, SYS_exit
    0x00000073,  // ecall
});

std::string smallest_program(uint16_t machine, std::span<const uint32_t> code) {
  constexpr uint64_t kBase = 0x400000;
  struct Head {
    Elf64_Ehdr file;
    Elf64_Phdr segment;
  };
  const uint64_t size = sizeof(Head) + code.size_bytes();
  const Head head = {elf_header(ET_EXEC, machine, 1, kBase + sizeof(Head)),
                     {PT_LOAD, PF_R | PF_X, 0, kBase, kBase, size, size, 4096}};
  return std::string(reinterpret_cast<const char*>(&head), sizeof head)
      .append(reinterpret_cast<const char*>(code.data()), code.size_bytes());
}

/// What a model and its properties come to differs between versions of QEMU, so a program asks.
unsigned measure_vector_bits(const Emulator& emulator, const Target& target,
                             const std::string& model) {
  const std::string program = target.elf_machine == EM_AARCH64
                                  ? smallest_program(EM_AARCH64, kAskForSveLength)
                                  : smallest_program(EM_RISCV, kAskForRiscvLength);
  const Descriptor file(::memfd_create("vector-length", 0));
  if (!file || !write_all(file.get(), program)) throw_system_error("make a file in memory");
  const Captured answer =
      capture({emulator.path, "-cpu", model, "/proc/self/fd/" + std::to_string(file.get())})
          .value_or(Captured{});
  if (signal_in_status(answer.status) == SIGILL) return 0;
  if (answer.status >= kNoVectorsStatus && signal_in_status(answer.status) == 0) {
    return static_cast<unsigned>(answer.status - kNoVectorsStatus) * kUsualVectorBits;
  }
  throw Error(
      fmt::format("{} {} refuses the CPU {} ({})", file_name(emulator.path), emulator.version,
                  quote(model), printable(split(trim(answer.output), '\n').front())),
      "give another --cpu, or ask for shorter vectors");
}

/// From the version that has the N2 on, `max` also has instructions that copy memory. Hardly any
/// chip does, and the C library would use them, so a real core is better where there is one.
std::string core_with_sve(const Emulator& emulator, unsigned bits) {
  if (bits > 512 || !has_cpu_model(emulator, "neoverse-n2")) return "max";
  return bits == 128 ? "neoverse-n2" : bits == 256 ? "neoverse-v1" : "a64fx";
}

/// `max` has every length, and QEMU would take 512 bits, or on a whole machine up to 2,048.
bool leaves_sve_length_open(const std::string& model) {
  return split(model, ',').front() == "max" && !contains(model, ",sve");
}

std::string with_sve_length(const std::string& model, unsigned bits) {
  if (!leaves_sve_length_open(model)) return model;
  return fmt::format("{},sve-default-vector-length={}", model,
                     std::max(bits, kUsualVectorBits) / 8);
}

/// Firmware sets its own length, up to the longest that the CPU has.
EmulatedCpu firmware_cpu(const std::string& model, unsigned bits) {
  if (leaves_sve_length_open(model)) {
    bits = std::max(bits, kUsualVectorBits);
    return {fmt::format("{},sve{}=on", model, bits), bits};
  }
  if (bits == 0) return {model};
  throw Error("--vector-bits cannot change the CPU " + quote(model), "drop it, or give --cpu max");
}

/// QEMU's own default is 128 bits.
std::string with_riscv_length(const std::string& model, unsigned bits) {
  if (bits == 0 || contains(model, ",vlen=")) return model;
  return fmt::format("{},v=true,vlen={},vext_spec=v1.0", model, bits);
}

}  // namespace

EmulatedCpu choose_cpu(const Emulator& emulator, const Target& target, const std::string& model,
                       unsigned vector_bits) {
  EmulatedCpu cpu{model.empty() ? target.emulated_cpu : model};
  // The usual models are in every QEMU from 7.1 on, and asking for the list takes time.
  if (!model.empty() || emulator.version.starts_with("6.") || emulator.version.starts_with("7.0")) {
    check_choice(emulator, "-cpu", "CPU model", cpu.model);
  }
  if (!may_have_vector_length(target)) {
    if (vector_bits == 0) return cpu;
    throw Error("--vector-bits is for SVE and RISC-V's V, which " + target.name + " does not have",
                "drop it");
  }
  if (is_bare_metal(target))
    return firmware_cpu(model.empty() && vector_bits != 0 ? "max" : cpu.model, vector_bits);
  if (model.empty() && vector_bits == 0) return cpu;

  if (target.elf_machine == EM_RISCV) {
    cpu.model = with_riscv_length(cpu.model, vector_bits);
  } else {
    if (model.empty() && vector_bits != 0) cpu.model = core_with_sve(emulator, vector_bits);
    cpu.model = with_sve_length(cpu.model, vector_bits);
  }
  cpu.vector_bits = measure_vector_bits(emulator, target, cpu.model);
  if (vector_bits == 0 || cpu.vector_bits == vector_bits) return cpu;
  throw Error(fmt::format("the CPU {} has {}, and this run needs {}-bit ones", quote(cpu.model),
                          cpu.vector_bits == 0 ? "no scalable vectors"
                                               : fmt::format("{}-bit vectors", cpu.vector_bits),
                          vector_bits),
              "drop --cpu, or name another");
}

Facts describe_emulator(const Emulator& emulator, const EmulatedCpu& cpu,
                        const std::string& method) {
  Facts facts = {{"name", file_name(emulator.path)},
                 {fact::kVersion, emulator.version},
                 {fact::kMethod, method}};
  if (method == "plugin") facts.emplace_back("plugin_api", int64_t{*emulator.plugin_api});
  facts.emplace_back(fact::kCpu, cpu.model);
  if (cpu.vector_bits != 0) facts.emplace_back(fact::kVectorBits, int64_t{cpu.vector_bits});
  return facts;
}

std::string newer_cpu_advice(const Emulator& emulator, const Target& target,
                             const EmulatedCpu& cpu) {
  std::vector<std::string> options;
  if (may_have_vector_length(target) && cpu.model == target.emulated_cpu) {
    options.push_back(fmt::format("--vector-bits {} for {}", kUsualVectorBits,
                                  target.elf_machine == EM_RISCV ? "V" : "SVE"));
  }
  if (split(cpu.model, ',').front() != "max" && has_cpu_model(emulator, "max")) {
    options.emplace_back("--cpu max");
  }
  return "if the program needs a newer CPU than " + quote(cpu.model) + ", " +
         (options.empty() ? "this QEMU may not have one" : "try " + join(options, ", or "));
}

}  // namespace harness::qemu
