#pragma once

#include <span>
#include <vector>

#include "harness/analysis/code/function.hpp"
#include "harness/analysis/code/image.hpp"

namespace harness::code {

/// Gives a function its name, aliases and kind from the symbols at its start, if there are any.
void name_function(Function& function, std::span<const Symbol* const> symbols, const Image& image);

/// Finds the parent of each cold piece.
void link_cold_pieces(std::vector<Function>& functions, const Image& image);

}  // namespace harness::code
