#pragma once

#include "harness/analysis/compare/comparison.hpp"
#include "harness/analysis/compare/gate.hpp"
#include "harness/analysis/profile/listing.hpp"
#include "harness/report/compare/compare_view.hpp"
#include "harness/report/document.hpp"
#include "harness/report/html/page_data.hpp"
#include "harness/report/report.hpp"
#include "harness/result/result.hpp"

/// The data of each part of the page.
namespace harness::html {

/// Its text, or [text, style] if it has a style.
Data cell_data(const Cell& cell);

Data part_data(const Document::Part& part);

/// The value with its unit and the sign of its bound; "-" if there is none.
std::string counter_text(const Counter& counter);

/// "exact", "modelled, lower bound".
std::string source_text(const Counter& counter);

/// The tables, footnotes and notes of a comparison.
Data comparison_data(const CompareView& view);

/// Each scope that has an instruction mix, with its counts in each run; null if none has.
Data mix_data(const Comparison& comparison);

/// Null if no limit was given.
Data verdict_data(const Verdict* verdict);

/// The tables and plots of a history.
Data history_data(const History& history);

/// How the run was made, and each number of the whole program.
Data about_data(const Side& side);

/// Null if the run has none.
Data regions_data(const Run& run);

/// Stack and heap; null if the run says nothing of them.
Data memory_data(const Run& run);

/// Functions, calls, trees and files, as script/profile.js reads them; null if there is no profile.
Data profile_data(const Run& run, const Report& report);

/// Each file of a profile with its counts and coverage, and its text unless `listings` is null.
Data files_data(const Run& run, const profile::Listings* listings);

/// The coverage of each of the user's files and of all; null if the run has none.
Data coverage_data(const Run& run);

/// For each function its instructions, or null. They are given for the hottest functions and then
/// for the user's, until the page would grow too large.
std::vector<Data> disassemblies_data(const Run& run, profile::Listings& listings);

/// The inventory and its overview; null if the run has none.
Data size_data(const Run& run);

/// What grew from the baseline of a side to it; null unless both have an inventory. If the
/// baseline has none, and runs are not paired, the first side that has one stands in.
Data size_changes_data(const Comparison& comparison, const Side& side);

}  // namespace harness::html
