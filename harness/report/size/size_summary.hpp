#pragma once

#include "harness/report/size/size_view.hpp"

namespace harness {

/// Each total, with what it means for this file.
Document::Part totals_part(const SizeDetail& detail, const SizeTotals& totals);

Document::Part regions_part(const SizeDetail& detail);

/// With as many digits as the machine's addresses usually have.
std::string address_text(uint64_t address);

}  // namespace harness
