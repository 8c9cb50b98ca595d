#pragma once

#include <span>
#include <vector>

#include "harness/analysis/code/function.hpp"
#include "harness/analysis/code/image.hpp"

namespace harness::code {

/// The symbols without a type at an address.
std::vector<const Symbol*> labels_at(const TextSection& text, uint64_t address);

/// Appends to `all` the `known` functions of a text section, with an end for those that have none,
/// and new ones for the code between them. `entries` are the addresses that are called, in order.
/// Constants that follow the last function become a Variable of the text section.
void fill_gaps(const Image& image, TextSection& text, std::span<const uint64_t> entries,
               std::vector<Function> known, std::vector<Function>& all);

}  // namespace harness::code
