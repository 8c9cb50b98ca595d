#pragma once

#include <cstdint>
#include <vector>

#include "harness/analysis/code/image.hpp"

namespace harness::code {

/// A Cortex-M's vector table, at the start of a section.
struct VectorTable {
  AddressRange extent;
  std::vector<uint64_t> handlers;
};

/// Empty for another core, or if no section starts like one.
VectorTable find_vector_table(const Image& image);

/// For an ARM or AArch64 text section without mapping symbols: tells literal pools and jump tables
/// from code by the instructions that use them, and ARM from Thumb by symbols, calls and
/// appearance.
void guess_data(const Image& image, TextSection& text);

}  // namespace harness::code
