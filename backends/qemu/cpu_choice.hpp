#pragma once

#include <string>

#include "backends/qemu/emulator.hpp"

namespace harness::qemu {

/// The CPU that a program sees.
struct EmulatedCpu {
  std::string model;         ///< for -cpu, with any properties
  unsigned vector_bits = 0;  ///< of SVE or RISC-V's V; 0 if it has neither
};

/// `model` is the user's choice, and empty for the target's. `vector_bits` is the length that is
/// asked for, or 0. Vectors have 128 bits unless that or the model says otherwise. Throws Error if
/// the emulator has no such CPU.
EmulatedCpu choose_cpu(const Emulator& emulator, const Target& target, const std::string& model,
                       unsigned vector_bits);

/// What a result says of its engine. `method` is how the counts were taken.
Facts describe_emulator(const Emulator& emulator, const EmulatedCpu& cpu,
                        const std::string& method);

/// What to try for a Linux program that has met an illegal instruction.
std::string newer_cpu_advice(const Emulator& emulator, const Target& target,
                             const EmulatedCpu& cpu);

}  // namespace harness::qemu
