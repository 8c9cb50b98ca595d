#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/analysis/compare/comparison.hpp"
#include "harness/analysis/compare/limit.hpp"

/// Which numbers a limit is on.
namespace harness {

/// The globs that a name which matches nothing may stand for, to be tried in order; none if it has
/// no wildcard. Brackets are first taken as they are, since C++ names have them.
std::vector<std::string> globs_of(std::string_view name);
bool matches_glob(const std::string& glob, const std::string& name);

/// The scopes of a run and its baseline that a limit covers.
class Selection {
 public:
  /// The baseline may be null. Its scopes count too, so that neither a function nor the other
  /// matches of a glob can stand in for a region that has vanished.
  Selection(const Limit& limit, const Side* baseline, const Side& side);

  [[nodiscard]] bool covers(const Scope& scope, const Quantity& quantity) const;

  /// Whether it was one name, rather than a glob or no scope at all.
  [[nodiscard]] bool is_named() const { return limit_.scope && !glob_; }

  /// The scopes that have the name and the quantity, with those of the kind that is meant first.
  [[nodiscard]] const std::vector<const Scope*>& named() const { return named_; }

 private:
  [[nodiscard]] bool names(const Scope& scope) const;

  const Limit& limit_;
  bool is_by_clock_;
  std::optional<std::string> glob_;
  std::optional<Scope::Kind> glob_kind_;  // of KIND:GLOB
  std::vector<const Scope*> named_;
};

/// Whether a framework chose the work of either run. The baseline may be null.
bool is_by_clock(const Side* baseline, const Side& side);

/// Why a run of a framework has no regions to judge, with the remedy.
std::string why_no_regions(const Run& run);

/// What the user may have meant by a limit that matches nothing in `side`.
std::string hint_for(const Limit& limit, const Side& side);

}  // namespace harness
