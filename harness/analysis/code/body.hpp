#pragma once

#include "harness/analysis/code/code.hpp"
#include "harness/analysis/code/image.hpp"

namespace harness::code {

/// The instructions, data, calls and switches of a function, without the counts.
Body read_body(const Code& code, const Image& image, size_t function);

/// The other functions whose address a function computes or loads, in order.
std::vector<size_t> addresses_taken(const Code& code, const Image& image, size_t function);

}  // namespace harness::code
