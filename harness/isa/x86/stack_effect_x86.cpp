// Opcodes: Intel's Software Developer's Manual, volume 2, chapter 2 and appendix A.

#include <algorithm>
#include <initializer_list>

#include "harness/isa/stack_step.hpp"
#include "harness/isa/x86/fields.hpp"

namespace harness::isa {
namespace {

constexpr unsigned kRax = 0;
constexpr unsigned kRsp = 4;
constexpr unsigned kRbp = 5;
/// All that instructions write without naming it: rax, rcx, rdx, rbx, rsi, rdi and r11.
constexpr uint32_t kImplicit = 0x08cf;

bool is_among(unsigned code, std::initializer_list<unsigned> codes) {
  return std::ranges::find(codes, code) != codes.end();
}

class X86Step {
 public:
  X86Step(StackStep& step, const X86Fields& fields) : step_(step), x_(fields) {}

  void run() {
    if (x_.map == 0) return one_byte();
    if (x_.map == 2 || x_.map == 3) return three_bytes();
    vector_to_general();
    if (!x_.is_vex) two_bytes();
  }

 private:
  [[nodiscard]] int64_t slot() const { return x_.is_narrow && !x_.is_wide ? 2 : 8; }

  [[nodiscard]] RegisterValue operand() const {
    return x_.rm ? step_.get(*x_.rm) : RegisterValue{};
  }

  void write(std::optional<unsigned> target, const RegisterValue& value = {}) {
    if (!target) return;
    if (x_.is_wide) return step_.set(*target, value);
    step_.set(*target, x_.is_narrow ? RegisterValue{} : unsigned_word(value));
  }

  /// Without a REX prefix, numbers 4 to 7 are the second bytes of registers 0 to 3.
  void write_byte(std::optional<unsigned> target) {
    if (target) step_.forget(x_.has_rex ? *target : *target & 3U);
  }

  /// The opcode's lowest bit tells bytes from words.
  void write_sized(std::optional<unsigned> target, const RegisterValue& value = {}) {
    return bit(x_.opcode, 0) != 0 ? write(target, value) : write_byte(target);
  }

  void access(bool is_store) {
    if (x_.base && !x_.has_segment) step_.access(*x_.base, x_.displacement, is_store);
  }

  void push(int64_t size) {
    step_.access(kRsp, -size, true);
    step_.add(kRsp, -size);
  }

  void pop(int64_t size) {
    step_.access(kRsp, 0, false);
    step_.add(kRsp, size);
  }

  void call() {
    push(8);
    step_.forget_all_but_stack_and_frame();
  }

  void arithmetic(unsigned operation, std::optional<unsigned> target, const RegisterValue& right) {
    if (!target || operation == 7) return;
    const RegisterValue left = step_.get(*target);
    if (operation == 0) return write_sized(target, left + right);
    if (operation == 4) return write_sized(target, left & right);
    write_sized(target, operation == 5 ? left - right : RegisterValue{});
  }

  void arithmetic_row() {
    const unsigned operation = x_.opcode >> 3U;
    if (operation == 7 && x_.is_wide && x_.rm && x_.opcode < 0x3c) step_.compare(*x_.rm, x_.reg);
    switch (field(x_.opcode, 2, 1)) {
      case 0:
        return arithmetic(operation, x_.rm, step_.get(x_.reg));
      case 1:
        return arithmetic(operation, x_.reg, operand());
      default:
        return arithmetic(operation, kRax, constant(signed_number(x_.after_opcode)));
    }
  }

  void enter() {
    if (x_.after_opcode.size() != 3 || x_.after_opcode[2] != 0 || x_.is_narrow) {
      return step_.forget_each(1U << kRsp | 1U << kRbp);
    }
    step_.set(kRbp, step_.get(kRsp) - constant(8));
    step_.add(kRsp, -8 - int64_t{little_endian(x_.after_opcode.first(2))});
  }

  void leave() {
    step_.set(kRsp, step_.get(kRbp) + constant(slot()));
    step_.forget(kRbp);
    step_.report_set();
  }

  void last_group() {
    if (x_.extension < 2) return write_sized(x_.rm);
    if (x_.extension == 2) return call();
    if (x_.extension == 3) return step_.forget(kRsp);  // a far call
    if (x_.extension == 6) push(slot());
  }

  /// The rows of eight whose opcodes name a register.
  bool register_row() {
    const unsigned number = x_.opcode_register;
    switch (x_.opcode & 0xf8U) {
      case 0x50:
        push(slot());
        return true;
      case 0x58:
        pop(slot());
        step_.forget(number);
        return true;
      case 0x90:
        if (number != kRax) step_.forget_each(1U << kRax | 1U << number);
        return true;
      case 0xb0:
        write_byte(number);
        return true;
      case 0xb8:
        write(number, constant(signed_number(x_.after_opcode)));
        return true;
      default:
        return false;
    }
  }

  void one_byte() {
    const unsigned code = x_.opcode;
    if (code < 0x40) return arithmetic_row();
    if (register_row() || code >> 4U == 7) return;
    const RegisterValue immediate = constant(signed_number(x_.after_operand));
    if (is_among(code, {0x68, 0x6a, 0x9c})) return push(slot());
    if (is_among(code, {0x80, 0x81, 0x83})) return arithmetic(x_.extension, x_.rm, immediate);
    if (is_among(code, {0x84, 0x85, 0xa8, 0xa9, 0xe9, 0xeb})) return;
    if (is_among(code, {0xc0, 0xc1, 0xd0, 0xd1, 0xd2, 0xd3})) return write_sized(x_.rm);
    if (is_among(code, {0xca, 0xcb, 0xcf})) return step_.forget(kRsp);  // far returns, IRET
    switch (code) {
      case 0x63:
        access(false);
        return write(x_.reg);
      case 0x69:
      case 0x6b:
        return write(x_.reg);
      case 0x86:
      case 0x87:
        write_sized(x_.rm);
        return write_sized(x_.reg);
      case 0x88:
      case 0x89:
        access(true);
        return write_sized(x_.rm, step_.get(x_.reg));
      case 0x8a:
      case 0x8b:
        access(false);
        return write_sized(x_.reg, operand());
      case 0x8c:
        return write(x_.rm);
      case 0x8d:
        return write(x_.reg,
                     x_.base ? step_.get(*x_.base) + constant(x_.displacement) : RegisterValue{});
      case 0x8f:
        if (x_.extension != 0) return step_.forget_all_but_stack_and_frame();  // AMD's XOP
        pop(slot());
        return write(x_.rm);
      case 0x9d:
        return pop(slot());
      case 0xc2:
        return pop(8 + (signed_number(x_.after_opcode) & 0xffff));
      case 0xc3:
        return pop(8);
      case 0xc6:
      case 0xc7:
        if (x_.extension != 0) return step_.forget(kRax);  // XBEGIN, XABORT
        access(true);
        return write_sized(x_.rm, immediate);
      case 0xc8:
        return enter();
      case 0xc9:
        return leave();
      case 0xe8:
        return call();
      case 0xf6:
      case 0xf7:
        if (x_.extension >= 4) return step_.forget_each(kImplicit);
        if (x_.extension >= 2) write_sized(x_.rm);
        return;
      case 0xfe:
      case 0xff:
        return last_group();
      default:
        return step_.forget_each(kImplicit);
    }
  }

  void vector_to_general() {
    const unsigned code = x_.opcode;
    const bool is_scalar = x_.repeat != 0;
    const bool converts =
        is_among(code, {0x2c, 0x2d}) || (x_.is_vex && is_among(code, {0x78, 0x79}));
    if ((converts && is_scalar) || is_among(code, {0x50, 0xc5, 0xd7})) write(x_.reg);
    if (code == 0x93 && x_.is_vex) write(x_.reg);  // KMOV
    if (code == 0x7e && !is_scalar) write(x_.rm);
  }

  void two_bytes() {
    const unsigned code = x_.opcode;
    if (code >> 4U == 4 || is_among(code, {0x02, 0x03, 0xaf, 0xb2, 0xb4, 0xb5, 0xb8, 0xbc, 0xbd})) {
      write(x_.reg);
    } else if (is_among(code, {0xb6, 0xb7, 0xbe, 0xbf})) {
      access(false);
      write(x_.reg);
    } else if (code >> 4U == 9) {
      write_byte(x_.rm);
    } else if (writes_only_operand()) {
      write(x_.rm);
    } else if (is_among(code, {0xb0, 0xb1, 0xc0, 0xc1})) {  // CMPXCHG, XADD
      write_sized(x_.rm);
      write_sized(code < 0xc0 ? kRax : x_.reg);
    } else if (code >> 3U == 0xc8 >> 3U) {
      write(x_.opcode_register);  // BSWAP
    } else if (is_among(code, {0xa0, 0xa8})) {
      push(slot());
    } else if (is_among(code, {0xa1, 0xa9})) {
      pop(slot());
    } else if (is_among(code, {0x07, 0x34, 0x35})) {
      step_.forget(kRsp);  // SYSRET, SYSENTER, SYSEXIT
    } else if (is_among(code, {0x01, 0x05, 0x31, 0x32, 0x33, 0x37, 0xa2, 0xc7})) {
      step_.forget_each(kImplicit);
    }
  }

  [[nodiscard]] bool writes_only_operand() const {
    switch (x_.opcode) {
      case 0x00:
        return x_.extension < 2;
      case 0x01:
        return x_.extension == 4;
      case 0x1e:
        return x_.repeat != 0 && x_.extension == 1;  // RDSSP
      case 0xae:
        return x_.repeat != 0 && x_.extension < 2;  // RDFSBASE, RDGSBASE
      case 0xba:
        return x_.extension > 4;
      case 0xc7:
        return x_.rm.has_value();  // RDRAND, RDSEED, RDPID
      default:
        return is_among(x_.opcode, {0x20, 0x21, 0xa4, 0xa5, 0xab, 0xac, 0xad, 0xb3, 0xbb});
    }
  }

  void three_bytes() {
    const unsigned code = x_.opcode;
    if (x_.map == 3) {
      if (code >= 0x14 && code <= 0x17) write(x_.rm);  // extractions
      if (code == 0x61 || code == 0x63) step_.forget_each(kImplicit);
      if (code == 0xf0) write(x_.reg);  // RORX
    } else if (code >= 0xf0 && code <= 0xf7) {
      const bool only_reads = code == 0xf3 || (code == 0xf1 && x_.repeat == 0);
      if (!only_reads) write(x_.reg);
      if (x_.is_vex && (code == 0xf3 || code == 0xf6)) write(x_.third);  // BLSR and its like; MULX
    }
  }

  StackStep& step_;
  const X86Fields& x_;
};

}  // namespace

void step_x86(StackStep& step, std::span<const uint8_t> bytes) {
  if (const std::optional<X86Fields> fields = split_x86(bytes)) X86Step(step, *fields).run();
}

}  // namespace harness::isa
