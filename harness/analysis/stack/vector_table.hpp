#pragma once

#include <vector>

#include "harness/analysis/stack/module.hpp"

namespace harness::stack {

/// Whether the file may be a Cortex-M's firmware, which has a vector table.
bool needs_vector_table(const ElfFile& elf);

/// The handlers in the vector table of a Cortex-M image, each once and the reset handler first.
/// None for any other file.
std::vector<Place> handlers_in(Module& image);

}  // namespace harness::stack
