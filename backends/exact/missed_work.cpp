#include "backends/exact/missed_work.hpp"

#include <algorithm>

#include "harness/base/text.hpp"

namespace harness::exact {

std::optional<std::string> handed_work(const Observations& observed,
                                       trace::OverlapTable::Scope scope, const trace::Counts& own) {
  const auto found = observed.overlaps.find(scope);
  if (found == observed.overlaps.end() || !may_lack_work(found->second, own.instructions)) {
    return std::nullopt;
  }
  return std::string(found->second.has_started_threads
                         ? "it started other threads or processes, whose work is not part of it"
                         : "other threads or processes ran meanwhile, and any work that it handed "
                           "to them is not part of it") +
         "; measure the code that they run, or the whole program";
}

std::vector<std::string> missed_by_function(const Observations& observed, const CopiesByFile& known,
                                            const FunctionLookup& lookup) {
  std::vector<std::string> missed;
  const trace::InlinedCode counted = code_to_count(known);
  for (const auto& [path, copies] : lookup.copies()) {
    const std::string file = quote(file_name(path));
    if (copies.has_ambiguous) {
      missed.push_back("the DWARF of " + file +
                       " does not tell which overload was inlined; name it without its parameters");
    } else if (!copies.ranges.empty() && !counted.contains(path)) {
      missed.push_back(
          "its inlined copies in " + file + " were not counted, since " +
          (known.contains(path) ? "there are too many" : "that file was loaded during the run") +
          "; mark it __attribute__((noinline))");
    }
  }
  if (observed.totals.partial_calls != 0) {
    missed.emplace_back(
        "a caller has its first part inlined, and no DWARF shows where; build with -g, or mark it "
        "__attribute__((noinline))");
  }
  if (auto handed =
          handed_work(observed, trace::OverlapTable::kFunction, observed.totals.watched)) {
    missed.push_back(std::move(*handed));
  }
  return missed;
}

std::optional<std::string> misattributed_work(const Observations& observed,
                                              const FunctionLookup& lookup) {
  for (const auto& [path, copies] : lookup.copies()) {
    if (!copies.has_unscoped) continue;
    return "the DWARF of " + quote(file_name(path)) +
           " does not tell the namespace or class of what was inlined; build with -g";
  }
  if (observed.totals.merged_blocks == 0) return std::nullopt;
  return "the compiler merged an inlined copy of it with equal code of another function; mark it "
         "__attribute__((noinline))";
}

bool has_inlined_calls(const Observations& observed, const FunctionLookup& lookup) {
  return observed.totals.inlined_blocks != 0 ||
         std::ranges::any_of(lookup.copies(),
                             [](const auto& file) { return file.second.is_in_itself; });
}

}  // namespace harness::exact
