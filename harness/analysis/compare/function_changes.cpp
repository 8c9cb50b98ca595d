#include "harness/analysis/compare/function_changes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "harness/base/lists.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/result/profile.hpp"

namespace harness {
namespace {

/// The self cost of each function, or that part of it which it had below `root`.
std::vector<uint64_t> self_costs(const Run& run, const std::string& metric,
                                 const std::string& root) {
  const auto self = [&](const Function& each) { return find_sum(each.self, metric).value_or(0); };
  if (root.empty()) return transformed(run.functions, self);
  std::vector<uint64_t> costs(run.functions.size());
  std::vector<bool> is_below;
  for (const Profile::Node& node : run.profile->tree) {
    is_below.push_back(run.functions[node.function].name == root ||
                       (node.parent != Profile::kNone && is_below[node.parent]));
    if (is_below.back()) costs[node.function] += node.self;
  }
  return costs;
}

bool is_made_of_address(const std::string& name) {
  const std::string_view digits = std::string_view(name).substr(0, name.find('+'));
  return name.starts_with("0x") || name == "[unknown]" ||
         (name.starts_with("sub_") && digits.find_first_of("0123456789") != std::string::npos &&
          digits.find_first_not_of("0123456789abcdef", 4) == std::string::npos);
}

struct Named {
  const Function* function;
  uint64_t self;
  std::string full;
  std::string plain;
};

std::vector<Named> names_in(const Run& run, const std::string& metric, const std::string& root) {
  const std::vector<uint64_t> costs = self_costs(run, metric, root);
  std::vector<Named> names;
  for (size_t index = 0; index < costs.size(); ++index) {
    const Function& function = run.functions[index];
    // One that is too short to time has run all the same.
    const bool is_untimed =
        root.empty() && run.profile->is_probed && function.calls.value_or(0) != 0;
    if (costs[index] == 0 && !is_untimed) continue;
    const std::string& symbol = function.symbol.empty() ? function.name : function.symbol;
    const std::string full = lasting_name(function);
    const bool is_own = is_made_of_address(symbol) || symbol.ends_with("@plt");
    names.push_back({&function, costs[index], full, is_own ? full : plain_name(symbol)});
  }
  return names;
}

}  // namespace

std::string lasting_name(const Function& function) {
  const std::string& symbol = function.symbol.empty() ? function.name : function.symbol;
  if (is_made_of_address(symbol)) return "[unnamed, in " + function.module + "]";
  return symbol.ends_with("@plt") ? function.name : demangle(parent_symbol(symbol));
}

bool has_metric(const Run& run, const std::string& metric) {
  return run.profile && find_by(run.profile->metrics, &Profile::Metric::name, metric) != nullptr;
}

std::string common_metric(const Run& before, const Run& after) {
  if (!before.profile) return "";
  for (const Profile::Metric& metric : before.profile->metrics) {
    if (metric.name != "samples" && has_metric(after, metric.name)) return metric.name;
  }
  return "";
}

std::vector<FunctionChange> function_changes(const Run& before, const Run& after,
                                             const std::string& metric, const std::string& root) {
  const std::vector<Named> old_names = names_in(before, metric, root);
  const std::vector<Named> new_names = names_in(after, metric, root);
  std::map<std::string, FunctionChange> changes;
  // A signature may differ between targets, as size_t does; then the bare name pairs the two.
  const auto add = [&](const std::vector<Named>& names, const std::vector<Named>& others,
                       auto side) {
    std::set<std::string_view> elsewhere;
    for (const Named& other : others) elsewhere.insert(other.full);
    for (const Named& named : names) {
      const bool is_paired = elsewhere.contains(named.full);
      FunctionChange& change = changes[is_paired ? named.full : named.plain];
      change.name = change.name.empty() || change.name == named.full ? named.full : named.plain;
      if (!(change.*side)) change.*side = FunctionChange::Side{};
      FunctionChange::Side& sum = *(change.*side);
      sum.self += named.self;
      if (named.function->calls) sum.calls = sum.calls.value_or(0) + *named.function->calls;
    }
  };
  add(old_names, new_names, &FunctionChange::before);
  add(new_names, old_names, &FunctionChange::after);

  std::vector<FunctionChange> list;
  for (auto& [key, change] : changes) {
    change.growth = static_cast<int64_t>((change.after ? change.after->self : 0) -
                                         (change.before ? change.before->self : 0));
    if (change.growth != 0) list.push_back(std::move(change));
  }
  std::ranges::stable_sort(list, std::greater(),
                           [](const FunctionChange& change) { return std::abs(change.growth); });
  return list;
}

std::vector<ShareChange> share_changes(const Sums& before, double old_divisor, const Sums& after,
                                       double divisor) {
  std::map<std::string_view, ShareChange> changes;
  for (const auto& [name, count] : before)
    changes[name].before = static_cast<double>(count) / old_divisor;
  for (const auto& [name, count] : after)
    changes[name].after = static_cast<double>(count) / divisor;
  std::vector<ShareChange> list;
  for (auto& [name, change] : changes) {
    change.name = name;
    change.growth = change.after.value_or(0) - change.before.value_or(0);
    if (change.growth != 0) list.push_back(change);
  }
  std::ranges::stable_sort(list, std::greater(), [](const ShareChange& change) {
    return std::pair(std::abs(change.growth), change.growth);
  });
  return list;
}

}  // namespace harness
