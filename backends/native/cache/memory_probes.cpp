#include "backends/native/cache/memory_probes.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "backends/native/cache/assembler.hpp"
#include "harness/isa/stack_scanner.hpp"
#include "harness/trace/memory/memory_table.hpp"

namespace harness::native {
namespace {

bool is_call(const AppInstruction& instruction) {
  return instruction.kind == AppInstruction::Kind::Call ||
         instruction.kind == AppInstruction::Kind::IndirectCall;
}

/// Whether it names memory at a negative displacement from the register.
bool is_below(const AppInstruction& instruction, isa::Register base) {
  return instruction.has_memory_operand() && instruction.displacement() < 0 &&
         instruction.address_registers().base == base;
}

/// Finds the lowest and the highest point of each stretch in which the stack pointer moves by
/// constants, since one probe at each stands for the whole stretch.
class ProbeFinder {
 public:
  explicit ProbeFinder(bool is_exposed) : is_exposed_(is_exposed) {}

  std::vector<MemoryProbe> find(std::span<const AppInstruction> block) && {
    for (const AppInstruction& instruction : block) {
      step(instruction);
      ++index_;
    }
    end_stretch();
    if (touch_) probes_.push_back(*touch_);
    --index_;
    const AppInstruction::Kind exit = block.back().kind;
    if (exit == AppInstruction::Kind::Return) probes_.push_back(before(Probe::Return));
    if (is_call(block.back())) probes_.push_back(before(Probe::Call));
    std::ranges::stable_sort(probes_, {}, &MemoryProbe::position);
    return std::move(probes_);
  }

 private:
  using Probe = MemoryProbe::Kind;
  using Change = isa::StackEffect::Change;

  [[nodiscard]] MemoryProbe before(Probe kind, int64_t offset = 0) const {
    return {
        .kind = kind, .position = index_, .cause = index_, .offset = static_cast<int32_t>(offset)};
  }
  [[nodiscard]] MemoryProbe after(Probe kind) const {
    return {.kind = kind, .position = static_cast<uint8_t>(index_ + 1), .cause = index_};
  }

  void reach(int64_t depth, const MemoryProbe& probe) {
    if (depth >= lowest_) return;
    lowest_ = depth;
    deepest_ = probe;
  }

  void end_stretch() {
    if (rise_) probes_.push_back(*std::exchange(rise_, std::nullopt));
    if (deepest_) probes_.push_back(*std::exchange(deepest_, std::nullopt));
    pointer_ = lowest_ = highest_ = 0;
  }

  // Of the accesses at fixed distances from RBP, the lowest stands for all.
  void note_access(const AppInstruction& instruction, const isa::RawInstruction& raw,
                   isa::StackPosition pointer) {
    const std::optional<isa::StackOperand> known = scanner_.operand();
    if (known && known->is_exact && known->position.origin == pointer.origin) {
      const int64_t offset = known->position.offset - pointer.offset;
      if (offset < 0 && offset >= -int64_t{trace::kX86RedZone}) {
        reach(pointer_ + offset, before(Probe::Depth, offset));
      }
      return;
    }
    if (!is_exposed_ && !is_below(instruction, Rbp)) return;
    const isa::Memory memory = isa::decode(InstructionSet::X86_64, raw.address, raw.bytes).memory;
    if ((!memory.loads && !memory.stores) || memory.has_segment || memory.base >= isa::kPc ||
        memory.offset.shift != isa::Shift::Left || memory.is_offset_a_bound) {
      return;
    }
    MemoryProbe touch = before(Probe::Touch, memory.offset.immediate);
    touch.operand = {memory.base, memory.offset.reg, memory.offset.amount};
    if (is_exposed_) {
      probes_.push_back(touch);
    } else if (memory.offset.reg == isa::kNoRegister &&
               (!touch_ || touch.offset < touch_->offset)) {
      touch_ = touch;
    }
  }

  void step(const AppInstruction& instruction) {
    if (instruction.kind == AppInstruction::Kind::Return) return rise_.reset();
    if (is_call(instruction)) {
      constexpr int64_t kPush = -int64_t{sizeof(uint64_t)};
      return reach(pointer_ + kPush, before(Probe::Depth, kPush));
    }
    const isa::RawInstruction raw{
        instruction.address,
        {reinterpret_cast<const uint8_t*>(instruction.bytes.data()), instruction.bytes.size()}};
    const isa::StackPosition position = scanner_.position();
    const isa::StackEffect effect = scanner_.next(raw);
    if (effect.change == Change::None) return note_access(instruction, raw, position);
    if (effect.change == Change::Add && !effect.conditional) {
      pointer_ += effect.amount;
      reach(pointer_, after(Probe::Depth));
      if (pointer_ > highest_) rise_ = after(Probe::Rise);
      highest_ = std::max(highest_, pointer_);
      return;
    }
    end_stretch();
    if (effect.change == Change::Align || effect.change == Change::Grow) {
      deepest_ = after(Probe::Depth);
    } else {
      const bool is_from_frame =
          (isa::decode(InstructionSet::X86_64, raw.address, raw.bytes).reads & isa::mask(Rbp)) != 0;
      probes_.push_back(after(is_from_frame ? Probe::Restore : Probe::Switch));
    }
  }

  bool is_exposed_;
  isa::StackScanner::LiteralReader no_literals_;
  isa::StackScanner scanner_{InstructionSet::X86_64, no_literals_};
  std::vector<MemoryProbe> probes_;
  uint8_t index_ = 0;
  int64_t pointer_ = 0;  // this and the next two are from the start of the stretch
  int64_t lowest_ = 0;
  int64_t highest_ = 0;
  std::optional<MemoryProbe> deepest_;
  std::optional<MemoryProbe> rise_;
  std::optional<MemoryProbe> touch_;
};

}  // namespace

bool exposes_red_zone(std::string_view function) {
  bool has_frame = false;
  bool exposes = false;
  while (!function.empty()) {
    const AppInstruction next(0, function);
    if (is_call(next)) return false;
    if (next.bytes.empty()) break;
    function.remove_prefix(next.bytes.size());
    const x86::Mnemonic mnemonic = next.info.mnemonic();
    if (is_below(next, Rsp) || (has_frame && is_below(next, Rbp))) {
      if (mnemonic == x86::Mnemonic::Lea || next.address_registers().index != isa::kNoRegister)
        exposes = true;
    } else if (mnemonic == x86::Mnemonic::Mov && next.modrm_at != 0 && !next.has_memory_operand()) {
      const bool is_to_rm = next.info.has(x86::OpcodeInfo::RmOut);
      if ((is_to_rm ? next.reg() : next.rm()) != Rsp) continue;
      ((is_to_rm ? next.rm() : next.reg()) == Rbp ? has_frame : exposes) = true;
    }
  }
  return exposes;
}

std::vector<MemoryProbe> find_stack_probes(std::span<const AppInstruction> block, bool is_exposed) {
  return ProbeFinder(is_exposed).find(block);
}

}  // namespace harness::native
