#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/runner/runner.hpp"
#include "harness/base/error.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/executable.hpp"
#include "harness/binary/libraries.hpp"

namespace harness::exact {

/// What the files of a program say about a name given to --function.
class FunctionLookup {
 public:
  FunctionLookup(std::string name, std::vector<std::string> modules);

  [[nodiscard]] bool found() const { return !matches_.empty(); }

  [[nodiscard]] bool only_indirect() const { return is_indirect_ && !found(); }

  /// The distinct functions that the name matches, demangled; clones are not listed.
  [[nodiscard]] std::vector<std::string> functions() const;

  /// The files that they are in.
  [[nodiscard]] std::vector<std::string> defining_modules() const;

  /// Unrelated functions at the same address, as a linker leaves them when it merges equal code.
  [[nodiscard]] const std::vector<std::string>& twins() const { return twins_; }

  /// Why nothing was counted, with near names: the function is absent, or was never entered.
  [[nodiscard]] Error failure() const;

 private:
  struct Match {
    std::string function;
    std::string module;
  };

  [[nodiscard]] std::vector<std::string> distinct(std::string Match::* member) const;
  void note_twins(const CodeSymbol& own, const std::vector<CodeSymbol>& symbols);
  [[nodiscard]] std::string suggestion() const;

  std::string name_;
  std::vector<std::string> modules_;
  std::vector<Match> matches_;
  std::vector<std::string> twins_;
  bool is_indirect_ = false;
  std::optional<std::string> stripped_program_;
};

/// Refuses a name before the run, unless code that is loaded later might have it.
void check_function(const std::string& name, const Job& job, const Executable& program,
                    const LibrarySearch& libraries);

}  // namespace harness::exact
