#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/exact/inlined_copies.hpp"
#include "backends/runner/runner.hpp"
#include "harness/base/error.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/executable.hpp"
#include "harness/binary/libraries.hpp"

namespace harness::exact {

/// By the real path of each file that has been searched.
using CopiesByFile = std::map<std::string, InlinedCopies>;

/// The copies that an engine is to count: as many as SharedCounters has room for.
trace::InlinedCode code_to_count(const CopiesByFile& copies);

/// What the files of a program say about a name given to --function.
class FunctionLookup {
 public:
  /// `known` spares it the search of those files' DWARF.
  FunctionLookup(std::string name, std::vector<std::string> modules, CopiesByFile known = {});

  [[nodiscard]] bool found() const { return !functions_.empty(); }

  [[nodiscard]] bool only_indirect() const { return is_indirect_ && !found(); }

  /// The distinct functions that the name matches, demangled; clones are not listed.
  [[nodiscard]] const std::vector<std::string>& functions() const { return functions_; }

  /// The files that they are in.
  [[nodiscard]] const std::vector<std::string>& defining_modules() const { return defining_; }

  /// Unrelated functions at the same address, as a linker leaves them when it merges equal code.
  [[nodiscard]] const std::vector<std::string>& twins() const { return twins_; }

  [[nodiscard]] const CopiesByFile& copies() const { return copies_; }

  /// The files that define it, and have no DWARF to tell where else it is.
  [[nodiscard]] const std::vector<std::string>& undescribed() const { return undescribed_; }

  /// Sources with no DWARF, in files whose other sources have it.
  [[nodiscard]] const std::vector<std::string>& unseen_sources() const { return unseen_sources_; }

  /// Why nothing was counted, with near names: the function is absent, or was never entered.
  [[nodiscard]] Error failure() const;

 private:
  void note_copies(const std::string& module, bool is_defined);
  void note_twins(const CodeSymbol& own, const std::vector<CodeSymbol>& symbols);
  [[nodiscard]] std::string suggestion() const;

  std::string name_;
  std::vector<std::string> modules_;
  std::vector<std::string> functions_;
  std::vector<std::string> defining_;
  std::vector<std::string> twins_;
  CopiesByFile copies_;
  std::vector<std::string> undescribed_;
  std::vector<std::string> unseen_sources_;
  bool is_indirect_ = false;
  std::optional<std::string> stripped_program_;
};

/// Refuses a name before the run, unless code that is loaded later might have it. Returns its
/// inlined copies in the files that are loaded at the start.
CopiesByFile check_function(const Job& job, const LibrarySearch& libraries);

}  // namespace harness::exact
