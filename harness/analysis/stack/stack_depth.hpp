#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>

#include "harness/analysis/code/function.hpp"
#include "harness/isa/stack_scanner.hpp"

namespace harness::stack {

/// What is known on one way through a function.
struct Path {
  isa::StackScanner scanner;
  int64_t released_if_taken = 0;  ///< by conditional instructions, for the branch that follows them
};

/// Turns the scanners' positions in one function into depths: bytes below the caller's frame.
class StackDepth {
 public:
  /// The depth after an instruction, if the unwind data gives it.
  using UnwindDepth = std::function<std::optional<int64_t>()>;

  explicit StackDepth(InstructionSet set);

  /// That of the return address on x86, and 0 elsewhere.
  [[nodiscard]] int64_t at_entry() const { return at_entry_; }
  [[nodiscard]] int64_t of(const Path& path) const { return of(path.scanner.position()); }
  /// With x86's red zone, of which a function that calls others makes no use.
  [[nodiscard]] int64_t peak(bool is_leaf) const;
  [[nodiscard]] bool allocates() const { return allocates_; }
  /// Whether the stack pointer was given a value that nothing explains.
  [[nodiscard]] bool is_lost() const { return is_lost_ && !allocates_; }

  void step(Path& path, const code::Instruction& instruction, const UnwindDepth& unwind_depth);
  void deepen(Path& path, int64_t bytes);
  /// Takes the path to the end of a loop that probes the stack down to `limit`, if it is one.
  bool finish_probes(Path& path, isa::StackPosition limit);
  void note_allocation() { allocates_ = true; }

 private:
  [[nodiscard]] int64_t of(isa::StackPosition position) const;
  [[nodiscard]] int64_t aligned(int64_t depth, int64_t alignment) const;
  void note_operand(const isa::StackOperand& operand, isa::StackPosition pointer);
  void note_unknown_move(Path& path, const isa::StackEffect& effect, int64_t before,
                         const std::optional<int64_t>& stated);

  const isa::Architecture& architecture_;
  int64_t at_entry_;
  int64_t peak_;
  int64_t leaf_peak_ = 0;
  bool allocates_ = false;
  bool is_lost_ = false;
  std::unordered_map<uint64_t, int64_t> origins_;
};

}  // namespace harness::stack
