#include "backends/native/cache/block_writer.hpp"

#include <utility>

namespace harness::native {
namespace {

using Kind = AppInstruction::Kind;

constexpr size_t kCacheLine = 64;
constexpr size_t kJumpSize = 5;

struct SpillSlot {
  PcMapEntry::Bit bit;
  size_t field;
};

SpillSlot spill_slot_of(Register reg) {
  if (reg == Rcx) return {PcMapEntry::SpilledRcx, offsetof(Context, rcx)};
  if (reg == R11) return {PcMapEntry::SpilledR11, offsetof(Context, r11)};
  return {PcMapEntry::SpilledScratch, offsetof(Context, scratch)};
}

}  // namespace

BlockWriter::BlockWriter(Arena& arena, uint64_t tables, Instrumentation instrumentation,
                         std::vector<PatchSite>& patch_sites)
    : arena_(arena),
      tables_(tables),
      instrumentation_(instrumentation),
      patch_sites_(patch_sites),
      code_(arena.address + arena.used) {}

void BlockWriter::commit() {
  code_.bytes().copy(arena_.memory + arena_.used, code_.bytes().size());
  arena_.used = offset();
  code_.start_again();
}

void BlockWriter::record_state() {
  state_.offset = offset();
  state_.bits &= ~PcMapEntry::SpilledR10;
  if (instrumentation_.logs_blocks && !has_given_r10_) state_.bits |= PcMapEntry::SpilledR10;
  arena_.pc_map.add(state_);
}

void BlockWriter::update_state(unsigned set, unsigned cleared) {
  state_.bits = static_cast<uint16_t>((state_.bits & ~(cleared | PcMapEntry::Verbatim)) | set);
  record_state();
}

void BlockWriter::start_at(uint64_t address) {
  state_ = {.address = address};
  record_state();
}

void BlockWriter::finish_at(uint64_t address) {
  state_.address = address;
  state_.executed = state_.length;
  state_.words = static_cast<int16_t>(state_.words + std::exchange(words_of_next_, 0));
  update_state(0);
}

void BlockWriter::spill(Register reg) {
  const SpillSlot slot = spill_slot_of(reg);
  if (state_.has(PcMapEntry::Verbatim)) update_state(0);
  code_.store(slot.field, reg);
  if (slot.bit == PcMapEntry::SpilledScratch) state_.scratch = reg;
  update_state(slot.bit);
}

void BlockWriter::restore(Register reg) {
  const SpillSlot slot = spill_slot_of(reg);
  code_.load(reg, slot.field);
  update_state(0, slot.bit);
}

void BlockWriter::exit_cache(Exit why) {
  state_.exit = why;
  update_state(0);
  code_.store_number(offsetof(Context, exit), arena_.number * Arena::kSize + offset());
  x86::jump(code_, arena_.address);
  state_.exit = Exit::None;
  record_state();
}

/// Pads so that a displacement that ends `end` bytes from here lies in one cache line.
void BlockWriter::align_displacement(size_t end) {
  const size_t over = (offset() + end) % kCacheLine;
  if (over == 0 || over >= sizeof(uint32_t)) return;
  update_state(0);
  code_.pad(sizeof(uint32_t) - over);
}

void BlockWriter::link(uint64_t target) {
  align_displacement(kJumpSize);
  x86::jump(code_, code_.here());
  patch_sites_.push_back({offset(), target});
}

void BlockWriter::write_link(uint64_t target) {
  start_at(target);
  link(target);
}

void BlockWriter::write_exit(uint64_t address, Exit why) {
  start_at(address);
  exit_cache(why);
}

void BlockWriter::write_miss_routine() {
  state_ = {.bits = PcMapEntry::TargetInR11 | PcMapEntry::SpilledRcx | PcMapEntry::SpilledR11};
  record_state();
  code_.store(offsetof(Context, wanted), R11);
  code_.load(Rcx, offsetof(Context, retries));
  Assembler again(0);
  again.add_small(Rcx, -1);
  again.store(offsetof(Context, retries), Rcx);
  again.append("\xf3\x90");  // PAUSE
  again.jump_by_r11(tables_);
  code_.skip_if_rcx_is_zero(again.bytes().size());
  code_.append(again.bytes());
  exit_cache(Exit::NotInTable);
}

void BlockWriter::write_lookup(uint64_t target) {
  start_at(target);
  spill(Rcx);
  spill(R11);
  code_.set(R11, target);
  code_.append("\xff\x24\x25");  // JMP [address]
  code_.put32(tables_ + sizeof(uint64_t) * LookupTable::slot_of(target));
}

LookupEntry BlockWriter::write_lookup_entry(uint64_t target) {
  constexpr size_t kWord = sizeof(uint64_t);
  constexpr size_t kPassOnSize = 6;
  LookupEntry lookup_entry{.target = target, .arena = &arena_, .offset = offset()};
  state_ = {.bits = PcMapEntry::TargetInR11 | PcMapEntry::SpilledRcx | PcMapEntry::SpilledR11};
  record_state();
  code_.set(Rcx, -target);
  code_.add(Rcx, R11);
  const size_t gap = -(offset() + 2 + kPassOnSize) % kWord;
  code_.skip_if_rcx_is_zero(kPassOnSize + gap + kWord);
  code_.append("\xff\x25");  // JMP [RIP + gap]
  code_.put32(gap);
  code_.align(kWord);
  lookup_entry.next = offset();
  code_.put64(0);
  code_.load(Rcx, offsetof(Context, rcx));
  code_.load(R11, offsetof(Context, r11));
  return lookup_entry;
}

// Each load is aligned, since the program may have turned on alignment checking.
void BlockWriter::check_bytes(std::span<const AppInstruction> instructions) {
  const std::string_view bytes(instructions.front().bytes.data(),
                               instructions.back().end() - instructions.front().address);
  spill(Rcx);
  spill(R11);
  code_.set(R11, state_.address);
  for (size_t start = 0, width = 0; start < bytes.size(); start += width) {
    width = sizeof(uint32_t);
    while (start + width > bytes.size() || (state_.address + start) % width != 0) width /= 2;
    uint32_t expected = 0;
    std::memcpy(&expected, &bytes[start], width);
    // MOVZX or MOV ECX, [R11 + start]
    code_.append(width == 1   ? "\x41\x0f\xb6\x8b"
                 : width == 2 ? "\x41\x0f\xb7\x8b"
                              : "\x41\x8b\x8b");
    code_.put32(start);
    code_.append("\x8d\x89");  // LEA ECX, [RCX - expected]
    code_.put32(-uint64_t{expected});
    code_.skip_if_rcx_is_zero(kExitSize);
    exit_cache(Exit::CodeChanged);
  }
  restore(R11);
  restore(Rcx);
}

/// It may leave a scratch register spilled.
void BlockWriter::put_operand(const AppInstruction& instruction) {
  if (!instruction.is_rip_relative()) return code_.append(instruction.bytes);
  if (isa::fits(instruction.target - (code_.here() + instruction.bytes.size()), 32)) {
    return x86::move_rip_relative(code_, instruction, instruction.target);
  }
  if (x86::move_absolute(code_, instruction, instruction.target)) return;
  const Register base = x86::free_base(instruction);
  spill(base);
  code_.set(base, instruction.target);
  x86::move_based(code_, instruction, base);
}

void BlockWriter::copy(const AppInstruction& instruction) {
  if (!state_.has(PcMapEntry::Verbatim)) update_state(PcMapEntry::Verbatim);
  const uint32_t start = offset();
  put_operand(instruction);
  state_.address = instruction.end();
  ++state_.executed;
  const int words = std::exchange(words_of_next_, 0);
  state_.words = static_cast<int16_t>(state_.words + words);
  if (offset() - start != instruction.bytes.size() || words != 0) update_state(0);
  if (state_.has(PcMapEntry::SpilledScratch)) restore(state_.scratch);
}

void BlockWriter::repeat(const AppInstruction& instruction) {
  const auto add_rcx_to = [&](size_t field, unsigned set, unsigned cleared) {
    code_.load(R11, field);
    code_.add(R11, Rcx);
    code_.store(field, R11);
    update_state(set, cleared);
  };
  spill(R11);
  add_rcx_to(offsetof(Context, rep_starts), PcMapEntry::InRep, 0);
  code_.append(instruction.bytes);
  finish_at(instruction.end());
  if (instrumentation_.logs_accesses) log_end_of_repeat(instruction);
  add_rcx_to(offsetof(Context, rep_ends), 0, PcMapEntry::InRep);
  restore(R11);
}

void BlockWriter::system_call(const AppInstruction& instruction) {
  spill(Rcx);
  code_.append("\x0f\xb7\xc8\x8a\xa9");  // MOVZX ECX, AX; MOV CH, [RCX + table]
  code_.put32(tables_ + offsetof(Tables, filter_of));
  code_.append("\x88\xd1\x0f\xb6\x89");  // MOV CL, DL; MOVZX ECX, BYTE [RCX + table]
  code_.put32(tables_ + offsetof(Tables, filters));
  code_.skip_if_rcx_is_zero(kExitSize);
  exit_cache(Exit::SystemCall);
  code_.system_call();
  update_state(PcMapEntry::ReturnsInRcx, PcMapEntry::SpilledRcx);
  finish_at(instruction.end());
  code_.set(Rcx, instruction.end());
  update_state(0, PcMapEntry::ReturnsInRcx);
}

void BlockWriter::conditional_branch(const AppInstruction& instruction) {
  if (!instruction.tests_rcx()) {
    align_displacement(kJumpSize + 1);
    x86::move_conditional(code_, instruction, code_.here());
  } else {
    update_state(0);
    align_displacement(instruction.bytes.size() + 2 + kJumpSize);
    const auto end = static_cast<uint32_t>(offset() + instruction.bytes.size());
    x86::move_conditional(code_, instruction, code_.here());
    PcMapEntry state = state_;
    state.executed = state.length;
    for (const bool is_taken : {false, true}) {
      state.offset = is_taken ? end + 2 : end;
      state.address = is_taken ? instruction.target : instruction.end();
      arena_.pc_map.add(state);
    }
  }
  patch_sites_.push_back({offset(), instruction.target});
}

/// Pushes the program's own return address and jumps to the callee, which is in R11 for an indirect
/// call. A return address that is too large for an immediate is stored after the jump.
void BlockWriter::call(const AppInstruction& instruction) {
  const bool is_small = isa::fits(instruction.end(), 32);
  code_.append(is_small ? "\x68" : "\xff\x35");  // PUSH
  code_.put32(is_small ? instruction.end() : 0);
  const uint64_t pushed = code_.here();
  if (instruction.kind == AppInstruction::Kind::Call) {
    finish_at(instruction.target);
    link(instruction.target);
  } else {
    jump_through_table();
  }
  if (is_small) return;
  code_.align(sizeof(uint64_t));
  code_.replace32(pushed - sizeof(uint32_t), code_.here() - pushed);
  code_.put64(instruction.end());
}

void BlockWriter::jump_through_table() {
  update_state(PcMapEntry::TargetInR11);
  finish_at(0);
  code_.jump_by_r11(tables_);
}

void BlockWriter::indirect_branch(const AppInstruction& instruction) {
  spill(R11);
  if (instruction.kind != AppInstruction::Kind::Return) {
    const std::string bytes = x86::load_target_into_r11(instruction);
    put_operand({instruction.end() - bytes.size(), bytes});
    if (state_.has(PcMapEntry::SpilledScratch)) restore(state_.scratch);
  } else if (instruction.immediate_size == 0) {
    code_.append("\x41\x5b");  // POP R11
  } else {
    code_.append("\x4c\x8b\x1c\x24\x48\x8d\xa4\x24");  // MOV R11, [RSP]; LEA RSP, [RSP + bytes]
    code_.put32(sizeof(uint64_t) + static_cast<uint16_t>(instruction.immediate()));
  }
  // RCX is spilled only after the load, since the operand may use it. A return is already complete
  // by then.
  if (instruction.kind == AppInstruction::Kind::Return) {
    update_state(PcMapEntry::TargetInR11);
    finish_at(0);
  }
  take_r10();
  spill(Rcx);
  if (!state_.has(PcMapEntry::Counted)) count_with(Rcx, next_counter());
  instruction.kind == AppInstruction::Kind::IndirectCall ? call(instruction) : jump_through_table();
}

void BlockWriter::write_last(const AppInstruction& instruction) {
  if (instruction.is_branch() && !instruction.is_indirect()) take_r10();
  switch (instruction.kind) {
    case Kind::Jump:
      return write_link(instruction.target);
    case Kind::Conditional:
      return conditional_branch(instruction);
    case Kind::Call:
      return call(instruction);
    case Kind::IndirectJump:
    case Kind::IndirectCall:
    case Kind::Return:
      return indirect_branch(instruction);
    case Kind::Repeated:
      return repeat(instruction);
    case Kind::SystemCall:
      return system_call(instruction);
    case Kind::Int80:
      exit_cache(Exit::Int80);
      break;
    case Kind::Cpuid:
    case Kind::Xgetbv:
      if (!instrumentation_.emulates_cpuid) break;
      exit_cache(instruction.kind == Kind::Cpuid ? Exit::Cpuid : Exit::Xgetbv);
      return finish_at(instruction.end());
    default:
      break;
  }
  copy(instruction);
}

void BlockWriter::write_block(const BlockPlan& plan) {
  const AppInstruction& last = plan.instructions.back();
  start_at(plan.instructions.front().address);
  if (plan.may_change && !last.bytes.empty()) check_bytes(plan.instructions);
  if (!last.has_translation()) {
    return exit_cache(last.kind == Kind::Unknown  ? Exit::Unknown
                      : last.kind == Kind::UsesGs ? Exit::UsesGs
                                                  : Exit::Unsupported);
  }
  state_.length = static_cast<uint8_t>(plan.instructions.size());
  if (last.is_branch()) state_.bits |= PcMapEntry::Branches;
  const bool logs = instrumentation_.logs_blocks;
  if (logs ? last.kind == Kind::Repeated : plan.is_marker) write_snapshot(plan);
  if (logs) log_block(plan);
  write_counted(plan, next_counter());
  take_r10();
}

}  // namespace harness::native
