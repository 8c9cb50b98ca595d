#include "harness/analysis/size/map_inventory.hpp"
#include "harness/analysis/size/why.hpp"
#include "harness/cli/size/size_inputs.hpp"
#include "harness/cli/size/size_parts.hpp"
#include "harness/report/size/size_formats.hpp"
#include "harness/report/size/why_view.hpp"

namespace harness::cli {

SizeDetail inventory_with_map(const std::string& file, const std::string& map,
                              const SizeOptions& options) {
  return file.empty() ? map_inventory(read_link_map(map), options.regions)
                      : mapped_inventory(file, read_link_map(map), options.regions);
}

bool is_map_file(const std::string& path) { return kind_of_input(path) == InputKind::Map; }

std::string explain_why(const SizeDetail& detail, const std::string& map,
                        const SizeOptions& options, const SizeOutput& output) {
  constexpr size_t kUsualChains = 10;
  LinkMap parsed = read_link_map(map);
  if (!options.why_extract.empty()) read_why_extract(parsed, options.why_extract);
  std::vector<WhyAnswer> answers;
  for (const std::string& name : options.why) {
    for (WhyAnswer& answer : explain(name, parsed, detail)) answers.push_back(std::move(answer));
  }
  if (output.is_sheet()) return render_csv(why_rows(answers));
  return output.render(view_of(detail, answers, options.report.top.value_or(kUsualChains)));
}

}  // namespace harness::cli
