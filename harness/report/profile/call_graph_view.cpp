#include <algorithm>
#include <map>

#include "harness/base/text.hpp"
#include "harness/report/names.hpp"
#include "harness/report/profile/profile_parts.hpp"

namespace harness::profile_view {
namespace {

class CallGraphRows {
 public:
  CallGraphRows(const Run& run, const ProfileChoice& choice)
      : run_(run),
        metric_(run.profile->metrics[metric_of(*run.profile, choice)]),
        total_(total_of(run, metric_.name)),
        max_neighbours_(choice.focus.empty() ? std::max<size_t>(choice.max_rows / 3, 1) : SIZE_MAX),
        callers_(run.functions.size()),
        callees_(run.functions.size()) {
    const size_t metric = metric_of(*run.profile, choice);
    for (const Profile::Call& call : run.profile->calls) {
      if (call.calls == 0 && call.inclusive[metric] == 0) continue;
      const auto add_to = [&](Neighbours& neighbours, uint32_t function) {
        Neighbour& sum = neighbours[function];
        sum = {function, sum.calls + call.calls, sum.nested + call.nested,
               sum.cost + call.inclusive[metric]};
      };
      if (call.caller != call.callee) add_to(callers_[call.callee], call.caller);
      if (call.caller != Profile::kNone) add_to(callees_[call.caller], call.callee);
    }
  }

  void add(uint32_t index, Grid& grid) const {
    const Function& function = run_.functions[index];
    const uint64_t inclusive = find_sum(function.inclusive, metric_.name).value_or(0);
    const Profile::Body& body = run_.profile->bodies[index];
    add_neighbours(callers_[index], "  < ", grid);
    grid.rows.push_back(
        {{inclusive_text(inclusive, metric_, body.inclusive_bound), Style::Bold},
         {percent_text(inclusive, total_), Style::Faint},
         {lower_sign(body.calls_bound) + optional_text(function.calls), Style::Bold},
         {brief_name(function.name), Style::Bold}});
    add_neighbours(callees_[index], "  > ", grid);
  }

 private:
  struct Neighbour {
    uint32_t function = 0;
    uint64_t calls = 0;
    uint64_t nested = 0;
    uint64_t cost = 0;
  };
  using Neighbours = std::map<uint32_t, Neighbour>;

  void add_neighbours(const Neighbours& neighbours, const std::string& sign, Grid& grid) const {
    std::vector<Neighbour> sums;
    sums.reserve(neighbours.size());
    for (const auto& [function, sum] : neighbours) sums.push_back(sum);
    std::ranges::stable_sort(sums, std::greater(), &Neighbour::cost);
    for (size_t index = 0; index < sums.size() && index < max_neighbours_; ++index) {
      const Neighbour& sum = sums[index];
      const bool is_recursive = sum.nested != 0 && sum.cost == 0;
      grid.rows.push_back(
          {is_recursive ? Cell{"recursive", Style::Faint} : Cell{inclusive_text(sum.cost, metric_)},
           {is_recursive ? "" : percent_text(sum.cost, total_), Style::Faint},
           {with_commas(sum.calls)},
           {sign + (sum.function != Profile::kNone ? brief_name(run_.functions[sum.function].name)
                                                   : "[start of a thread or handler]")}});
    }
    if (sums.size() <= max_neighbours_) return;
    grid.rows.push_back(
        {{},
         {},
         {},
         {sign + "[" + with_commas(sums.size() - max_neighbours_) + " more]", Style::Faint}});
  }

  const Run& run_;
  const Profile::Metric& metric_;
  uint64_t total_;
  size_t max_neighbours_;
  std::vector<Neighbours> callers_;
  std::vector<Neighbours> callees_;
};

}  // namespace

Document::Part call_graph_part(const Run& run, const ProfileChoice& choice,
                               const std::vector<uint32_t>& functions) {
  Document::Part part{"Call graph: callers above each function, callees below",
                      {{{"inclusive", true}, {"", true}, {"calls", true}, {"function"}}}};
  const CallGraphRows rows(run, choice);
  for (const uint32_t function : functions) {
    if (!part.grid.rows.empty()) part.grid.rows.emplace_back(part.grid.headings.size());
    rows.add(function, part.grid);
  }
  if (has_only_calls(*run.profile)) {
    const auto drop_costs = [](auto& cells) { cells.erase(cells.begin(), cells.begin() + 2); };
    drop_costs(part.grid.headings);
    std::ranges::for_each(part.grid.rows, drop_costs);
  }
  return part;
}

}  // namespace harness::profile_view
