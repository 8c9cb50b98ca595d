#pragma once

#include <string>
#include <vector>

#include "harness/cli/compare_options.hpp"
#include "harness/result/result.hpp"

namespace harness::cli {

struct Input {
  enum class Kind { Source, Library, Binary, Result };
  Kind kind = Kind::Source;
  std::string path;

  const Target* isa = nullptr;  ///< a binary's Linux target
  std::string board;            ///< the one that firmware names
  bool needs_linux = false;     ///< if neither is said, --target decides
  bool is_dynamic = false;

  std::vector<Run> runs;  ///< of a result
};

/// Tells the inputs apart by content and suffix, and reads the results among them. Throws Error for
/// a file of no known kind, and for options that none of the inputs has a use for.
std::vector<Input> read_inputs(const CompareOptions& options);

/// What every run gets on standard input: the file of --input, or ours if that is a file.
std::string read_standard_input(const CompareOptions& options);

/// Whether data waits in a pipe on standard input, and --input does not say what to do with it.
bool has_unread_pipe(const CompareOptions& options);
[[noreturn]] void refuse_pipe();

/// Throws Error if the file cannot be read.
std::string contents_of(const std::string& path);

}  // namespace harness::cli
