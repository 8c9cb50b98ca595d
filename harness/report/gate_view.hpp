#pragma once

#include <string>
#include <vector>

#include "harness/analysis/compare/gate.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/markup.hpp"

namespace harness {

/// A verdict as it is shown.
struct GateView {
  Cell headline;
  Grid rows;                           ///< those that are beyond their limit, or too noisy
  std::vector<std::string> culprits;   ///< the functions behind those, if both sides are profiles
  std::vector<std::string> obstacles;  ///< why the gate cannot judge
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

GateView view_of(const Verdict& verdict, Alphabet alphabet);

/// "held", "noise", "broke" or "undecided".
std::string_view to_string(Ruling ruling);

}  // namespace harness
