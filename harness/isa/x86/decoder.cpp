#include "harness/isa/x86/decoder.hpp"

#include <array>

#include "harness/isa/x86/opcode_table.hpp"

namespace harness::isa::x86 {
namespace {

using enum OpcodeInfo::Property;

/// Builds the common form from an instruction's fields and its row of the table.
class FormBuilder {
 public:
  FormBuilder(const Encoding& encoding, Instruction& instruction)
      : encoding_(encoding), info_(look_up(encoding)), result_(instruction) {}

  void run() {
    result_.pc = result_.end();
    result_.flags_read = info_.flags_read();
    result_.flags_written = info_.flags_written();
    result_.reads = info_.implicit_reads();
    result_.writes = info_.implicit_writes();
    add_registers();
    if (encoding_.has_memory_operand()) {
      add_memory_operand();
    } else if (info_.has(Loads) || info_.has(Stores)) {
      add_implicit_address();
    }
    result_.memory.loads |= info_.has(Loads);
    result_.memory.stores |= info_.has(Stores);
    add_operation();
  }

 private:
  /// An operand that may be a general register.
  struct Field {
    Register reg = kNoRegister;
    bool is_whole = false;  ///< it is a register, and not AH, CH, DH or BH
  };

  [[nodiscard]] Field field_for(Register number, bool is_byte) const {
    // Without a REX prefix, the byte registers 4 to 7 are the second bytes of registers 0 to 3.
    if (is_byte && number >= Rsp && !encoding_.has(Encoding::Rex)) {
      return {static_cast<Register>(number - Rsp), false};
    }
    return {number, true};
  }

  void use(Register reg, OpcodeInfo::Property in, OpcodeInfo::Property out) {
    if (info_.has(in)) result_.reads |= mask(reg);
    if (info_.has(out)) result_.writes |= mask(reg);
  }

  void add_registers() {
    const bool is_byte = info_.has(Bytes) || (info_.has(BytesIfEven) && encoding_.opcode % 2 == 0);
    size_ = is_byte ? 1 : encoding_.operand_size();
    reg_ = field_for(info_.has(RegIsRax)      ? Register{Rax}
                     : info_.has(RegInOpcode) ? encoding_.opcode_register()
                                              : encoding_.reg(),
                     is_byte);
    if (encoding_.modrm >= 0xc0 && !info_.has(VectorRm)) {
      rm_ = field_for(encoding_.rm(), is_byte || info_.has(ByteRm));
    }
    use(reg_.reg, RegIn, RegOut);
    use(rm_.reg, RmIn, RmOut);
    use(encoding_.vvvv, VvvvIn, VvvvOut);
  }

  void add_memory_operand() {
    const auto [base, index, scale] = encoding_.address_registers();
    result_.reads |= mask(base) | mask(index);
    if (encoding_.displacement_size == 4) {
      result_.displacement_at = static_cast<uint8_t>(encoding_.displacement_at());
    }
    Memory& memory = result_.memory;
    memory = {.loads = info_.has(RmIn),
              .stores = info_.has(RmOut),
              .has_segment = has_segment(),
              .base = base,
              .offset = {.reg = index, .amount = scale, .immediate = encoding_.displacement()}};
    if (info_.has(VectorIndex)) memory.offset.shift = Shift::Other;
    if (encoding_.has(Encoding::AddressSize)) forget_address();
    if (encoding_.has(Encoding::Evex) && encoding_.displacement_size == 1) {
      // EVEX scales it by the size of the operand, which is at most that of the vector.
      memory.offset.immediate *= 16 << encoding_.evex_length;
      memory.is_offset_a_bound = true;
    }
  }

  void add_implicit_address() {
    Memory& memory = result_.memory;
    if (info_.mnemonic() == Mnemonic::Mov) memory.offset.immediate = encoding_.immediate();
    for (const Register base : {Rax, Rbx, Rdi, Rsi, Rsp}) {  // the last that it reads
      if ((info_.implicit_reads() & mask(base)) != 0) memory.base = base;
    }
    if (memory.base == Rsp) return;
    memory.has_segment = has_segment();
    if (encoding_.has(Encoding::AddressSize) || memory.base == Rbx) forget_address();  // XLAT
  }

  void forget_address() {
    result_.memory.base = kNoRegister;
    result_.memory.offset = {.shift = Shift::Other};
  }

  [[nodiscard]] bool has_segment() const {
    return encoding_.has(Encoding::Fs) || encoding_.has(Encoding::Gs);
  }
  [[nodiscard]] bool has_known_address() const {
    return result_.memory.offset.shift != Shift::Other;
  }

  void compute(Operation operation, Register destination, Register first, const Operand& second) {
    result_.operation = operation;
    result_.destination = destination;
    result_.first = first;
    result_.second = second;
    result_.width = size_ == 8 ? 0 : size_;
  }

  void alu() {
    using enum Operation;
    constexpr std::array kOperations = {Add, Or, Other, Other, And, Subtract, Other, Compare};
    const bool is_group = encoding_.opcode >= 0x80;
    const Operation operation =
        kOperations[is_group ? encoding_.extension() : encoding_.opcode / 8];
    const bool reg_is_first = !is_group && encoding_.opcode % 8 >= 2;
    const Field first = reg_is_first ? reg_ : rm_;
    const Field second = reg_is_first ? rm_ : reg_;
    const bool has_immediate = encoding_.immediate_size != 0;
    const Operand source =
        has_immediate ? Operand{.immediate = encoding_.immediate()} : Operand{.reg = second.reg};
    if (operation == Compare && has_immediate) {
      compute(Compare, kNoRegister, first.is_whole ? first.reg : kNoRegister, source);
    } else if (operation != Other && first.is_whole && (has_immediate || second.is_whole)) {
      compute(operation, operation == Compare ? kNoRegister : first.reg, first.reg, source);
    } else if (operation == Subtract && first.is_whole) {
      // The amount is in memory, as the size of an alloca may be.
      compute(Subtract, first.reg, first.reg, {.shift = Shift::Other});
    }
  }

  /// MOV, MOVZX and MOVSX, which read `source_size` bytes.
  void move(uint8_t source_size, bool is_signed) {
    const Field to = info_.has(RegOut) ? reg_ : rm_;
    const Field from = info_.has(RegOut) ? rm_ : reg_;
    Memory& memory = result_.memory;
    if (memory.loads || memory.stores) {
      compute(memory.loads ? Operation::Load : Operation::Store, to.reg, kNoRegister, {});
      memory.is_plain = has_known_address();
      memory.is_signed = is_signed;
      memory.size = source_size;
    } else if (to.is_whole && encoding_.immediate_size != 0) {
      compute(Operation::Add, to.reg, kNoRegister, {.immediate = encoding_.immediate()});
    } else if (to.is_whole && from.is_whole) {
      const uint8_t width = source_size < size_ ? source_size : 0;
      compute(Operation::Add, to.reg, kNoRegister, {from.reg, width, is_signed});
    }
  }

  void extend(bool is_signed) {
    if (info_.has(RegIsRax)) {  // CDQE
      rm_ = reg_;
      return move(size_ / 2, is_signed);
    }
    const uint8_t size = info_.has(ByteRm) ? 1 : encoding_.opcode == 0x63 ? 4 : 2;
    move(size < size_ ? size : size_, is_signed);
  }

  /// A push if `step` is negative, or else a pop.
  void move_stack(int64_t step) {
    result_.writeback = {Rsp, {.immediate = step}};
    if (encoding_.has_memory_operand()) return;
    result_.memory.is_plain = true;
    result_.memory.size = size_;
    result_.memory.offset.immediate = step < 0 ? step : 0;
  }

  void push_or_pop(bool is_pop) {
    if (size_ == 4) size_ = 8;
    move_stack(is_pop ? size_ : -int64_t{size_});
    if (encoding_.has_memory_operand()) return;
    const Register loaded = info_.has(RegOut) ? reg_.reg : is_pop ? rm_.reg : kNoRegister;
    compute(is_pop ? Operation::Load : Operation::Store, loaded, kNoRegister, {});
    if (loaded == Rsp) result_.writeback = {};
  }

  void enter() {
    const int64_t operands = encoding_.immediate() & 0xffffff;  // the size, then the nesting level
    result_.memory.offset.immediate = size_ == 2 ? -2 : -8;
    if (size_ == 2 || operands > 0xffff) return;
    size_ = 8;
    compute(Operation::Add, Rbp, Rsp, {.immediate = -8});
    result_.writeback = {Rsp, {.immediate = -8 - operands}};
  }

  void leave() {
    const int64_t popped = size_ == 2 ? 2 : 8;
    size_ = 8;
    result_.memory.base = Rbp;
    compute(Operation::Add, Rsp, Rbp, {.immediate = popped});
  }

  void branch(Transfer::Kind kind) {
    size_ = 8;
    result_.transfer.kind = kind;
    if (kind != Transfer::Kind::Return && encoding_.modrm_at == 0) {
      result_.transfer.target = result_.end() + static_cast<uint64_t>(encoding_.immediate());
    } else if (result_.memory.loads) {
      compute(Operation::Load, kPc, kNoRegister, {});
      result_.memory.size = size_;
    } else {
      compute(Operation::Add, kPc, rm_.reg, {});
    }
    if (kind == Transfer::Kind::Call) move_stack(-8);
    if (kind == Transfer::Kind::Return) move_stack(8 + (encoding_.immediate() & 0xffff));
  }

  void conditional_branch() {
    using enum Condition;
    constexpr std::array kConditions = {
        Overflow, NoOverflow,  Below, AboveOrEqual, Equal, NotEqual,       BelowOrEqual, Above,
        Negative, NotNegative, Other, Other,        Less,  GreaterOrEqual, LessOrEqual,  Greater};
    branch(Transfer::Kind::Jump);
    result_.transfer.conditional = true;
    result_.condition =
        info_.mnemonic() == Mnemonic::Jcc ? kConditions[encoding_.opcode % 16] : Other;
  }

  void add_operation() {
    using Kind = Transfer::Kind;
    switch (info_.mnemonic()) {
      case Mnemonic::Alu:
        return alu();
      case Mnemonic::Mov:
        return move(size_, false);
      case Mnemonic::Movzx:
      case Mnemonic::Movsx:
        return extend(info_.mnemonic() == Mnemonic::Movsx);
      case Mnemonic::Lea:
        if (encoding_.has_memory_operand() && has_known_address()) {
          compute(Operation::Add, reg_.reg, result_.memory.base, result_.memory.offset);
        }
        result_.memory = {};
        return;
      case Mnemonic::Push:
      case Mnemonic::Pop:
        return push_or_pop(info_.mnemonic() == Mnemonic::Pop);
      case Mnemonic::Enter:
        return enter();
      case Mnemonic::Leave:
        return leave();
      case Mnemonic::String:
        result_.memory.size = size_;
        if (!encoding_.has(Encoding::Repeat)) return;
        result_.reads |= mask(Rcx);
        result_.writes |= mask(Rcx);
        return;
      case Mnemonic::Prefetch:
        result_.operation = Operation::Prefetch;
        return;
      case Mnemonic::Nop:
        result_.operation = Operation::Nop;
        result_.memory = {};
        return;
      case Mnemonic::Trap:
        result_.operation = Operation::Trap;
        return;
      case Mnemonic::Int:
        if (encoding_.immediate() == INT8_MIN) result_.transfer.kind = Kind::SystemCall;  // 0x80
        return;
      case Mnemonic::Syscall:
        result_.transfer.kind = Kind::SystemCall;
        result_.reads |= mask(8) | mask(9) | mask(R10);
        result_.writes |= mask(R11);
        return;
      case Mnemonic::Xbegin:
        result_.reads |= mask(kPc);
        return;
      case Mnemonic::Jcc:
      case Mnemonic::Loop:
        return conditional_branch();
      case Mnemonic::Jmp:
        return branch(Kind::Jump);
      case Mnemonic::Call:
        return branch(Kind::Call);
      case Mnemonic::Ret:
        return branch(Kind::Return);
      case Mnemonic::Far:
        if (encoding_.modrm_at == 0) return;
        result_.transfer.kind = info_.has(Stores) ? Kind::Call : Kind::Jump;
        return;
      default:
        return;
    }
  }

  const Encoding& encoding_;
  OpcodeInfo info_;
  Instruction& result_;
  uint8_t size_ = 0;  // of the operands, in bytes
  Field reg_;
  Field rm_;
};

}  // namespace

void decode(Instruction& instruction) {
  const Encoding encoding = split(instruction.bytes);
  instruction.bytes = instruction.bytes.first(encoding.bytes.size());
  if (!encoding.bytes.empty()) FormBuilder(encoding, instruction).run();
}

unsigned rep_accesses(std::span<const uint8_t> bytes) {
  const Encoding encoding = split(bytes);
  const OpcodeInfo info = look_up(encoding);
  if (!encoding.has(Encoding::Repeat) || info.mnemonic() != Mnemonic::String) return 0;
  return info.implicit_writes() == (mask(Rsi) | mask(Rdi)) ? 2 : 1;
}

bool is_padding(std::span<const uint8_t> bytes) {
  while (bytes.size() > 1 && (bytes[0] == 0x66 || bytes[0] == 0x2e)) bytes = bytes.subspan(1);
  if (bytes.size() == 1) return bytes[0] == 0x90 || bytes[0] == 0xcc;
  return bytes.size() > 2 && bytes[0] == 0x0f && bytes[1] == 0x1f;
}

}  // namespace harness::isa::x86
