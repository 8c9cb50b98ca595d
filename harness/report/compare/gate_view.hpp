#pragma once

#include <string>

#include "harness/analysis/compare/gate.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/grid.hpp"
#include "harness/report/remark.hpp"

namespace harness {

/// A verdict as it is shown.
struct GateView {
  Cell headline;
  Grid rows;  ///< the checks that are beyond their limit, or too noisy
  /// The functions behind those, why the gate cannot judge, and its warnings and notes.
  Remarks remarks;
};

GateView view_of(const Verdict& verdict, Charset charset);

/// "held", "noise", "broke" or "undecided".
std::string_view to_string(Ruling ruling);

}  // namespace harness
