#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/exact/account.hpp"
#include "backends/exact/function_lookup.hpp"

/// Why the count of a region or of the function may lack part of its work, with the remedy.
namespace harness::exact {

/// Nothing unless the scope, which counted `own`, may have handed work to other threads.
std::optional<std::string> handed_work(const Account& account, trace::OverlapBook::Scope scope,
                                       const trace::Counts& own);

/// `known` are the copies that were found before the run, and `lookup` has every file that ran.
std::vector<std::string> missed_by_function(const Account& account, const CopiesByFile& known,
                                            const FunctionLookup& lookup);

}  // namespace harness::exact
