#include "harness/isa/llvm/llvm_scheduler.hpp"

#include <llvm/ADT/APInt.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>

#include <algorithm>

namespace harness {
namespace {

unsigned busy_cycles(const llvm::MCWriteProcResEntry& entry) {
  return entry.ReleaseAtCycle - entry.AcquireAtCycle;
}

uint8_t to_byte(int value) { return static_cast<uint8_t>(std::clamp(value, 0, 255)); }

/// The lowest of LLVM's units in any register that holds this one.
unsigned lowest_unit_around(unsigned reg, const llvm::MCRegisterInfo& registers) {
  unsigned lowest = kRegisterParts - 2;
  for (const unsigned outer : registers.superregs_inclusive(reg)) {
    lowest = std::min(lowest, static_cast<unsigned>(*registers.regunits(outer).begin()));
  }
  return lowest;
}

/// Null for an operand of a register list, beyond its first.
const llvm::MCOperandInfo* operand_info(const llvm::MCInstrDesc& form, unsigned index) {
  return index < form.getNumOperands() ? form.operands().begin() + index : nullptr;
}

/// The index of the first operand of a register list; past the last operand if there is no list.
unsigned list_start(const llvm::MCInst& instruction, const PipelineOperation& operation) {
  return instruction.getNumOperands() - operation.listed;
}

}  // namespace

LlvmScheduler::LlvmScheduler(InstructionSet set, const Tables& tables)
    : set_(set),
      tables_(tables),
      registers_(tables.registers.getNumRegs()),
      uses_(tables.core.getSchedModel().NumSchedClasses) {
  const bool is_riscv = set == InstructionSet::Riscv64;
  for (unsigned number = 1; number < registers_.size(); ++number) {
    const std::string_view name = tables.registers.getName(number);
    Register& entry = registers_[number];
    entry.is_pc = name == "RIP" || name == "PC";
    entry.is_sp = name_matches(name, "SP ESP RSP SSP");
    if (entry.is_pc || name_matches(name, is_riscv ? "X0" : "XZR WZR ZR")) continue;
    // x86's AL, AH, EAX and RAX are one part, since the core merges them.
    if (set == InstructionSet::X86_64) {
      entry.parts.add(static_cast<uint16_t>(lowest_unit_around(number, tables.registers) + 1));
      continue;
    }
    for (const llvm::MCRegUnit unit : tables.registers.regunits(number)) {
      const unsigned part = static_cast<unsigned>(unit) + 1;
      if (part < kRegisterParts) entry.parts.add(static_cast<uint16_t>(part));
    }
  }
}

std::optional<PipelineShape> LlvmScheduler::pipeline() const {
  const llvm::MCSchedModel& model = tables_.core.getSchedModel();
  if (!model.hasInstrSchedModel()) return std::nullopt;
  return PipelineShape{.width = model.IssueWidth,
                       .window = model.isOutOfOrder() ? model.MicroOpBufferSize : 0,
                       .unit_kinds = model.getNumProcResourceKinds()};
}

PipelineOperation LlvmScheduler::operation(const llvm::MCInst& instruction,
                                           const OpcodeClass& opcode) {
  const llvm::MCInstrDesc& form = tables_.opcodes.get(instruction.getOpcode());
  const llvm::MCSchedModel& model = tables_.core.getSchedModel();
  PipelineOperation operation{.loads = opcode.loads, .stores = opcode.stores};
  if (form.isVariadic() && (opcode.loads || opcode.stores)) {
    operation.listed =
        static_cast<uint8_t>(instruction.getNumOperands() + 1 - form.getNumOperands());
  }
  if (opcode.loads) operation.latency = static_cast<uint8_t>(model.LoadLatency);
  const Timing* const timing = time(instruction, operation);

  llvm::APInt operands;
  const unsigned core = model.getProcessorID();
  if (tables_.analysis.isOptimizableRegisterMove(instruction, core)) operation.latency = 0;
  if (!tables_.analysis.isDependencyBreaking(instruction, operands, core)) {
    add_reads(instruction, timing, operation);
  }
  add_writes(instruction, timing, operation);
  return operation;
}

const LlvmScheduler::Timing* LlvmScheduler::time(const llvm::MCInst& instruction,
                                                 PipelineOperation& operation) {
  const llvm::MCSubtargetInfo& core = tables_.core;
  const llvm::MCSchedModel& model = core.getSchedModel();
  if (!model.hasInstrSchedModel()) return nullptr;
  unsigned number = tables_.opcodes.get(instruction.getOpcode()).getSchedClass();
  while (number != 0 && model.getSchedClassDesc(number)->isVariant()) {
    number = core.resolveVariantSchedClass(number, &instruction, &tables_.opcodes,
                                           model.getProcessorID());
  }
  const Timing* const timing = model.getSchedClassDesc(number);
  if (number == 0 || !timing->isValid()) return nullptr;

  std::vector<UnitUse>& uses = uses_[number];
  if (uses.empty()) {
    for (const llvm::MCWriteProcResEntry& entry :
         std::span(core.getWriteProcResBegin(timing), core.getWriteProcResEnd(timing))) {
      if (busy_cycles(entry) == 0) continue;
      uses.push_back({entry.ProcResourceIdx,
                      static_cast<uint16_t>(model.getProcResource(entry.ProcResourceIdx)->NumUnits),
                      static_cast<uint16_t>(busy_cycles(entry))});
    }
  }
  operation.uses = uses;
  operation.timed = true;
  operation.starts_group = timing->BeginGroup;
  operation.ends_group = timing->EndGroup;
  operation.micro_ops = to_byte(timing->NumMicroOps);
  operation.latency = to_byte(llvm::MCSchedModel::computeInstrLatency(core, *timing));
  return timing;
}

void LlvmScheduler::add_reads(const llvm::MCInst& instruction, const Timing* timing,
                              PipelineOperation& operation) {
  const llvm::MCInstrDesc& form = tables_.opcodes.get(instruction.getOpcode());
  const bool accesses = operation.loads || operation.stores;
  const unsigned list = list_start(instruction, operation);
  unsigned use = 0;
  bool displaced = false;
  for (unsigned index = form.getNumDefs(); index < instruction.getNumOperands(); ++index, ++use) {
    const llvm::MCOperand& operand = instruction.getOperand(index);
    const llvm::MCOperandInfo* const info = operand_info(form, index);
    if (index >= list && operation.loads) break;
    if (info != nullptr && info->isOptionalDef()) continue;
    // Only x86 marks the operands of an address. The others have them after the data of a store.
    const bool for_address =
        accesses && index < list && info != nullptr &&
        (set_ == InstructionSet::X86_64
             ? info->OperandType == llvm::MCOI::OPERAND_MEMORY
             : !info->isPredicate() && (use > 0 || operation.loads || operation.listed > 0));
    if (operand.isReg()) {
      add_read(operand.getReg(), use, for_address, timing, operation);
    } else if (operand.isImm() && for_address && (!displaced || set_ == InstructionSet::X86_64)) {
      operation.displacement = static_cast<int32_t>(operand.getImm());  // on x86, after the scale
      displaced = true;
    }
  }
  for (const unsigned reg : form.implicit_uses()) {
    add_read(reg, use++, accesses && registers_[reg].is_sp, timing, operation);
  }
}

void LlvmScheduler::add_read(unsigned reg, unsigned use, bool for_address, const Timing* timing,
                             PipelineOperation& operation) {
  if (for_address && registers_[reg].is_pc) operation.from_pc = true;
  RegisterRead read{.for_address = for_address};
  if (timing != nullptr) {
    for (const llvm::MCReadAdvanceEntry& entry : tables_.core.getReadAdvanceEntries(*timing)) {
      if (entry.UseIdx != use) continue;
      read.advance = static_cast<int8_t>(entry.Cycles);
      read.bypasses |= entry.WriteResourceID == 0 ? ~0U : 1U << bypass_of(entry.WriteResourceID);
    }
  }
  for (const uint16_t part : registers_[reg].parts) {
    read.part = part;
    operation.reads.add(read);
  }
}

void LlvmScheduler::add_writes(const llvm::MCInst& instruction, const Timing* timing,
                               PipelineOperation& operation) {
  const llvm::MCInstrDesc& form = tables_.opcodes.get(instruction.getOpcode());
  unsigned count = 0;
  const auto add = [&](unsigned reg) {
    RegisterWrite write{.latency = operation.latency};
    if (timing != nullptr && timing->NumWriteLatencyEntries > 0) {
      const unsigned last = timing->NumWriteLatencyEntries - 1U;
      const auto* const entry = tables_.core.getWriteLatencyEntry(timing, std::min(count, last));
      write.latency = std::min(to_byte(entry->Cycles), operation.latency);
      write.bypass = bypass_of(entry->WriteResourceID);
    }
    ++count;
    for (const uint16_t part : registers_[reg].parts) {
      write.part = part;
      operation.writes.add(write);
    }
  };
  // Thumb's narrow instructions name the flags second, and LLVM's timings leave them out.
  unsigned flags = 0;
  for (unsigned index = 0; index < instruction.getNumOperands(); ++index) {
    const llvm::MCOperand& operand = instruction.getOperand(index);
    const llvm::MCOperandInfo* const info = operand_info(form, index);
    if (!operand.isReg()) continue;
    if (info != nullptr && info->isOptionalDef()) {
      flags = operand.getReg();
    } else if (index < form.getNumDefs() ||
               (operation.loads && index >= list_start(instruction, operation))) {
      add(operand.getReg());
    }
  }
  // A push, pop or call moves the stack pointer without waiting for its data.
  for (const unsigned reg : form.implicit_defs()) {
    if (!registers_[reg].is_sp) add(reg);
  }
  add(flags);
}

uint8_t LlvmScheduler::bypass_of(unsigned write_id) {
  constexpr ptrdiff_t kLast = 31;  // shared by any beyond it
  const ptrdiff_t index = std::ranges::find(bypasses_, write_id) - bypasses_.begin();
  if (index == std::ssize(bypasses_)) bypasses_.push_back(write_id);
  return static_cast<uint8_t>(std::min(index, kLast));
}

}  // namespace harness
