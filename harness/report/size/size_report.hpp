#pragma once

#include <optional>

#include "harness/analysis/size/request.hpp"
#include "harness/report/report.hpp"

namespace harness {

/// The report of `size`. It refers to `analysis`.
Report size_report(const SizeAnalysis& analysis, const SizeRequest& request,
                   std::optional<size_t> top);

}  // namespace harness
