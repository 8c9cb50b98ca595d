#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "backends/native/cache/app_instruction.hpp"
#include "backends/native/cache/context.hpp"
#include "harness/result/allocator.hpp"

namespace harness::native {

class CodeArea;

/// Copies from the program's memory, and says whether it could.
using ReadCode = std::function<bool(uint64_t address, void* destination, size_t size)>;

/// Code in a block that logs what a thread does to its stack or its heap.
///
/// An event is the probe's `id`, the words named below, and the stack pointer. That is inverted in
/// all but a call's event, so that a return can tell whether its own call is the newest event. It
/// then takes that back, and so only calls during which something has happened stay in the log.
struct MemoryProbe {
  enum class Kind : uint8_t {
    Call,
    Return,  ///< the time, RAX, and what an allocator has left at its `out` argument
    // These log only what is outside the window of MemoryLog.
    Depth,    ///< the stack is in use down to RSP plus `offset`
    Touch,    ///< the address `operand` plus `offset`, if that is in the red zone
    Rise,     ///< RSP has risen
    Restore,  ///< the time; RSP has been set from RBP
    // These always log.
    Switch,  ///< the time; RSP has been set in any other way
    Main,
    Allocator,  ///< the time, and `arguments` arguments
    OtherAllocator,
  };
  /// In a return's event, it says that the function has no `out` argument.
  static constexpr uint64_t kNoOut = UINT64_MAX;

  Kind kind = Kind::Depth;
  uint8_t position = 0;  ///< how many of the block's instructions run before it
  uint8_t cause = 0;     ///< the index of the instruction that it is about
  uint8_t arguments = 0;
  int32_t offset = 0;
  isa::x86::Encoding::Address operand;
  uint32_t id = 0;
  const harness::Allocator* allocator = nullptr;

  [[nodiscard]] constexpr bool has_time() const {
    return kind == Kind::Return || kind == Kind::Restore || kind == Kind::Switch ||
           kind == Kind::Allocator;
  }

  /// The size of its event.
  [[nodiscard]] constexpr unsigned words() const {
    return 2U + (has_time() ? 1 : 0) + arguments +
           (kind == Kind::Return  ? 2
            : kind == Kind::Touch ? 1
                                  : 0);
  }
};

/// Gives the translator the probes of each block.
class ProbePlanner {
 public:
  /// They are in the order of their positions, and last as long as the planner.
  virtual std::span<const MemoryProbe> probes_of(const CodeArea& area,
                                                 std::span<const AppInstruction> block,
                                                 const ReadCode& read) = 0;

 protected:
  ~ProbePlanner() = default;
};

/// Whether a function may reach its red zone through an index, or through another register than RSP
/// and RBP. Compilers use the red zone only in functions that make no call.
bool exposes_red_zone(std::string_view function);

/// The probes that follow the stack pointer through a block, in order and with no ids. If its
/// function exposes the red zone, they check every access.
std::vector<MemoryProbe> find_stack_probes(std::span<const AppInstruction> block, bool is_exposed);

}  // namespace harness::native
