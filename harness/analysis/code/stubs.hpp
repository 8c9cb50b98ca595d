#pragma once

#include <vector>

#include "harness/analysis/code/function.hpp"
#include "harness/analysis/code/image.hpp"

namespace harness::code {

/// The entries of a procedure linkage table, each named for the slot that it jumps through. What
/// comes before the first has the name of the section.
std::vector<Function> find_stubs(const Image& image, const TextSection& text);

}  // namespace harness::code
