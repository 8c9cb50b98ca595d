#pragma once

#include <vector>

#include "harness/analysis/size/why.hpp"
#include "harness/report/size/size_view.hpp"

namespace harness {

/// Each answer's chain, and the `top` largest of what its last link pulls in.
Document view_of(const SizeDetail& detail, const std::vector<WhyAnswer>& answers, size_t top);

/// A row for each link of each chain.
Grid why_rows(const std::vector<WhyAnswer>& answers);

}  // namespace harness
