#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <mutex>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/isa/llvm/decoder.hpp"
#include "harness/isa/llvm/llvm_scheduler.hpp"
#include "harness/isa/llvm/opcode_class.hpp"
#include "harness/isa/transfer.hpp"

namespace harness {
namespace {

/// How LLVM's factories take a target's name.
#if LLVM_VERSION_MAJOR >= 22
using TripleName = llvm::Triple;
#else
using TripleName = std::string;
#endif

/// The features are all that a program may use, whichever core is to time it.
struct Dialect {
  const char* triple;
  const char* features;
};

Dialect dialect_of(InstructionSet set, const std::string& core) {
  constexpr const char* kArm =
      "+neon,+crypto,+crc,+fp-armv8,+fullfp16,+dotprod,+mp,+trustzone,+virtualization";
  switch (set) {
    case InstructionSet::X86_64:
      return {"x86_64", ""};
    case InstructionSet::Aarch64:
      return {"aarch64", "+all"};
    case InstructionSet::Arm:
      return {"armv8a", kArm};
    case InstructionSet::Thumb:
      if (!core.starts_with("cortex-m")) return {"thumbv8a", kArm};
      return {"thumbv8.1m.main", "+mve.fp,+fp-armv8d16,+lob,+8msecext"};
    case InstructionSet::Riscv64:
      break;
  }
  return {"riscv64", "+64bit,+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh"};
}

void register_targets() {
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
}

const llvm::Target& find_target(const TripleName& triple) {
  static std::once_flag registered;
  std::call_once(registered, register_targets);
  std::string cause;
  const llvm::Target* const target = llvm::TargetRegistry::lookupTarget(triple, cause);
  if (target == nullptr) throw Error(cause, "build harness with an LLVM that has this target");
  return *target;
}

class LlvmDecoder final : public Decoder {
 public:
  LlvmDecoder(InstructionSet set, const std::string& core)
      : set_(set),
        dialect_(dialect_of(set, core)),
        triple_(dialect_.triple),
        target_(find_target(triple_)),
        registers_(target_.createMCRegInfo(triple_)),
        syntax_(target_.createMCAsmInfo(*registers_, triple_, options_)),
        opcodes_(target_.createMCInstrInfo()),
        features_(target_.createMCSubtargetInfo(triple_, "", dialect_.features)),
        core_(target_.createMCSubtargetInfo(triple_, features_->isCPUStringValid(core) ? core : "",
                                            "")),
        has_core_(features_->isCPUStringValid(core)),
        analysis_(target_.createMCInstrAnalysis(opcodes_.get())),
        context_(llvm::Triple(triple_), syntax_.get(), registers_.get(), features_.get()),
        disassembler_(target_.createMCDisassembler(*features_, context_)),
        scheduler_(set, {*opcodes_, *registers_, *core_, *analysis_}),
        known_(opcodes_->getNumOpcodes()) {}

  std::optional<LlvmInstruction> decode(std::span<const uint8_t> bytes) override {
    // LLVM gives some of x86's prefixes as instructions of their own.
    prefixes_.clear();
    size_t length = 0;
    const Known* known = nullptr;
    do {
      if (known != nullptr) prefixes_.push_back(last_);
      const size_t size = read(bytes.subspan(length));
      if (size == 0) return std::nullopt;
      length += size;
      known = &known_opcode();
    } while (known->is_prefix && length < kLongest);

    length_ = length;
    governed_ = governed_ || known->governs;
    LlvmInstruction instruction{.name = opcodes_->getName(last_.getOpcode()),
                                .opcode = static_cast<uint16_t>(last_.getOpcode()),
                                .length = static_cast<uint8_t>(length),
                                .kind = known->opcode.kind};
    const isa::Transfer transfer = isa::transfer_of(set_, {.bytes = bytes.first(length)});
    if (isa::is_branch(transfer)) {
      instruction.kind = InstructionClass::Branch;
      instruction.conditional = transfer.conditional;
    } else if (is_idle(known->idle)) {
      instruction.kind = InstructionClass::Other;
    }
    return instruction;
  }

  void restart() override {
    if (governed_) disassembler_.reset(target_.createMCDisassembler(*features_, context_));
    governed_ = false;
  }

  std::string text(uint64_t address) override {
    if (!printer_) {
      printer_.reset(
          target_.createMCInstPrinter(llvm::Triple(triple_), 0, *syntax_, *opcodes_, *registers_));
      printer_->setPrintBranchImmAsAddress(true);
    }
    std::string text;
    llvm::raw_string_ostream stream(text);
    // x86's printer takes the address that branches are relative to.
    if (set_ == InstructionSet::X86_64) address += length_;
    for (const llvm::MCInst& prefix : prefixes_) {
      printer_->printInst(&prefix, address, "", *features_, stream);
    }
    printer_->printInst(&last_, address, "", *features_, stream);
    std::ranges::replace(stream.str(), '\t', ' ');
    return std::string(trim(text));
  }

  PipelineOperation operation() override {
    return scheduler_.operation(last_, known_opcode().opcode);
  }

  [[nodiscard]] std::optional<PipelineShape> pipeline() const override {
    return has_core_ ? scheduler_.pipeline() : std::nullopt;
  }

 private:
  static constexpr size_t kLongest = 15;

  struct Known {
    bool seen = false;
    bool is_prefix = false;
    bool governs = false;  ///< the instructions after it
    Idle idle = Idle::Never;
    OpcodeClass opcode;
  };

  /// Decodes into `last_`, and returns the size, or 0.
  size_t read(std::span<const uint8_t> bytes) {
    if (bytes.empty()) return 0;
    last_.clear();
    last_.setFlags(0);
    uint64_t size = 0;
    const auto status =
        disassembler_->getInstruction(last_, size, {bytes.data(), bytes.size()}, 0, llvm::nulls());
    return status == llvm::MCDisassembler::Fail ? 0 : static_cast<size_t>(size);
  }

  const Known& known_opcode() {
    Known& known = known_[last_.getOpcode()];
    if (known.seen) return known;
    std::string registers;
    for (const llvm::MCOperand& operand : last_) {
      if (operand.isReg()) registers.append(" ").append(registers_->getName(operand.getReg()));
    }
    const std::string_view name = opcodes_->getName(last_.getOpcode());
    const llvm::MCInstrDesc& form = opcodes_->get(last_.getOpcode());
    known = {.seen = true,
             .is_prefix = name.ends_with("_PREFIX"),
             .governs = name_matches(name, "t2IT MVE_VPT* MVE_VPST"),
             .idle = idle_form(set_, name),
             .opcode = classify(set_, {name, form.mayLoad(), form.mayStore()}, registers)};
    return known;
  }

  [[nodiscard]] bool is_idle(Idle form) const {
    switch (form) {
      case Idle::Never:
        return false;
      case Idle::Always:
        return true;
      case Idle::OntoItself:
        return last_.getOperand(0).getReg() == last_.getOperand(1).getReg();
      case Idle::SameSources:
        return last_.getOperand(1).getReg() == last_.getOperand(2).getReg();
      case Idle::ZeroImmediate:
        return last_.getOperand(1).getImm() == 0;
      case Idle::ZeroDestination:
        break;
    }
    return registers_->getEncodingValue(last_.getOperand(0).getReg()) == 0;
  }

  InstructionSet set_;
  Dialect dialect_;
  TripleName triple_;
  const llvm::Target& target_;
  llvm::MCTargetOptions options_;
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> syntax_;
  std::unique_ptr<llvm::MCInstrInfo> opcodes_;
  std::unique_ptr<llvm::MCSubtargetInfo> features_;
  std::unique_ptr<llvm::MCSubtargetInfo> core_;
  bool has_core_;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> disassembler_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
  LlvmScheduler scheduler_;
  std::vector<Known> known_;  ///< by opcode

  std::vector<llvm::MCInst> prefixes_;
  llvm::MCInst last_;
  size_t length_ = 0;
  bool governed_ = false;
};

}  // namespace

std::optional<std::string> decoder_version() {
  return "LLVM " + std::to_string(LLVM_VERSION_MAJOR);
}

std::unique_ptr<Decoder> make_decoder(InstructionSet set, const std::string& core) {
  return std::make_unique<LlvmDecoder>(set, core);
}

std::string host_core() { return llvm::sys::getHostCPUName().str(); }

}  // namespace harness
