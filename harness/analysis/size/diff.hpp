#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/result/size_detail.hpp"

/// What grew between two builds.
namespace harness {

struct DiffOptions {
  /// "section", "function", "variable", "file" or "library"; empty for functions and variables.
  std::string by;
  bool group_templates = false;
  bool keep_clones = false;
};

/// A row's part in one build.
struct DiffAmount {
  uint64_t size = 0;
  std::optional<uint64_t> instructions;
  uint64_t symbols = 0;  ///< that were folded into it
  bool is_guess = false;

  void operator+=(const DiffAmount& part) {
    size += part.size;
    if (part.instructions) instructions = instructions.value_or(0) + *part.instructions;
    symbols += part.symbols;
    is_guess = is_guess || part.is_guess;
  }
};

struct DiffRow {
  std::string name;
  std::string file;
  bool is_function = false;
  bool is_symbol = false;                ///< a function or a variable, not a sum of others' bytes
  std::optional<DiffAmount> before;      ///< absent if it was added
  std::optional<DiffAmount> after;       ///< absent if it was removed
  std::vector<std::string> other_names;  ///< its symbols and aliases in either build
  std::vector<std::string> remarks;

  [[nodiscard]] uint64_t old_size() const { return before ? before->size : 0; }
  [[nodiscard]] uint64_t new_size() const { return after ? after->size : 0; }
  [[nodiscard]] int64_t growth() const { return static_cast<int64_t>(new_size() - old_size()); }
};

struct SizeDiff {
  /// The most growth first. They sum to text + data + bss on each side, or to all its functions.
  std::vector<DiffRow> rows;
  bool has_list = false;           ///< a side names only its functions, and may sum the rest
  bool is_functions_only = false;  ///< since a side knows nothing else
  std::vector<std::string> warnings;
};

/// Throws Error if a side cannot be divided as `options.by` asks.
SizeDiff diff_of(const SizeDetail& before, const SizeDetail& after, const DiffOptions& options);

}  // namespace harness
