#pragma once

#include "harness/analysis/profile/listing.hpp"
#include "harness/report/html/page_data.hpp"

namespace harness::html {

/// Each file of a profile with its counts and coverage, and its text unless `listings` is null.
Data files_data(const Run& run, const profile::Listings* listings);

/// The coverage of each of the user's files and of all; null if the run has none.
Data coverage_data(const Run& run);

/// For each function its instructions, or null. They are given for the hottest functions and then
/// for the user's, until the page would grow too large.
std::vector<Data> disassemblies_data(const Run& run, profile::Listings& listings);

}  // namespace harness::html
