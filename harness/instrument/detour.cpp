#include "harness/instrument/detour.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/instrument/protection.hpp"
#include "harness/isa/linking.hpp"
#include "harness/isa/x86/decoder.hpp"

namespace harness::instrument {
namespace {

using Kind = isa::Transfer::Kind;

constexpr uint64_t kLongestPatch = 12;

[[noreturn]] void refuse_as_short(uint64_t size) {
  throw Unsafe(fmt::format("it is too short to hold a branch of {} bytes", size));
}

/// Zeros may be a literal on ARM, but RISC-V has none among its code.
bool is_unused(const Instruction& instruction) {
  if (instruction.operation != isa::Operation::Trap) {
    return instruction.operation == isa::Operation::Nop;
  }
  return isa::is_padding(instruction.set, instruction.bytes) ||
         (instruction.set == InstructionSet::Riscv64 && instruction.word() == 0);
}

}  // namespace

Detours::Detours(const CodeLayout& layout, InstructionSet set, const std::set<uint64_t>& entries)
    : layout_(layout), set_(set), emitter_(emitter_for(set)), reader_(set) {
  for (const AddressRange& code : layout.code()) find_branches(code, entries);
}

/// Any function may branch into another, as those of the C library's assembly do. Decoding them all
/// would be slow, so this keeps whatever looks like such a branch, to be confirmed if it matters.
void Detours::find_branches(AddressRange code, const std::set<uint64_t>& entries) {
  const std::span<const uint8_t> bytes =
      isa::as_bytes(layout_.elf().bytes_at(code.start).substr(0, code.end - code.start));
  const size_t unit = isa::architecture(set_).alignment;
  for (size_t offset = 0; offset < bytes.size(); offset += unit) {
    const uint64_t source = code.start + offset;
    const std::span<const uint8_t> rest = bytes.subspan(offset);
    if (set_ == InstructionSet::X86_64 && !isa::x86::starts_direct_branch(rest)) continue;
    const isa::Transfer branch = isa::decode(set_, source, rest).transfer;
    if (!branch.target) continue;
    const uint64_t target = *branch.target;
    const auto entry = entries.lower_bound(target - std::min(target, kLongestPatch - 1));
    if (entry != entries.end() && *entry <= target) branches_.emplace(target, source);
  }
}

Instruction Detours::decode(uint64_t address) const {
  return isa::decode(set_, address, isa::as_bytes(layout_.elf().bytes_at(address)));
}

bool Detours::starts_instruction(uint64_t address) const {
  // Where no function is known, decoding soon falls into step. A literal's load is this near.
  constexpr uint64_t kRunUp = 4096;
  const FunctionTable::Extent* const function = layout_.extent(address);
  if (function != nullptr && layout_.set_of(function->start, set_) != set_) return false;
  uint64_t next = function != nullptr ? function->start : address - std::min(address, kRunUp);
  std::map<uint64_t, uint64_t> literals;  // the end of each, by its start
  while (next <= address) {
    if (const auto literal = literals.find(next); literal != literals.end()) {
      next = literal->second;
      continue;
    }
    if (next == address) return true;
    // A function that starts outside the file's code gives no place to decode from.
    if (layout_.elf().bytes_at(next).empty() && function != nullptr) return true;
    const Instruction instruction = decode(next);
    const uint64_t literal = instruction.relative_address().value_or(0);
    const uint16_t size = instruction.memory.size;
    if (isa::is_arm32(set_) && literal > next && size >= 4)
      literals.emplace(literal, literal + size);
    next += std::max<size_t>(instruction.bytes.size(), isa::architecture(set_).alignment);
  }
  return false;
}

void Detours::check_branches(uint64_t entry, uint64_t end) {
  if (layout_.has_entry_in(entry + 1, end)) {
    throw Unsafe(fmt::format("other code starts within its first {} bytes", end - entry));
  }
  for (auto it = branches_.lower_bound(entry); it != branches_.lower_bound(end); ++it) {
    const auto [target, source] = *it;
    if (target == entry) {
      const FunctionTable::Extent* const from = layout_.extent(source);
      if (from == nullptr || from->function != entry) continue;
      if (decode(source).transfer.kind == Kind::Call) continue;
    }
    if (!starts_instruction(source)) continue;
    throw Unsafe(target == entry
                     ? fmt::format("the branch at {:#x} loops to its first instruction", source)
                     : fmt::format("the branch at {:#x} leads into its first {} bytes", source,
                                   end - entry));
  }
}

bool Detours::is_padded(uint64_t start, uint64_t end) {
  while (start < end) {
    const std::optional<Instruction> filler = reader_.read(start, layout_.elf().bytes_at(start));
    if (!filler || !is_unused(*filler)) return false;
    start = filler->end();
  }
  return true;
}

Detours::Displaced Detours::displace(const FunctionTable::Extent& function, uint64_t end) {
  Displaced displaced;
  reader_.restart();
  uint64_t next = function.start;
  while (displaced.falls_through && (next < end || reader_.is_in_it_block())) {
    if (next >= function.end) refuse_as_short(end - function.start);
    const std::optional<Instruction> instruction = reader_.read(next, layout_.elf().bytes_at(next));
    if (!instruction) throw Unsafe(fmt::format("the bytes at {:#x} are not an instruction", next));
    next = instruction->end();
    const isa::Transfer& transfer = instruction->transfer;
    // Such a call is a way to read the program counter.
    if (transfer.kind == Kind::Call && transfer.target == next) refuse_to_move(*instruction);
    displaced.falls_through = isa::continues(transfer);
    displaced.run.push_back(*instruction);
  }
  if (!is_padded(next, end)) refuse_as_short(end - function.start);
  return displaced;
}

/// Assembly may have a convention of its own, so the temporary that is named last is the safest.
Scratch Detours::choose_scratch(const FunctionTable::Extent& function, uint64_t displaced_end) {
  constexpr uint64_t kLookAhead = 256;
  std::vector<isa::Register> unnamed(emitter_.temporaries.begin(), emitter_.temporaries.end());
  const uint64_t end = std::min(function.end, function.start + kLookAhead);
  reader_.restart();
  for (uint64_t next = function.start; next < end && !unnamed.empty();) {
    const std::optional<Instruction> instruction = reader_.read(next, layout_.elf().bytes_at(next));
    if (!instruction) break;
    const isa::Register best = unnamed.front();
    std::erase_if(unnamed, [&](isa::Register reg) { return instruction->uses(reg); });
    if (unnamed.empty() && next >= displaced_end) return best;
    next = instruction->end();
  }
  return unnamed.empty() ? Scratch() : unnamed.front();
}

std::string_view Detours::mark_at(const FunctionTable::Extent& function) {
  constexpr uint64_t kMarkAndJump = 9;
  // No emulator checks x86's targets, so a function that has no room for both is still wrapped.
  if (!protections_of(layout_.elf()).checks_targets ||
      (set_ == InstructionSet::X86_64 && function.end - function.start < kMarkAndJump))
    return {};
  const std::optional<Instruction> first =
      reader_.read(function.start, layout_.elf().bytes_at(function.start));
  return first ? target_mark(*first, true) : std::string_view();
}

std::string Detours::divert(uint64_t entry, uint64_t destination, CodeBuffer& moved) {
  const FunctionTable::Extent* const function = layout_.extent(entry);
  if (function == nullptr || function->start != entry || function->function != entry) {
    throw Unsafe("neither a symbol nor the unwind index has a function that starts there");
  }
  // The size of the patch does not depend on its register.
  const std::string_view mark = mark_at(*function);
  CodeBuffer trial(entry);
  trial.append(mark);
  emitter_.jump(trial, destination, 0);
  const Displaced displaced = displace(*function, trial.here());
  check_branches(entry, trial.here());

  const uint64_t rest = displaced.run.back().end();
  // Where targets are checked, a branch through a register cannot lead back into a function.
  const Scratch scratch =
      protections_of(layout_.elf()).checks_targets ? Scratch() : choose_scratch(*function, rest);
  CodeBuffer patch(entry);
  patch.append(mark);
  emitter_.jump(patch, destination, scratch);
  emitter_.relocate(moved, displaced.run, scratch);
  if (displaced.falls_through) emitter_.jump(moved, rest, scratch);
  return patch.bytes();
}

}  // namespace harness::instrument
