#include "harness/analysis/compare/change.hpp"

#include <cmath>

namespace harness {

Change change_of(const Quantity& baseline, const Quantity& quantity) {
  const double old = baseline.counter.value.value_or(0);
  const double now = quantity.counter.value.value_or(0);
  Change change{.bound = combine(quantity.counter.bound, opposite(baseline.counter.bound)),
                .unlike = differences_of(baseline, quantity)};
  if (baseline.counter.unit != quantity.counter.unit) return change;
  if (old != 0) change.ratio = now / old;
  // If the noise of one side alone covers the difference, that of both would.
  change.margin = margin_of(combine(baseline.uncertainty.value_or(Uncertainty{}),
                                    quantity.uncertainty.value_or(Uncertainty{})));
  change.is_noise = change.margin > 0 && std::abs(now - old) <= change.margin;
  return change;
}

}  // namespace harness
