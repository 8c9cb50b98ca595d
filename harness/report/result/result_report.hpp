#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/report/report.hpp"

/// The report of `profile`, `report` and `collect --elf`, which shows all that a result holds.
namespace harness {

/// What to show of each profile.
struct ProfileSelection {
  std::string sort;
  std::optional<size_t> thread;  ///< from 1
  std::vector<std::string> functions;
  std::vector<std::string> sources;  ///< functions or files to annotate
  std::vector<std::string> disassemblies;
  std::vector<std::string> search_folders;
  bool with_source = true;
};

/// The result with only the selected thread in its profiles; nothing if no thread is selected.
/// Throws Error if the result lacks that thread, or has no profile to select from.
std::optional<Result> select_thread(const Result& result, const ProfileSelection& selection);

/// It refers to `result` and `selection`. Rendering it throws Error for a name that is not found.
Report result_report(const Result& result, const ProfileSelection& selection,
                     std::optional<size_t> top);

/// The option that only a profile has a use for, if one was given.
std::string profile_option(const ProfileSelection& selection);

}  // namespace harness
