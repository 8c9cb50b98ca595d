#pragma once

#include <optional>
#include <span>
#include <vector>

#include "backends/native/cache/app_instruction.hpp"
#include "backends/native/cache/assembler.hpp"
#include "backends/native/cache/lookup_table.hpp"
#include "backends/native/cache/memory_probes.hpp"
#include "backends/native/cache/pc_map.hpp"

namespace harness::native {

/// What translated code does beside running the program.
struct Instrumentation {
  bool logs_blocks = false;        ///< it logs each block, instead of counting it
  bool emulates_cpuid = false;     ///< it exits the cache for CPUID and XGETBV
  bool logs_accesses = false;      ///< with the blocks, it logs their loads and stores
  ProbePlanner* probes = nullptr;  ///< set if it follows the stack and the heap
};

/// One of the program's blocks, ready to be translated.
struct BlockPlan {
  std::span<const AppInstruction> instructions;
  uint32_t id = 0;  ///< for the logs
  bool is_marker = false;
  bool may_change = false;  ///< so its bytes are checked each time
  /// The instruction before which the flags are dead, if there is one.
  std::optional<size_t> dead_flags;
  std::span<const MemoryProbe> probes;
};

/// A direct branch in the cache, whose displacement is yet to be patched.
struct PatchSite {
  uint32_t end = 0;  ///< the offset after that displacement
  uint64_t target = 0;
  uint32_t code = 0;  ///< where it leads, if not to the usual code of its target
};

/// Adds code to an arena, and a PcMapEntry for each state that it passes through.
///
/// It spills RCX and R11 where it needs registers, and touches the stack only as the program itself
/// would. An indirect branch carries its target in R11 to a LookupEntry, which restores both.
class BlockWriter {
 public:
  /// The size of an exit stub. The tracer may resume a thread just after the stub that it took.
  static constexpr uint32_t kExitSize = 17;

  /// The program sees the Tables at `tables`. Direct branches are appended to `patch_sites`.
  BlockWriter(Arena& arena, uint64_t tables, Instrumentation instrumentation,
              std::vector<PatchSite>& patch_sites);

  [[nodiscard]] uint32_t offset() const {
    return static_cast<uint32_t>(code_.here() - arena_.address);
  }

  /// Unless the block ends in a jump, a call or a return, it falls through to the code that is
  /// written next.
  void write_block(const BlockPlan& plan);

  /// Whether write_unrolled can take the block.
  [[nodiscard]] bool can_unroll(const BlockPlan& plan) const;

  /// Writes kUnrollFactor copies of a block that branches to itself, and the exits from them.
  void write_unrolled(const BlockPlan& plan);

  /// Writes a lookup entry that falls through to the code that is written next.
  LookupEntry write_lookup_entry(uint64_t target);

  void write_link(uint64_t target);

  /// Writes a stub that reaches `target` through the indirect-branch lookup.
  void write_lookup(uint64_t target);

  void write_exit(uint64_t address, Exit why);

  /// Writes the routine for a lookup that finds no entry. It asks the background translator for
  /// one, retries, and exits the cache if none comes.
  void write_miss_routine();

  /// Copies what has been written into the arena.
  void commit();

 private:
  class ProbeWriter;

  void record_state();
  void update_state(unsigned set, unsigned cleared = 0);
  void start_at(uint64_t address);
  void finish_at(uint64_t address);
  void spill(Register reg);
  void restore(Register reg);
  void exit_cache(Exit why);
  void align_displacement(size_t end);
  void link(uint64_t target);

  void check_bytes(std::span<const AppInstruction> instructions);
  void write_snapshot(const BlockPlan& plan);
  void sum_counters(bool branches);
  void check_log(const BlockPlan& plan);
  void log_block(const BlockPlan& plan);
  void take_r10();
  [[nodiscard]] size_t next_counter();
  void count_with(Register spilled, size_t counter, unsigned amount = 1);
  void write_probes(const BlockPlan& plan, size_t position);
  void write_counted(const BlockPlan& plan, size_t counter);

  // access_writer.cpp
  /// Logs the accesses of the first of the instructions that are left of a block.
  void log_accesses(std::span<const AppInstruction> rest);
  void borrow_registers(std::span<const AppInstruction> rest);
  void return_registers();
  void log_end_of_repeat(const AppInstruction& instruction);
  void check_access_log();

  void copy(const AppInstruction& instruction);
  void put_operand(const AppInstruction& instruction);
  void repeat(const AppInstruction& instruction);
  void system_call(const AppInstruction& instruction);
  void conditional_branch(const AppInstruction& instruction);
  void call(const AppInstruction& instruction);
  void jump_through_table();
  void indirect_branch(const AppInstruction& instruction);
  void write_last(const AppInstruction& instruction);

  Arena& arena_;
  uint64_t tables_;
  Instrumentation instrumentation_;
  std::vector<PatchSite>& patch_sites_;
  Assembler code_;
  PcMapEntry state_;
  bool has_given_r10_ = false;  // to the program, for the rest of the block
  unsigned bank_ = 0;
  unsigned words_written_ = 0;  // after the access log's cursor
  int16_t words_of_next_ = 0;   // that have been logged for the instruction that is to run
};

}  // namespace harness::native
