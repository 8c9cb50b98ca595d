#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/analysis/statistics.hpp"
#include "harness/result/result.hpp"

/// Every number of a run as a quantity of a scope, which is all that tables and limits know of it.
namespace harness {

/// Where an engine and a PMU both gave an event, the number that does not bear the event's own name
/// has one of these before it: "modelled-cycles", "measured-instructions".
inline constexpr std::string_view kModelledPrefix = "modelled-";
inline constexpr std::string_view kMeasuredPrefix = "measured-";

struct Quantity {
  /// The same in every run: "instructions" for "instructions:u", "time", "ipc", "calls",
  /// "mix.load", "size.flash", "memory.stack_peak".
  std::string name;
  Counter counter;    ///< under the name that the run has for it
  std::string modes;  ///< those of perf's letters u, k and h that it covers; empty if none apply
  std::optional<Uncertainty> uncertainty;  ///< absent for one sample of something measured
  bool is_interval_assumed = false;        ///< the number of samples is not known

  /// Null for what does not depend on the engine or CPU: sizes, uses of memory, and numbers of
  /// calls.
  const Run* run = nullptr;
  /// For a use of memory on a target that has two engines, which differ in the vDSO and in signals.
  std::string memory_engine;
  bool is_outdated = false;  ///< see has_old_meaning
};

/// Whether the quantity of that name was saved when it still covered more than it does now.
bool has_old_meaning(const Run& run, std::string_view name);

/// Its name without kModelledPrefix.
std::string_view event_of(const Quantity& quantity);

/// Whether it is a size of the file or a use of memory.
bool is_footprint(const Quantity& quantity);

struct Scope {
  enum class Kind { Region, Function, Phase, Program };
  Kind kind = Kind::Program;
  std::string name;  ///< "total" for the program

  /// Whether it is a region or what the run's counters cover, which a limit need not name.
  bool is_primary = true;
  std::vector<Quantity> quantities;
  const Region* region = nullptr;  ///< null unless it is one
};

/// What a sum is divided by before it is shown or judged.
enum class Per { Total, Call, Item };

/// "total", "call" or "item".
std::string_view to_string(Per per);

/// Whether it adds up over calls and items, as IPC, a peak and their own numbers do not.
bool is_sum(const Quantity& quantity);

/// The number of the scope's outermost calls, or of its items if every call gave them. Null if it
/// has none, and for Per::Total.
const Quantity* divisor_of(const Scope* scope, Per per);

/// A quantity of `scope` for each call or item, with its interval. Nothing if it is null or no sum,
/// or if the scope has no such divisor.
std::optional<Quantity> divided(const Quantity* quantity, const Scope* scope, Per per);

/// The bound on a quotient that comes of `bound` on its divisor.
Bound opposite(Bound bound);

/// "region", "function", "phase" or "program".
std::string_view to_string(Scope::Kind kind);

/// "region 'sum'", "main", "the whole program".
std::string describe(const Scope& scope);

/// Regions, functions, phases and then the program, if anything is known of it.
std::vector<Scope> scopes_of(const Run& run, bool with_functions = true);

const Quantity* find_quantity(const Scope* scope, std::string_view name);

/// Finds the scope of the same kind and name as another, among thousands.
class ScopeIndex {
 public:
  /// Null is a list with none. The scopes must outlast this.
  explicit ScopeIndex(const std::vector<Scope>* scopes);
  [[nodiscard]] const Scope* find(const Scope& like) const;

 private:
  std::map<std::pair<Scope::Kind, std::string_view>, const Scope*> scopes_;
};

/// Whether a user may call the quantity `name`: by its own, an alias, or without its section.
bool answers_to(const Quantity& quantity, std::string_view name);

}  // namespace harness
