#include "harness/analysis/code/references.hpp"

#include <elf.h>

#include <bit>

#include "harness/analysis/code/hash.hpp"
#include "harness/analysis/code/register_tracker.hpp"
#include "harness/isa/bits.hpp"

namespace harness::code {
namespace {

/// ARM keeps the addend in the bytes that are relocated.
std::vector<DataUse> relocated_uses(const Image& image, const TextSection& text,
                                    const Function& function) {
  std::vector<DataUse> uses;
  const auto first =
      std::ranges::lower_bound(text.relocations, function.start, {}, &Relocation::offset);
  for (auto each = first; each != text.relocations.end() && each->offset < function.end; ++each) {
    const Link link = image.link_of(*each);
    auto addend = static_cast<uint64_t>(each->addend);
    if (image.is_arm() && each->type == R_ARM_ABS32)
      addend += number_in(text.from(each->offset), 4).value_or(0);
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
  UseFinder(const Image& image, const TextSection& text)
      : is_movable_(image.elf.type() == ET_DYN), tracker_(image, text) {}

  void follow(const isa::Instruction& instruction) {
    const bool is_branch = isa::is_branch(tracker_.follow(instruction).transfer);
    if (instruction.displacement_at == 0) {
      if (!is_branch) follow_registers(instruction, tracker_.result());
    } else if (instruction.reads_pc() || !is_movable_) {
      const uint32_t number =
          isa::little_endian(instruction.bytes.subspan(instruction.displacement_at, 4));
      uses_.push_back(
          {.address = isa::displace(instruction.reads_pc() ? instruction.pc : 0, number, 32)});
    }
  }

  std::vector<DataUse> uses() && { return std::move(uses_); }

 private:
  struct Held {
    uint64_t number = 0;
    bool is_whole = false;  ///< not only the upper bits, or an offset from the PC
  };

  [[nodiscard]] std::optional<Held> held_in(isa::Register reg) const {
    return reg < held_.size() ? held_[reg] : std::nullopt;
  }

  [[nodiscard]] bool makes_address(const isa::Instruction& instruction) const {
    const bool is_absolute =
        instruction.set == InstructionSet::X86_64 && !is_movable_ && instruction.reads == 0;
    return is_absolute || instruction.operation == isa::Operation::InsertHalf ||
           instruction.reads_pc();
  }

  void follow_registers(const isa::Instruction& instruction, const Value& value) {
    const Sum sum = tracker_.sum().value_or(Sum{});
    const std::optional<Held> base =
        held_in(sum.first) ? held_in(sum.first) : held_in(sum.second.reg);
    const auto use = [&](uint64_t address) {
      uses_.push_back(
          {.address = address, .base = base && base->is_whole ? base->number : address});
    };
    const bool is_upper = instruction.operation == isa::Operation::UpperBits;
    std::optional<Held> result;
    if (const std::optional<AddressRange> literal = tracker_.literal()) {
      uses_.push_back({.address = literal->start});
      if (!value.varies) result = {value.number, !is_movable_};
    } else if (sum.is_loaded) {
      const auto offset = static_cast<uint64_t>(sum.second.immediate);
      if (base) use(value.source.value_or(base->number + offset));
    } else if ((value.based || !value.varies) && (is_upper || base || makes_address(instruction))) {
      result = {value.number, !is_upper};
    }
    if (result && result->is_whole) use(result->number);
    for (isa::RegisterSet left = tracker_.overwritten(); left != 0; left &= left - 1) {
      const int reg = std::countr_zero(left);
      held_[static_cast<size_t>(reg)] = reg == instruction.destination ? result : std::nullopt;
    }
  }

  bool is_movable_;
  RegisterTracker tracker_;
  std::array<std::optional<Held>, isa::kRegisters> held_;
  std::vector<DataUse> uses_;
};

}  // namespace

std::vector<DataUse> data_used_by(const Image& image, const Function& function) {
  const TextSection& text = *image.text_at(function.start, function.section);
  if (image.is_object) return relocated_uses(image, text, function);
  UseFinder finder(image, text);
  Sweep sweep(text, function.start, function.end);
  while (const std::optional<Chunk> chunk = sweep.next()) {
    if (chunk->content == Content::Code) finder.follow(chunk->decoded());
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
  isa::AddressMask without_addresses(image.set);
  Hash hash;
  Sweep sweep(*image.text_at(function.start, function.section), function.start, function.end);
  while (const std::optional<Chunk> chunk = sweep.next()) {
    if (chunk->content != Content::Code) continue;
    const isa::Instruction instruction = chunk->decoded();
    const isa::Transfer& transfer = instruction.transfer;
    if (transfer.target.value_or(function.start) - function.start >=
        function.end - function.start) {
      hash.add(static_cast<uint32_t>(transfer.kind));
    } else if (chunk->set != InstructionSet::X86_64) {
      hash.add(without_addresses.apply(instruction));
    } else {
      const bool is_relative = instruction.displacement_at != 0 && instruction.reads_pc();
      hash.add(is_relative ? chunk->bytes.first(instruction.displacement_at) : chunk->bytes);
    }
  }
  return hash.value();
}

}  // namespace harness::code
