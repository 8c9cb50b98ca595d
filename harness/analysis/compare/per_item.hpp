#pragma once

#include <string>
#include <string_view>

#include "harness/analysis/compare/gate.hpp"

/// When a cost is compared per item, per call or as a total.
namespace harness {

/// Whether the run's regions with items are benchmarks, whose items are their iterations.
bool has_benchmarks(const Run& run);

/// What a limit in per cent divides the sums of one scope in two runs by. `old` may be null.
Per usual_per(const Scope* old, const Scope& scope, bool is_by_clock);

/// Whether the scope has fewer "calls" or "items" than `old`, which may be null.
bool has_fewer(const Scope* old, const Scope& scope, std::string_view name);

/// What the check's limit says to divide by, or else is taken to mean.
Per per_of(const Check& check);

/// Why the quantity of that scope has no such quotient; empty if it has.
std::string why_undivided(const Quantity& quantity, const Scope* scope, Per per);

/// Why a check of growth would compare unequal work, with the remedy; empty if it would not. Both
/// of its scopes have the divisor.
std::string why_other_work(const Check& check);

}  // namespace harness
