#include "harness/analysis/statistics.hpp"

#include <cmath>

namespace harness {

// Summing differences from the first sample keeps large, equal counts exact.
double mean(std::span<const double> samples) {
  double sum = 0;
  for (const double sample : samples) sum += sample - samples.front();
  return samples.front() + sum / static_cast<double>(samples.size());
}

std::optional<double> standard_deviation(std::span<const double> samples) {
  if (samples.size() < 2) return std::nullopt;
  const double centre = mean(samples);
  double squares = 0;
  for (const double sample : samples) squares += (sample - centre) * (sample - centre);
  return std::sqrt(squares / static_cast<double>(samples.size() - 1));
}

}  // namespace harness
