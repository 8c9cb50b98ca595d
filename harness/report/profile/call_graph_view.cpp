#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/profile/profile_parts.hpp"

namespace harness::profile_view {
namespace {

struct Neighbour {
  uint32_t function = 0;
  uint64_t calls = 0;
  uint64_t nested = 0;
  uint64_t cost = 0;
};
using Neighbours = std::map<uint32_t, Neighbour>;

/// The callers and the callees of each of the functions.
std::map<uint32_t, std::pair<Neighbours, Neighbours>> neighbours_of(
    const Run& run, size_t metric, const std::vector<uint32_t>& functions) {
  std::map<uint32_t, std::pair<Neighbours, Neighbours>> all;
  for (const uint32_t function : functions) all[function];
  for (const Profile::Call& call : run.profile->calls) {
    if (call.calls == 0 && call.inclusive[metric] == 0) continue;
    const auto add_to = [&](Neighbours& neighbours, uint32_t function) {
      Neighbour& sum = neighbours[function];
      sum = {function, sum.calls + call.calls, sum.nested + call.nested,
             sum.cost + call.inclusive[metric]};
    };
    if (call.caller != call.callee && all.contains(call.callee))
      add_to(all[call.callee].first, call.caller);
    if (all.contains(call.caller)) add_to(all[call.caller].second, call.callee);
  }
  return all;
}

}  // namespace

Document::Part call_graph_part(const Run& run, const ProfileChoice& choice,
                               const std::vector<uint32_t>& functions) {
  Document::Part part{"Call graph: callers above each function, callees below",
                      {{{"inclusive", true}, {"", true}, {"calls", true}, {"function"}}}};
  std::vector<std::vector<Cell>>& rows = part.grid.rows;
  const Profile::Metric& metric = run.profile->metrics[metric_of(*run.profile, choice)];
  const uint64_t total = total_of(run, metric.name);
  const size_t max = choice.focus.empty() ? std::max<size_t>(choice.max_rows / 3, 1) : SIZE_MAX;
  const auto add_neighbours = [&](const Neighbours& neighbours, const std::string& sign) {
    std::vector<Neighbour> sums = transformed(neighbours, &Neighbours::value_type::second);
    std::ranges::stable_sort(sums, std::greater(), &Neighbour::cost);
    for (const Neighbour& sum : std::span(sums).first(std::min(max, sums.size()))) {
      const bool is_recursive = sum.nested != 0 && sum.cost == 0;
      rows.push_back(
          {is_recursive ? Cell{"recursive", Style::Faint} : Cell{inclusive_text(sum.cost, metric)},
           {is_recursive ? "" : percent_text(sum.cost, total), Style::Faint},
           {with_commas(sum.calls)},
           {sign + (sum.function != Profile::kNone ? brief_name(run.functions[sum.function].name)
                                                   : "[start of a thread or handler]")}});
    }
    if (sums.size() <= max) return;
    rows.push_back(
        {{}, {}, {}, {sign + "[" + with_commas(sums.size() - max) + " more]", Style::Faint}});
  };

  const auto neighbours = neighbours_of(run, metric_of(*run.profile, choice), functions);
  for (const uint32_t index : functions) {
    const Function& function = run.functions[index];
    const Profile::Body& body = run.profile->bodies[index];
    const uint64_t inclusive = find_sum(function.inclusive, metric.name).value_or(0);
    if (!rows.empty()) rows.emplace_back(part.grid.headings.size());
    add_neighbours(neighbours.at(index).first, "  < ");
    rows.push_back({{inclusive_text(inclusive, metric, body.inclusive_bound), Style::Bold},
                    {percent_text(inclusive, total), Style::Faint},
                    {lower_sign(body.calls_bound) + optional_text(function.calls), Style::Bold},
                    {brief_name(function.name), Style::Bold}});
    add_neighbours(neighbours.at(index).second, "  > ");
  }
  if (has_only_calls(*run.profile)) {
    const auto drop_costs = [](auto& cells) { cells.erase(cells.begin(), cells.begin() + 2); };
    drop_costs(part.grid.headings);
    std::ranges::for_each(part.grid.rows, drop_costs);
  }
  return part;
}

}  // namespace harness::profile_view
