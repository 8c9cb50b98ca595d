#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace harness {

/// A function that gives out or takes back memory, and which of its arguments say how much.
struct Allocator {
  /// No more are in registers on every target.
  static constexpr size_t kMaxArguments = 4;
  using Argument = std::optional<size_t>;

  std::string name;
  bool is_pool = false;  ///< the user named it, so it is counted apart from the C library's heap
  bool frees = false;    ///< it gives nothing out; with no `pointer` it empties the pool

  uint64_t unit = 1;  ///< a block has this many bytes, times `size` and `count` if it has those
  Argument size;
  Argument count;
  Argument pointer;  ///< the block to free or resize
  Argument pool;     ///< tells one pool from another
  Argument out;      ///< where the new block's address is stored, if the function returns 0

  std::string text;  ///< as it was parsed
};

/// Reads `NAME`, `NAME(WORD, ...)` or `NAME=BYTES`, as docs/reference/memory.md describes them.
/// Throws Error.
Allocator parse_allocator(std::string_view text, bool frees);

/// Those of the C libraries, then `pools`. An allocator's place in this list is its number.
std::vector<Allocator> all_allocators(const std::vector<Allocator>& pools);

/// The symbols of functions that give out memory and are not followed, such as `operator new`. Most
/// call malloc, but a program or an allocator may have versions that do not.
std::span<const std::string_view> other_allocators();

}  // namespace harness
