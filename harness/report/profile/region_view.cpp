#include <algorithm>

#include "harness/base/text.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/profile/profile_view.hpp"
#include "harness/result/regions.hpp"

namespace harness {

Document::Part regions_part(const Run& run, size_t max_rows) {
  // A suite's rows are what its profile is read for, so this list is longer than the others.
  constexpr size_t kMoreRows = 10;
  constexpr size_t kMaxFunctions = 3;
  constexpr uint64_t kLeastPart = 20;  // a twentieth
  Document::Part part{.title = "Hottest functions of each region, by self instructions",
                      .source = std::string(to_string(Source::Exact))};
  size_t regions = 0;
  for (const Region& region : run.regions) {
    uint64_t total = 0;
    for (const auto& function : region.functions) total += function.second;
    if (total == 0 || regions++ / kMoreRows >= max_rows) continue;
    const Per per = has_items(region) ? Per::Item : Per::Call;
    const auto divisor = static_cast<double>(
        per == Per::Item ? region.items : std::max<uint64_t>(region.outermost, 1));
    for (size_t index = 0; index < region.functions.size(); ++index) {
      const auto& [name, count] = region.functions[index];
      const bool is_minor = index >= kMaxFunctions || count < total / kLeastPart;
      if (index > 0 && is_minor && max_rows != SIZE_MAX) break;
      const double share = static_cast<double>(count) / divisor;
      add_row(part.grid,
              {{{"region"}, {index == 0 ? region.name : ""}},
               {{"self", true},
                {share < 1000 ? decimal_text(share, decimals_for(share)) : whole_text(share)}},
               {{""}, {index == 0 ? per_text(per, run) : "", Style::Faint}},
               {{"", true},
                {share_text(static_cast<double>(count), static_cast<double>(total)), Style::Faint}},
               {{"function"}, {brief_name(name)}}});
    }
  }
  if (regions > 0 && (regions - 1) / kMoreRows >= max_rows)
    part.notes.push_back(plural(regions - max_rows * kMoreRows, "more region") +
                         "; --all shows them");
  return part;
}

}  // namespace harness
