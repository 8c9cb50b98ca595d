#pragma once

#include <vector>

#include "harness/analysis/stack/module.hpp"

namespace harness::stack {

/// Whether the file is firmware, which has handlers of its own.
bool takes_interrupts(const ElfFile& elf);

/// The handlers in the vector table of a Cortex-M image, each once and the reset handler first.
/// None for any other file.
std::vector<Place> handlers_in(Module& image);

}  // namespace harness::stack
