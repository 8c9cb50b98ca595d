#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/exact/function_lookup.hpp"
#include "backends/exact/observations.hpp"

/// Why the count of a region or of the function may lack part of its work, with the remedy.
namespace harness::exact {

/// Nothing unless the scope, which counted `own`, may have handed work to other threads.
std::optional<std::string> handed_work(const Observations& observed,
                                       trace::OverlapTable::Scope scope, const trace::Counts& own);

/// `known` are the copies that were found before the run, and `lookup` has every file that ran.
std::vector<std::string> missed_by_function(const Observations& observed, const CopiesByFile& known,
                                            const FunctionLookup& lookup);

/// Why the function's count may be too high or too low, if the DWARF that was followed is
/// ambiguous.
std::optional<std::string> misattributed_work(const Observations& observed,
                                              const FunctionLookup& lookup);

/// Whether the function's calls include inlined ones, which the compiler is free to combine.
bool has_inlined_calls(const Observations& observed, const FunctionLookup& lookup);

}  // namespace harness::exact
