#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/isa/llvm/opcode_class.hpp"
#include "harness/isa/llvm/operation.hpp"

namespace llvm {
class MCInst;
class MCInstrAnalysis;
class MCInstrInfo;
class MCRegisterInfo;
class MCSubtargetInfo;
struct MCSchedClassDesc;
}  // namespace llvm

namespace harness {

/// Reads operations from LLVM's description of an instruction set and its model of one core.
class LlvmScheduler {
 public:
  /// All must outlast the scheduler.
  struct Tables {
    const llvm::MCInstrInfo& opcodes;
    const llvm::MCRegisterInfo& registers;
    const llvm::MCSubtargetInfo& core;
    const llvm::MCInstrAnalysis& analysis;
  };

  LlvmScheduler(InstructionSet set, const Tables& tables);

  PipelineOperation operation(const llvm::MCInst& instruction, const OpcodeClass& opcode);
  [[nodiscard]] std::optional<PipelineShape> pipeline() const;

 private:
  struct Register {
    SmallList<uint16_t, 4> parts;  ///< none for a constant, or for the program counter
    bool is_pc = false;
    bool is_sp = false;
  };
  using Timing = llvm::MCSchedClassDesc;

  const Timing* time(const llvm::MCInst& instruction, PipelineOperation& operation);
  void add_reads(const llvm::MCInst& instruction, const Timing* timing,
                 PipelineOperation& operation);
  void add_read(unsigned reg, unsigned use, bool for_address, const Timing* timing,
                PipelineOperation& operation);
  void add_writes(const llvm::MCInst& instruction, const Timing* timing,
                  PipelineOperation& operation);
  uint8_t bypass_of(unsigned write_id);

  InstructionSet set_;
  Tables tables_;
  std::vector<Register> registers_;
  std::vector<std::vector<UnitUse>> uses_;  ///< by scheduling class, filled when first met
  std::vector<unsigned> bypasses_ = {0};    ///< LLVM's number for each
};

}  // namespace harness
