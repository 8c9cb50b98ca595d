#pragma once

#include <vector>

#include "harness/analysis/code/function.hpp"
#include "harness/analysis/code/image.hpp"

namespace harness::code {

/// The functions of each text section in turn, by address. Also settles what is data in the text
/// sections, so that nothing but padding and data lies outside the functions.
std::vector<Function> find_functions(Image& image);

}  // namespace harness::code
