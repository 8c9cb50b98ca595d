#include "harness/analysis/size/diff_totals.hpp"

namespace harness {
namespace {

using Part = std::optional<DiffAmount> DiffRow::*;

Counter total_named(const Run& run, const SizeDiff& diff, const std::string& name) {
  const Counter* const counter = find_counter(run.size, name);
  if (counter != nullptr && !diff.has_list) return *counter;
  return unsupported(name, "a list of functions does not give it", "name the ELF files");
}

std::vector<Counter> totals_in(const Run& run, const SizeDiff& diff, Part part) {
  uint64_t size = 0;
  std::optional<uint64_t> instructions;
  for (const DiffRow& row : diff.rows) {
    const DiffAmount amount = (row.*part).value_or(DiffAmount{});
    size += amount.size;
    if (amount.instructions) instructions = instructions.value_or(0) + *amount.instructions;
  }
  const auto total = [&](const char* name) { return total_named(run, diff, name); };
  Counter code = diff.has_list && instructions ? counted("", *instructions, Source::Exact)
                                               : total("static_instructions");
  code.name = "instructions";
  return {
      total("text"),  total("data"), total("bss"), counted("size", size, Source::Exact, "bytes"),
      total("flash"), total("ram"),  code};
}

}  // namespace

DiffTotals totals_of(const Result& result, const SizeDiff& diff) {
  return {totals_in(result.runs.at(0), diff, &DiffRow::before),
          totals_in(result.runs.at(1), diff, &DiffRow::after)};
}

}  // namespace harness
