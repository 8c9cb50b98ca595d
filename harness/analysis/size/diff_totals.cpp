#include "harness/analysis/size/diff_totals.hpp"

#include "harness/result/known_counters.hpp"

namespace harness {
namespace {

using Part = std::optional<DiffAmount> DiffRow::*;

std::vector<Counter> totals_in(const Run& run, const SizeDiff& diff, Part part) {
  DiffAmount sum;
  for (const DiffRow& row : diff.rows) sum += (row.*part).value_or(DiffAmount{});
  const auto total = [&](const KnownCounter& known) {
    const Counter* const counter = find_counter(run.size, known);
    if (counter != nullptr && !diff.has_list) return *counter;
    return unsupported(std::string(known.name), "a list of functions does not give it",
                       "name the ELF files");
  };
  Counter code = diff.has_list && sum.instructions ? counted("", *sum.instructions, Source::Exact)
                                                   : total(known::kStaticInstructions);
  code.name = "instructions";
  return {total(known::kText),
          total(known::kData),
          total(known::kBss),
          counted("size", sum.size, Source::Exact, "bytes"),
          total(known::kFlash),
          total(known::kRam),
          code};
}

}  // namespace

DiffTotals totals_of(const Result& result, const SizeDiff& diff) {
  return {totals_in(result.runs.at(0), diff, &DiffRow::before),
          totals_in(result.runs.at(1), diff, &DiffRow::after)};
}

}  // namespace harness
