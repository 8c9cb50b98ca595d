#pragma once

#include "harness/analysis/profile/listing.hpp"
#include "harness/report/document.hpp"

/// Source and code beside their counts. The run has a profile.
namespace harness {

/// The lines of a file from `first` to `last`.
Document::Part source_part(const Run& run, uint32_t file, const profile::Listings& listings,
                           uint32_t first = 1, uint32_t last = UINT32_MAX);

/// The lines of a function's own file that it spans.
Document::Part function_source_part(const Run& run, uint32_t function,
                                    const profile::Listings& listings);

Document::Part disassembly_part(const Run& run, uint32_t function, profile::Listings& listings);

}  // namespace harness
