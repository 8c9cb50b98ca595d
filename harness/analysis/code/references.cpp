#include "harness/analysis/code/references.hpp"

#include <elf.h>

#include "harness/analysis/code/hash.hpp"
#include "harness/analysis/code/tracker.hpp"
#include "harness/isa/bits.hpp"

namespace harness::code {
namespace {

/// AArch64's ADRP, and RISC-V's LUI and AUIPC: another instruction adds the low bits.
bool gives_upper_bits(const Piece& piece) {
  if (piece.bytes.size() != 4) {
    const uint32_t half =
        piece.set == InstructionSet::Riscv64 ? isa::little_endian(piece.bytes) : 0;
    return (half & 0xe003U) == 0x6001 && isa::field(half, 11, 7) != 2;  // C.LUI, not C.ADDI16SP
  }
  return piece.set == InstructionSet::Aarch64
             ? (piece.bytes[3] & 0x9fU) == 0x90
             : piece.set == InstructionSet::Riscv64 && (piece.bytes[0] & 0x5fU) == 0x17;
}

/// Where an x86 instruction has a 32-bit displacement.
struct Displacement {
  size_t offset = 0;
  bool from_rip = false;
};

std::optional<Displacement> displacement_of(const Piece& piece) {
  if (piece.set != InstructionSet::X86_64) return std::nullopt;
  const X86Layout layout = x86_layout(piece.bytes);
  const size_t end = piece.bytes.size() - layout.immediate;
  if (layout.operand == 0 || end < layout.operand + 5U) return std::nullopt;
  return Displacement{end - 4, (piece.bytes[layout.operand] & 0xc7U) == 5};
}

/// ARM keeps the addend in the bytes that are relocated.
std::vector<DataUse> relocated_uses(const Image& image, const Region& region,
                                    const Function& function) {
  std::vector<DataUse> uses;
  const auto first =
      std::ranges::lower_bound(region.relocations, function.start, {}, &Relocation::offset);
  for (auto each = first; each != region.relocations.end() && each->offset < function.end; ++each) {
    const Link link = image.link_of(*each);
    auto addend = static_cast<uint64_t>(each->addend);
    if (image.is_arm() && each->type == R_ARM_ABS32)
      addend += number_in(region.from(each->offset), 4).value_or(0);
    const bool is_x86 = image.set == InstructionSet::X86_64;
    if (is_x86 && each->type == R_X86_64_PC32) addend += 4;
    if (!link.address) {
      uses.push_back({.import = link.name});
      continue;
    }
    const bool is_anchor = !is_x86 && (link.name.empty() || link.name.starts_with(".LANCHOR"));
    uses.push_back(
        {.address = *link.address + addend, .section = link.section, .is_anchor = is_anchor});
  }
  return uses;
}

/// Follows addresses from where they are made to the loads and sums that use them.
class UseFinder {
 public:
  UseFinder(const Image& image, const Region& region)
      : is_movable_(image.elf.type() == ET_DYN), tracker_(image, region) {}

  void follow(const Piece& piece) {
    const bool is_branch = isa::is_branch(tracker_.follow(piece).transfer);
    if (const std::optional<Displacement> place = displacement_of(piece)) {
      const uint32_t number = isa::little_endian(piece.bytes.subspan(place->offset, 4));
      if (place->from_rip || !is_movable_)
        uses_.push_back({.address = isa::displace(place->from_rip ? piece.end() : 0, number, 32)});
    } else if (!is_branch) {
      follow_registers(piece, tracker_.step(), tracker_.result());
    }
  }

  std::vector<DataUse> uses() && { return std::move(uses_); }

 private:
  struct Held {
    uint64_t number = 0;
    bool is_whole = false;  ///< not only the upper bits, or an offset from the PC
  };

  [[nodiscard]] std::optional<Held> held_in(uint8_t reg) const {
    return reg < held_.size() ? held_[reg] : std::nullopt;
  }

  [[nodiscard]] bool makes_address(const Piece& piece, const Step& step) const {
    const bool is_adr = piece.set == InstructionSet::Aarch64 && (piece.bytes[3] & 0x9fU) == 0x10;
    const bool is_absolute = piece.set == InstructionSet::X86_64 && !is_movable_ &&
                             step.first == Step::kNone && step.second == Step::kNone;
    return is_adr || is_absolute || step.op == Step::Op::TopHalf || step.first == Step::kPc ||
           step.second == Step::kPc;
  }

  void follow_registers(const Piece& piece, const Step& step, const Value& value) {
    const std::optional<Held> base =
        held_in(step.first) ? held_in(step.first) : held_in(step.second);
    const auto use = [&](uint64_t address) {
      uses_.push_back(
          {.address = address, .base = base && base->is_whole ? base->number : address});
    };
    std::optional<Held> result;
    if (const std::optional<AddressRange> literal = tracker_.literal()) {
      uses_.push_back({.address = literal->start});
      if (!value.varies) result = {value.number, !is_movable_};
    } else if (step.op == Step::Op::Load) {
      if (base) use(value.source.value_or(base->number + step.number));
    } else if ((value.based || !value.varies) &&
               (gives_upper_bits(piece) || base || makes_address(piece, step))) {
      result = {value.number, !gives_upper_bits(piece)};
    }
    if (result && result->is_whole) use(result->number);
    for (size_t reg = 0; reg < held_.size(); ++reg) {
      if (((step.writes >> reg) & 1U) != 0) held_[reg].reset();
    }
    if (step.to < held_.size()) held_[step.to] = result;
  }

  bool is_movable_;
  Tracker tracker_;
  std::array<std::optional<Held>, Step::kPc> held_;
  std::vector<DataUse> uses_;
};

/// The bits of an instruction of 2 or 4 bytes that hold no part of an address. `bases` has a bit
/// for each register that was given the upper bits of one.
uint32_t lasting_bits(const Piece& piece, uint32_t& bases) {
  const uint32_t word = isa::little_endian(piece.bytes);
  const bool is_aarch64 = piece.set == InstructionSet::Aarch64;
  if (gives_upper_bits(piece)) {
    bases |= 1U << (is_aarch64 ? isa::field(word, 4, 0) : isa::field(word, 11, 7));
    return word & (is_aarch64 ? 0x9f00001fU : piece.bytes.size() == 2 ? 0xef83U : 0xfffU);
  }
  if (piece.bytes.size() != 4) return word;
  if (is_aarch64) return isa::bit(bases, isa::field(word, 9, 5)) != 0 ? word & 0xffc003ffU : word;
  if (piece.set == InstructionSet::Riscv64)
    return isa::bit(bases, isa::field(word, 19, 15)) != 0 ? word & 0x000ff07fU : word;
  // MOVW and MOVT
  if (piece.set == InstructionSet::Arm)
    return (word & 0x0fb00000U) == 0x03000000 ? word & 0xfff0f000U : word;
  return (word & 0x8000fb70U) == 0xf240 ? word & 0x0f00fbf0U : word;
}

}  // namespace

std::vector<DataUse> data_used_by(const Image& image, const Function& function) {
  const Region& region = *image.region_at(function.start, function.section);
  if (image.is_object) return relocated_uses(image, region, function);
  UseFinder finder(image, region);
  Sweep sweep(region, function.start, function.end);
  while (const std::optional<Piece> piece = sweep.next()) {
    if (piece->content == Content::Code) finder.follow(*piece);
  }
  return std::move(finder).uses();
}

std::vector<DataUse> data_used_by(const Image& image, AddressRange table) {
  constexpr uint64_t kLowestAddress = 0x10000;  // below it, numbers would pass for addresses
  std::vector<DataUse> uses;
  const size_t width = image.pointer_width();
  if (image.is_object || table.start % width != 0) return uses;
  for (uint64_t place = table.start; table.end - place >= width; place += width) {
    const uint64_t word = image.read(place, width).value_or(0);
    if (image.elf.type() == ET_DYN ? image.relocation_at(place) != nullptr : word >= kLowestAddress)
      uses.push_back({.address = word});
  }
  return uses;
}

uint32_t fingerprint_of(const Image& image, const Function& function) {
  constexpr uint32_t kRiscvGp = 3;
  uint32_t bases = image.set == InstructionSet::Riscv64 ? 1U << kRiscvGp : 0;
  Hash hash;
  Sweep sweep(*image.region_at(function.start, function.section), function.start, function.end);
  while (const std::optional<Piece> piece = sweep.next()) {
    if (piece->content != Content::Code) continue;
    const isa::Transfer transfer = transfer_of(*piece);
    if (transfer.target.value_or(function.start) - function.start >=
        function.end - function.start) {
      hash.add(static_cast<uint32_t>(transfer.kind));
    } else if (piece->set != InstructionSet::X86_64) {
      hash.add(lasting_bits(*piece, bases));
    } else {
      const std::optional<Displacement> place = displacement_of(*piece);
      hash.add(place && place->from_rip ? piece->bytes.first(place->offset) : piece->bytes);
    }
  }
  return hash.value();
}

}  // namespace harness::code
