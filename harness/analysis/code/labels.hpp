#pragma once

#include <cstdint>
#include <vector>

#include "harness/analysis/code/code.hpp"
#include "harness/analysis/code/image.hpp"

namespace harness::code {

/// The addresses in the midst of functions that a linked file keeps in tables, in order: the cases
/// of switches and the labels of computed `goto`s.
std::vector<uint64_t> tabled_labels(const Code& code, const Image& image);

}  // namespace harness::code
