#include "tests/unit/isa/llvm_oracle.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>
#include <vector>

namespace harness::test {
namespace {

#if LLVM_VERSION_MAJOR >= 22
using TripleName = llvm::Triple;
#else
using TripleName = std::string;
#endif

/// A bit beside those of the general registers.
constexpr isa::RegisterSet kFlags = isa::RegisterSet{1} << 63U;

const llvm::Target& find_target(const TripleName& triple) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64Disassembler();
  LLVMInitializeARMTargetInfo();
  LLVMInitializeARMTargetMC();
  LLVMInitializeARMDisassembler();
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVDisassembler();
  std::string cause;
  const llvm::Target* const target = llvm::TargetRegistry::lookupTarget(triple, cause);
  if (target == nullptr) throw std::runtime_error(cause);
  return *target;
}

/// For each of LLVM's registers, the general registers that it overlaps.
std::vector<isa::RegisterSet> register_sets(const llvm::MCRegisterInfo& info, bool has_zero) {
  std::vector<isa::RegisterSet> sets(info.getNumRegs());
  for (const llvm::MCRegisterClass& group : info.regclasses()) {
    const llvm::StringRef group_name = info.getRegClassName(&group);
    if (group_name != "GPR" && group_name != "GPR64sp" && group_name != "GR64") continue;
    for (const llvm::MCPhysReg general : group) {
      const llvm::StringRef name = info.getName(general);
      const unsigned number =
          name == "PC" || name == "RIP" ? isa::kPc : info.getEncodingValue(general);
      for (unsigned reg = 1; reg < sets.size() && !(has_zero && number == 0); ++reg) {
        if (info.regsOverlap(reg, general)) sets[reg] |= isa::mask(number);
      }
    }
  }
  for (unsigned reg = 1; reg < sets.size(); ++reg) {
    const llvm::StringRef name = info.getName(reg);
    if (name == "EFLAGS" || name == "NZCV" || name == "CPSR" || name == "APSR_NZCV")
      sets[reg] = kFlags;
  }
  return sets;
}

}  // namespace

struct LlvmOracle::Parts {
  Parts(const std::string& name, const std::string& features)
      : triple(name),
        target(find_target(triple)),
        registers(target.createMCRegInfo(triple)),
        syntax(target.createMCAsmInfo(*registers, triple, options)),
        opcodes(target.createMCInstrInfo()),
        subtarget(target.createMCSubtargetInfo(triple, "", features)),
        analysis(target.createMCInstrAnalysis(opcodes.get())),
        context(llvm::Triple(triple), syntax.get(), registers.get(), subtarget.get()),
        disassembler(target.createMCDisassembler(*subtarget, context)),
        sets(register_sets(*registers, name.starts_with("riscv"))) {}

  TripleName triple;
  const llvm::Target& target;
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCInstrInfo> opcodes;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
  std::vector<isa::RegisterSet> sets;
};

LlvmOracle::LlvmOracle(const std::string& triple, const std::string& features)
    : parts_(std::make_unique<Parts>(triple, features)) {}

LlvmOracle::~LlvmOracle() = default;

std::optional<LlvmView> LlvmOracle::view(uint64_t address, std::span<const uint8_t> bytes) {
  Parts& own = *parts_;
  llvm::MCInst instruction;
  LlvmView view;
  do {  // LLVM gives some of x86's prefixes as instructions of their own.
    instruction.clear();
    uint64_t size = 0;
    const auto status = own.disassembler->getInstruction(
        instruction, size, {bytes.data() + view.length, bytes.size() - view.length}, address,
        llvm::nulls());
    if (status == llvm::MCDisassembler::Fail) return std::nullopt;
    view.is_predictable = status == llvm::MCDisassembler::Success;
    view.length += static_cast<size_t>(size);
    view.name = own.opcodes->getName(instruction.getOpcode());
  } while (view.name.ends_with("_PREFIX"));
  if (view.name == "t2IT" || view.name.starts_with("MVE_VP")) {
    own.disassembler.reset(own.target.createMCDisassembler(*own.subtarget, own.context));
  }

  const llvm::MCInstrDesc& form = own.opcodes->get(instruction.getOpcode());
  for (unsigned index = 0; index < instruction.getNumOperands(); ++index) {
    const llvm::MCOperand& operand = instruction.getOperand(index);
    if (!operand.isReg()) continue;
    const bool is_listed = form.isVariadic() && index + 1 >= form.getNumOperands();
    const bool is_written =
        index < form.getNumDefs() || (is_listed && form.variadicOpsAreDefs()) ||
        (index < form.getNumOperands() && form.operands()[index].isOptionalDef());
    (is_written ? view.writes : view.reads) |= own.sets[operand.getReg()];
  }
  for (const llvm::MCPhysReg reg : form.implicit_defs()) view.writes |= own.sets[reg];
  for (const llvm::MCPhysReg reg : form.implicit_uses()) view.reads |= own.sets[reg];

  view.calls = own.analysis->isCall(instruction);
  view.branches =
      view.calls || own.analysis->isBranch(instruction) || own.analysis->isReturn(instruction);
  view.writes_pc = (view.writes & isa::mask(isa::kPc)) != 0;
  uint64_t target = 0;
  if ((view.branches || view.writes_pc) &&
      own.analysis->evaluateBranch(instruction, address, view.length, target)) {
    view.target = target;
  }
  view.loads = form.mayLoad();
  view.stores = form.mayStore();
  view.is_opaque = form.hasUnmodeledSideEffects();
  view.reads_flags = (view.reads & kFlags) != 0;
  view.writes_flags = (view.writes & kFlags) != 0;
  view.reads &= ~kFlags;
  view.writes &= ~kFlags & ~isa::mask(isa::kPc);
  return view;
}

}  // namespace harness::test
