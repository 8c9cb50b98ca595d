#pragma once

#include <optional>
#include <span>

namespace harness {

/// `samples` is not empty.
double mean(std::span<const double> samples);

/// The sample standard deviation; nothing for fewer than two samples.
std::optional<double> standard_deviation(std::span<const double> samples);

}  // namespace harness
