#pragma once

#include <functional>

#include "harness/analysis/code/code.hpp"
#include "harness/analysis/code/image.hpp"

namespace harness::code {

/// Gives what tabled_labels() does. Few functions need it.
using LabelSource = std::function<const std::vector<uint64_t>&()>;

/// The instructions, data, calls and switches of a function, without the counts.
Body read_body(const Code& code, const Image& image, size_t function, const LabelSource& labels);

/// The other functions whose address a function computes or loads, in order.
std::vector<size_t> addresses_taken(const Code& code, const Image& image, size_t function);

}  // namespace harness::code
