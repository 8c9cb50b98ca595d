#pragma once

#include "harness/result/size_detail.hpp"

namespace harness {

/// Works out which memory each section lies in, fills in the regions' use, infers
/// regions for what lies in none, and warns of a layout that will do harm. Before, a section's
/// `flash` says that it has contents, and `ram` that it is writable.
void place_sections(SizeDetail& detail);

/// Whether an operating system maps the file into memory, so that it has no regions of its own.
bool is_hosted(const SizeDetail& detail);

/// Overlays share their RAM, which is counted once; thread-local data is that of one thread.
uint64_t ram_of(const SizeDetail& detail);

}  // namespace harness
