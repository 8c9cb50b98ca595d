#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/analysis/compare/quantities.hpp"

/// The rule for when two numbers may be compared: both runs did the same work, to its end, and the
/// numbers were counted in the same way. Tables mark what departs from it, and gates refuse that.
namespace harness {

/// "exited with status 3" or "was killed by signal 11"; empty for a success and if it is not known.
std::string failed_exit_of(const Run& run);

/// Why the run's numbers are not those of all its work: failed_exit_of, "is incomplete", or empty.
std::string failure_of(const Run& run);

/// One way in which two numbers are not the same thing.
struct Difference {
  std::string text;
  std::string remedy;
  bool is_of_targets = false;  ///< two targets always differ so, and a limit still applies
};

/// Both quantities must have values.
std::vector<Difference> differences_of(const Quantity& baseline, const Quantity& quantity);

/// The warnings that a gate gives about a run that it does judge. `baseline` may be null.
std::vector<std::string> cautions_about(const Run* baseline, const Run& run);

/// How a run's behaviour differs from its baseline's, in its output or exit status: sentences whose
/// subject is the run.
std::vector<std::string> behaviour_changes(const Run& baseline, const Run& run);

/// A Run::output, for a message.
std::string output_of(const Facts& output);

/// Whether a model's parameter reports how much of the run it left uncosted. Such a parameter is a
/// result of the run, so two runs may differ in it.
bool is_finding(std::string_view parameter);

/// "exact" and "measured" are unlike, but a scaled count is a measured one.
bool are_alike(Source first, Source second);

/// Whether one number may be divided by the other: an engine and the real CPU make different runs.
bool are_of_one_run(const Counter& first, const Counter& second);

/// "128-bit vectors"; empty if the run's CPU had neither SVE nor RISC-V's V.
std::string vector_length_of(const Run& run);

}  // namespace harness
