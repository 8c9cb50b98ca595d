#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/analysis/profile/listing.hpp"
#include "harness/report/document.hpp"
#include "harness/result/profile.hpp"

namespace harness {

struct ProfileChoice {
  size_t max_rows = 10;
  std::string metric;  ///< to sort by; empty for the first
  bool by_inclusive = false;
  std::vector<uint32_t> focus;  ///< the functions whose callers and callees to show, and no more
};

/// Totals, the flat profile, the call graph, threads and coverage. The run has a profile.
Document profile_document(const Run& run, const ProfileChoice& choice);

/// A row for each function, for a program to read.
Grid profile_rows(const Run& run, const ProfileChoice& choice);

/// "a.c:12", or else its module.
std::string where_is(const Function& function);

/// The lines of a file from `first` to `last`, beside their counts in the run's profile.
Document::Part source_part(const Run& run, uint32_t file, const profile::Listings& listings,
                           uint32_t first = 1, uint32_t last = UINT32_MAX);

/// The lines of a function's own file that it spans.
Document::Part function_source_part(const Run& run, uint32_t function,
                                    const profile::Listings& listings);

Document::Part disassembly_part(const Run& run, uint32_t function, profile::Listings& listings);

/// The functions in which each region spent most. It has no rows if they were not recorded.
Document::Part regions_part(const Run& run, size_t max_rows);

}  // namespace harness
