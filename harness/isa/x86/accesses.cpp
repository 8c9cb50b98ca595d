#include "harness/isa/x86/accesses.hpp"

#include <algorithm>
#include <initializer_list>

#include "harness/isa/x86/operand_size.hpp"

namespace harness::isa::x86 {
namespace {

class AccessFinder {
 public:
  AccessFinder(const Encoding& encoding, OpcodeInfo info) : encoding_(encoding), info_(info) {}

  Accesses run() && {
    switch (info_.mnemonic()) {
      case Mnemonic::Lea:
      case Mnemonic::Nop:
      case Mnemonic::Prefetch:
      case Mnemonic::Trap:
        break;
      case Mnemonic::Push:
      case Mnemonic::Call:
      case Mnemonic::Jmp:
      case Mnemonic::Pop:
      case Mnemonic::Ret:
      case Mnemonic::Enter:
      case Mnemonic::Leave:
        add_with_stack();
        break;
      case Mnemonic::String:
        add_string();
        break;
      default:
        encoding_.has_memory_operand() ? add_operand() : add_implicit();
    }
    return result_;
  }

 private:
  using Shape = Access::Shape;

  [[nodiscard]] bool is_one_of(std::initializer_list<uint16_t> opcodes) const {
    return std::ranges::find(opcodes, encoding_.opcode) != opcodes.end();
  }

  Access& add(bool is_store, uint8_t size, Register base) {
    return result_.all.at(result_.count++) = {
               .loads = !is_store, .stores = is_store, .size = size, .address = {.base = base}};
  }

  Access& add_prefixed(bool is_store, uint8_t size, Register base) {
    Access& access = add(is_store, size, base);
    access.is_32_bit = encoding_.has(Encoding::AddressSize);
    access.is_in_fs = encoding_.has(Encoding::Fs);
    return access;
  }

  Access& add_modrm(uint8_t size) {
    Access& access = add_prefixed(info_.has(OpcodeInfo::RmOut), size, kNoRegister);
    access.loads = info_.has(OpcodeInfo::RmIn);
    access.address = encoding_.address_registers();
    access.displacement = encoding_.displacement();
    if (access.is_32_bit && encoding_.is_rip_relative()) result_.are_known = false;
    return access;
  }

  void add_with_stack() {
    const uint8_t size = encoding_.operand_size() == 2 ? 2 : 8;
    const bool has_operand = encoding_.has_memory_operand();
    if (info_.has(OpcodeInfo::Loads)) {
      add(false, size, info_.mnemonic() == Mnemonic::Leave ? Rbp : Rsp);
      if (!has_operand) return;
      Access& store = add_modrm(size);
      if (store.address.base == Rsp) store.displacement += size;
      return;
    }
    if (has_operand) add_modrm(size);
    if (info_.has(OpcodeInfo::Stores)) add(true, size, Rsp).displacement = -int64_t{size};
    // The frames of a nested ENTER are copied too.
    if (info_.mnemonic() == Mnemonic::Enter && (encoding_.immediate() >> 16 & 31) != 0)
      result_.are_known = false;
  }

  [[nodiscard]] uint8_t size_by_opcode() const {
    return encoding_.opcode % 2 == 0 ? 1 : encoding_.operand_size();
  }

  void add_string() {
    const bool has_source = (info_.implicit_writes() & mask(Rsi)) != 0;
    const bool has_destination = (info_.implicit_writes() & mask(Rdi)) != 0;
    const bool stores = info_.has(OpcodeInfo::Stores);
    if (encoding_.has(Encoding::Repeat)) {
      Access& access = add_prefixed(stores, size_by_opcode(), Rsi);
      access.shape = Shape::Repeated;
      access.loads = has_source;
      access.other = has_destination ? Rdi : Rsi;
      return;
    }
    if (has_source) add_prefixed(false, size_by_opcode(), Rsi);
    if (has_source && has_destination && !stores) {
      result_.all[0].shape = Shape::Compared;
    } else if (has_destination) {
      add_prefixed(stores, size_by_opcode(), Rdi).is_in_fs = false;
    }
  }

  void add_implicit() {
    const bool stores = info_.has(OpcodeInfo::Stores);
    if (!stores && !info_.has(OpcodeInfo::Loads)) return;
    if (info_.mnemonic() == Mnemonic::Mov) {
      add_prefixed(stores, size_by_opcode(), kNoRegister).displacement = encoding_.immediate();
    } else if (encoding_.opcode == 0xd7) {  // XLAT
      add_prefixed(false, 1, Rbx).shape = Shape::Table;
    } else if (encoding_.opcode == 0x1f7) {  // MASKMOVQ and MASKMOVDQU
      const bool is_mmx = encoding_.mandatory_prefix == 0;
      Access& access = add_prefixed(true, 1, Rdi);
      access.shape = Shape::Masked;
      access.count = is_mmx ? 8 : 16;
      access.mask = is_mmx ? Access::Mask::Mmx : Access::Mask::Vector;
      access.mask_register = encoding_.rm();
    } else {
      result_.are_known = false;
    }
  }

  void add_operand() {
    const unsigned extension = encoding_.extension();
    const bool is_legacy = !encoding_.has(Encoding::Vex);
    const bool is_flush = encoding_.opcode == 0x1ae &&
                          (extension == 7 || (extension == 6 && encoding_.mandatory_prefix == 1));
    if (is_flush || is_one_of({0x2c6, 0x2c7})) return;
    // AMX's tiles, MOVDIR64B, and Key Locker.
    if (is_one_of({0x24a, 0x24b, 0x2f8}) ||
        (is_one_of({0x2d8, 0x2dc, 0x2dd, 0x2de, 0x2df}) && encoding_.mandatory_prefix == 2)) {
      result_.are_known = false;
      return;
    }
    if (!info_.has(OpcodeInfo::RmIn) && !info_.has(OpcodeInfo::RmOut)) return;
    const OperandSize size = operand_size_of(encoding_, info_);
    Access& access = add_modrm(size.whole);
    if (!is_legacy) return shape_vector(size, access);
    if (is_one_of({0x1a3, 0x1ab, 0x1b3, 0x1bb})) {
      access.shape = Shape::Bit;
      access.other = encoding_.reg();
    } else if (encoding_.opcode == 0x1ae && extension <= 1) {
      access.shape = Shape::State;
    } else if ((encoding_.opcode == 0x1ae && extension >= 4 && encoding_.mandatory_prefix == 0) ||
               (encoding_.opcode == 0x1c7 && extension >= 3 && extension <= 5)) {
      access.shape = Shape::Components;
    }
  }

  static void divide(Shape shape, uint8_t element, Access& access) {
    access.shape = shape;
    access.count = access.size / element;
    access.size = element;
  }

  void shape_vector(const OperandSize& size, Access& access) const {
    const bool is_evex = encoding_.has(Encoding::Evex);
    const uint8_t last = last_vex_byte(encoding_);
    unsigned unit = size.whole;  // of EVEX's short displacements
    access.mask = is_evex ? Access::Mask::Opmask : Access::Mask::Vector;
    access.mask_register = is_evex ? last & 7U : encoding_.vvvv;
    if (info_.has(OpcodeInfo::VectorIndex)) {
      access.index_size = encoding_.opcode % 2 == 0 ? 4 : 8;
      divide(Shape::Gathered, std::max(size.element, access.index_size), access);
      unit = access.size = size.element;
      const Register index = access.address.index == kNoRegister ? 4 : access.address.index;
      access.other = static_cast<Register>(index + (is_evex && bit(last, 3) == 0 ? 16 : 0));
      access.address.index = kNoRegister;
    } else if (!is_evex) {
      // The masked loads of AVX read all of their operand, and only suppress its faults.
      if (is_one_of({0x22e, 0x22f, 0x28e}))
        divide(Shape::Masked, encoding_.opcode == 0x22f ? 8 : size.element, access);
    } else if (bit(last, 4) != 0) {  // a broadcast
      unit = access.size = size.element;
    } else {
      const bool is_packed = is_one_of({0x262, 0x263, 0x288, 0x289, 0x28a, 0x28b});
      if (is_packed) unit = size.element;
      if (access.mask_register != 0 && !size.ignores_mask)
        divide(is_packed ? Shape::Compressed : Shape::Masked, size.element, access);
    }
    if (access.shape == Shape::Whole) access.mask = Access::Mask::None;
    if (is_evex && encoding_.displacement_size == 1) access.displacement *= unit;
  }

  const Encoding& encoding_;
  OpcodeInfo info_;
  Accesses result_;
};

}  // namespace

Accesses accesses_of(const Encoding& encoding, OpcodeInfo info) {
  return AccessFinder(encoding, info).run();
}

}  // namespace harness::isa::x86
