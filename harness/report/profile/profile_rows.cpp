#include "harness/report/profile/profile_parts.hpp"
#include "harness/report/profile/profile_view.hpp"

namespace harness {

Grid profile_rows(const Run& run, const ProfileChoice& choice) {
  const Profile& profile = *run.profile;
  Grid grid{{{"name"},
             {"module"},
             {"file"},
             {"line", true},
             {"calls", true},
             {"static_instructions", true},
             {"instructions_run", true},
             {"covered"}}};
  for (const Profile::Metric& metric : profile.metrics) {
    grid.headings.insert(grid.headings.end(), {{"self_" + metric.name, true},
                                               {"inclusive_" + metric.name, true},
                                               {"source_" + metric.name}});
  }
  if (profile.is_probed) grid.headings.push_back({"too_short"});
  const auto plain = [](std::optional<uint64_t> number) {
    return Cell{number ? std::to_string(*number) : ""};
  };
  for (const uint32_t index :
       choice.focus.empty() ? profile_view::ranked(run, choice) : choice.focus) {
    const Function& function = run.functions[index];
    const Profile::Body& body = profile.bodies[index];
    std::vector<Cell> row = {{function.name},
                             {function.module},
                             {function.file},
                             {function.line != 0 ? std::to_string(function.line) : ""},
                             plain(function.calls),
                             plain(function.static_instructions),
                             plain(body.instructions_run),
                             {!body.covered   ? ""
                              : *body.covered ? "yes"
                                              : "no"}};
    for (const Profile::Metric& metric : profile.metrics) {
      const Bound own = combine(metric.inclusive_bound, body.inclusive_bound);
      const std::string bound = own != Bound::None ? ", " + std::string(to_string(own)) : "";
      row.insert(row.end(), {plain(find_sum(function.self, metric.name)),
                             plain(find_sum(function.inclusive, metric.name)),
                             {std::string(to_string(metric.source)) + bound}});
    }
    if (profile.is_probed) row.push_back({body.is_too_short ? "yes" : "no"});
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

}  // namespace harness
