// The part of BlockWriter that counts each block, or logs it.

#include <algorithm>
#include <array>

#include "backends/native/cache/block_writer.hpp"

namespace harness::native {
namespace {

size_t counter_field(unsigned length, bool branches, unsigned bank) {
  return offsetof(Context, counters) + sizeof(uint64_t) * counter_of(length, branches, bank);
}

size_t unrolled_counter_field(size_t length) {
  return offsetof(Context, unrolled_counters) + sizeof(uint64_t) * (length - 1);
}

/// Whether the block overwrites all the flags, the carry included, before it reads any.
bool starts_with_dead_flags(const BlockPlan& plan) {
  for (const AppInstruction& one : plan.instructions) {
    if (one.flags == AppInstruction::Flags::Reads || one.info.flags_read() != 0) return false;
    if (one.flags == AppInstruction::Flags::Overwrites) {
      return (one.info.flags_written() & isa::CarryFlag) != 0;
    }
  }
  return false;
}

}  // namespace

/// Sums the counters of blocks that end in a branch, or of the others. The number of blocks goes
/// into R11, and their instructions are added to RAX.
void BlockWriter::sum_counters(bool branches) {
  code_.set(R11, 0);
  for (unsigned length = kMaxBlockLength; length > 0; --length) {
    for (unsigned bank = 0; bank < banks_of(length, branches); ++bank) {
      code_.load(Rcx, counter_field(length, branches, bank));
      code_.add(R11, Rcx);
    }
    if (branches && length <= kMaxUnrolledLength) {
      code_.load(Rcx, unrolled_counter_field(length));
      code_.add(R11, Rcx, kUnrollFactor);
    }
    code_.add(Rax, R11);
  }
}

void BlockWriter::write_snapshot(const BlockPlan& plan) {
  constexpr size_t kRoom = offsetof(Context, snapshot_room);
  const auto store = [&](size_t member, Register from) {
    code_.store_at_rcx(offsetof(Context, snapshots) - sizeof(uint64_t) + member, from);
  };
  for (const Register reg : {Rcx, R11, Rax}) spill(reg);
  code_.set(Rax, 0);
  if (plan.is_marker) {
    sum_counters(false);
    sum_counters(true);
  }
  code_.load(Rcx, kRoom);
  code_.count_down_and_skip(kExitSize);
  exit_cache(Exit::LogIsFull);
  code_.add_small(Rcx, 1 - int{kSnapshotWords});
  store(offsetof(Snapshot, instructions), Rax);
  store(offsetof(Snapshot, branches), R11);
  code_.set(Rax, plan.id);
  store(offsetof(Snapshot, block), Rax);
  code_.load(Rax, offsetof(Context, rep_starts));
  store(offsetof(Snapshot, rep_starts), Rax);
  code_.load(Rax, offsetof(Context, rep_ends));
  store(offsetof(Snapshot, rep_ends), Rax);
  code_.store(kRoom, Rcx);
  update_state(PcMapEntry::HasSnapshot);
  for (const Register reg : {Rax, R11, Rcx}) restore(reg);
}

// The flags are used only in loops, which gain most, since a fault's handler could see them.
void BlockWriter::check_log(const BlockPlan& plan) {
  const AppInstruction& last = plan.instructions.back();
  const uint64_t start = plan.instructions.front().address;
  const auto leads_on = [&](uint64_t next) {
    return next > start && next / Context::kUncheckedBytes == start / Context::kUncheckedBytes;
  };
  if (!last.is_indirect() && leads_on(last.end()) && (!last.is_branch() || leads_on(last.target)))
    return;
  // harness's core has read the lines that are to be filled next.
  constexpr size_t kAhead = 1024;
  code_.prefetch_at_r10(offsetof(Context, block_log) - kAhead);
  if (last.kind == AppInstruction::Kind::Conditional && !plan.may_change &&
      !instrumentation_.logs_accesses && starts_with_dead_flags(plan)) {
    code_.compare(R10, offsetof(Context, log_floor));
    code_.put16(0x73U | kExitSize << 8U);  // JAE
    return exit_cache(Exit::LogIsFull);
  }
  spill(Rcx);
  if (instrumentation_.logs_accesses) check_access_log();
  code_.load(Rcx, offsetof(Context, minus_log_floor));
  code_.add(Rcx, R10);
  code_.append("\x48\x0f\xc9\x0f\xb6\xc9");  // BSWAP RCX; MOVZX ECX, CL
  code_.skip_if_rcx_is_zero(kExitSize);
  exit_cache(Exit::LogIsFull);
  restore(Rcx);
}

// A cursor that was loaded each time would make each block wait for the store of the one before.
void BlockWriter::log_block(const BlockPlan& plan) {
  check_log(plan);
  code_.store_number_at_r10(offsetof(Context, block_log) - sizeof(uint32_t), plan.id);
  code_.add_small(R10, -1);
  code_.store(offsetof(Context, log_cursor), R10);
  update_state(PcMapEntry::Counted);
  if (std::ranges::none_of(plan.instructions, [](const auto& one) { return one.may_use(R10); }))
    return;
  code_.load(R10, offsetof(Context, r10));
  has_given_r10_ = true;
  update_state(0);
}

void BlockWriter::take_r10() {
  if (!has_given_r10_) return;
  update_state(0);
  code_.store(offsetof(Context, r10), R10);
  has_given_r10_ = false;
  update_state(0);
  code_.load(R10, offsetof(Context, log_cursor));
}

size_t BlockWriter::next_counter() {
  const bool branches = state_.has(PcMapEntry::Branches);
  return counter_field(state_.length, branches, ++bank_ % banks_of(state_.length, branches));
}

void BlockWriter::count_with(Register spilled, size_t counter, unsigned amount) {
  code_.load(spilled, counter);
  code_.add_small(spilled, static_cast<int8_t>(amount));
  code_.store(counter, spilled);
  state_.iterations = 0;
  update_state(PcMapEntry::Counted);
}

/// A block that ends in an indirect branch may be counted there, where a register is free.
void BlockWriter::write_counted(const BlockPlan& plan, size_t counter) {
  const AppInstruction& last = plan.instructions.back();
  if (!plan.dead_flags && !last.is_indirect() && !state_.has(PcMapEntry::Counted)) {
    spill(R11);
    count_with(R11, counter);
    restore(R11);
  }
  for (size_t index = 0; index < plan.instructions.size(); ++index) {
    write_probes(plan, index);
    if (index == plan.dead_flags) {
      update_state(0);
      code_.increment(counter);
      state_.iterations = 0;
      update_state(PcMapEntry::Counted);
    }
    if (instrumentation_.logs_accesses) log_accesses(plan.instructions.subspan(index));
    index + 1 < plan.instructions.size() ? copy(plan.instructions[index]) : write_last(last);
  }
  write_probes(plan, plan.instructions.size());
}

bool BlockWriter::can_unroll(const BlockPlan& plan) const {
  const AppInstruction& last = plan.instructions.back();
  return last.kind == AppInstruction::Kind::Conditional &&
         last.target == plan.instructions.front().address && !last.tests_rcx() &&
         plan.instructions.size() <= kMaxUnrolledLength && !plan.may_change &&
         plan.probes.empty() && !instrumentation_.logs_blocks;
}

void BlockWriter::write_unrolled(const BlockPlan& plan) {
  const AppInstruction& last = plan.instructions.back();
  const auto start_iteration = [&](uint64_t address, unsigned iterations) {
    state_ = {.address = address,
              .bits = PcMapEntry::Branches,
              .length = static_cast<uint8_t>(plan.instructions.size()),
              .iterations = static_cast<uint8_t>(iterations)};
    record_state();
  };
  const uint32_t first = offset();
  std::array<uint64_t, kUnrollFactor - 1> exit_branches{};
  for (unsigned iteration = 0; iteration < exit_branches.size(); ++iteration) {
    start_iteration(last.target, iteration);
    for (const AppInstruction& one : plan.instructions.first(plan.instructions.size() - 1))
      copy(one);
    x86::move_opposite(code_, last, code_.here());
    exit_branches[iteration] = code_.here();
  }
  start_iteration(last.target, kUnrollFactor - 1);
  write_counted(plan, unrolled_counter_field(plan.instructions.size()));
  patch_sites_.back().code = first;
  write_link(last.end());

  for (unsigned iteration = 0; iteration < exit_branches.size(); ++iteration) {
    code_.replace32(exit_branches[iteration] - sizeof(uint32_t),
                    code_.here() - exit_branches[iteration]);
    start_iteration(last.end(), iteration + 1);
    spill(R11);
    count_with(R11, next_counter(), iteration + 1);
    update_state(0, PcMapEntry::Counted);
    restore(R11);
    write_link(last.end());
  }
}

}  // namespace harness::native
