#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "backends/perf_event/definition.hpp"

namespace harness::perf_event {

struct EncodedTerms {
  Code code;
  std::string unit;
  double scale = 1;
};

/// Encodes what stands between the slashes of "cpu/event=0x3c,inv/" or "msr/tsc/" by the PMU's
/// formats. Throws Error for an unknown term or a value that does not fit.
EncodedTerms encode_terms(Sysfs& sysfs, const Pmu& pmu, std::string_view terms);

/// The number in a raw code such as "r1a8" or "r0x1a8".
std::optional<uint64_t> parse_raw_code(std::string_view text);

}  // namespace harness::perf_event
