#pragma once

#include <string>
#include <vector>

#include "backends/exact/account.hpp"
#include "backends/exact/events.hpp"
#include "backends/exact/function_lookup.hpp"
#include "harness/result/event_list.hpp"
#include "harness/result/execution.hpp"

namespace harness::exact {

/// Turns what an engine counted into a run's counters and warnings.
struct ResultBuilder {
  std::vector<Event> events;
  const Target* target = nullptr;
  Limits limits;
  std::string program;   ///< its path
  std::string function;  ///< the one that is watched; empty for none
  Modelling modelling;
  CopiesByFile copies;  ///< of the function, as they were known before the run

  /// The function's counts if one is watched, else the whole program's.
  [[nodiscard]] const trace::Counts& scope_of(const trace::Totals& totals) const;

  /// The counters of just those events that cannot be counted.
  [[nodiscard]] std::vector<Counter> refusals() const;

  /// A counter for each event; modelled ones are unavailable until analysis. `has_losses`
  /// says that part of the run is missing.
  [[nodiscard]] std::vector<Counter> counters_of(const trace::Counts& counts,
                                                 bool has_losses) const;

  void describe(const Account& account, const ExitStatus& ending, Run& run) const;

  /// `log` is what the program's runtime reported, which alone knows the item counts.
  void describe_regions(const Account& account, std::string_view log, Run& run) const;

  /// Adds the phases to what the two above have described, and returns what analysis needs for
  /// the mix, the modelled counters and a profile.
  [[nodiscard]] std::optional<Recording> record(const Account& account, Run& run) const;

  /// What the plugin needs for that.
  [[nodiscard]] std::optional<Core> core_to_record() const;
};

/// For where the addresses of a program cannot be fixed.
void warn_of_random_addresses(Run& run);

}  // namespace harness::exact
