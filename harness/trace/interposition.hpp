#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "harness/binary/elf_file.hpp"

/// How a copy of a program shows the arguments and results of chosen functions to an engine that
/// sees the addresses of accesses, and can read memory, but no registers.
///
/// Each such function starts with a branch to a wrapper. That makes a frame with a CallRecord in
/// it, calls the rest of the function and returns its result.
namespace harness::trace {

/// In words of the target's size.
struct CallRecord {
  static constexpr size_t kArguments = 6;  ///< the first integer ones, wherever the ABI has them
  static constexpr size_t kResult = 0;
  static constexpr size_t kFirstArgument = 1;
};

/// Addresses are as linked, without the Thumb bit.
struct Wrapper {
  uint64_t tag = 0;       ///< the caller's own, to know the function by
  uint64_t function = 0;  ///< its entry
  uint64_t start = 0;     ///< of the wrapper's code
  uint64_t moved = 0;     ///< of the function's displaced first instructions, after the wrapper's
  uint64_t end = 0;       ///< of those, and of the branch back
  uint64_t frame = 0;     ///< how much lower the stack pointer is for the function than without it

  /// Instructions whose one access is a store to the record's first word: once the arguments are
  /// in it, and, with the result, after the call.
  uint64_t on_entry = 0;
  uint64_t on_return = 0;
};

/// The table that `read_wrappers` finds at the very end of a loaded segment.
std::string wrapper_table(std::span<const Wrapper> wrappers);

/// None for a file that has not been rewritten.
std::vector<Wrapper> read_wrappers(const ElfFile& elf);

}  // namespace harness::trace
