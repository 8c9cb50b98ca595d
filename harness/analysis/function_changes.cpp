#include "harness/analysis/function_changes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/binary/symbol_name.hpp"
#include "harness/model/profile.hpp"

namespace harness {
namespace {

std::vector<bool> reached_from(const Run& run, const std::string& root) {
  std::vector<bool> reached(run.functions.size(), root.empty());
  std::multimap<uint32_t, uint32_t> callees;
  for (const Profile::Call& call : run.profile->calls) callees.emplace(call.caller, call.callee);
  std::vector<uint32_t> pending;
  for (uint32_t index = 0; index < reached.size(); ++index) {
    if (run.functions[index].name == root) pending.push_back(index);
  }
  while (!pending.empty()) {
    const uint32_t function = pending.back();
    pending.pop_back();
    if (reached[function]) continue;
    reached[function] = true;
    const auto [first, last] = callees.equal_range(function);
    for (auto call = first; call != last; ++call) pending.push_back(call->second);
  }
  return reached;
}

struct Named {
  const Function* function;
  std::string full;
  std::string plain;
};

/// A name that is made of an address means nothing in another build.
std::vector<Named> names_in(const Run& run, const std::string& metric, const std::string& root) {
  const std::vector<bool> reached = reached_from(run, root);
  std::vector<Named> names;
  for (size_t index = 0; index < reached.size(); ++index) {
    const Function& function = run.functions[index];
    if (!reached[index] || find_sum(function.self, metric).value_or(0) == 0) continue;
    const std::string& symbol = function.symbol.empty() ? function.name : function.symbol;
    if (symbol.starts_with("sub_") || symbol.starts_with("0x")) {
      const std::string name = "[unnamed, in " + function.module + "]";
      names.push_back({&function, name, name});
    } else if (symbol.ends_with("@plt")) {
      names.push_back({&function, function.name, function.name});
    } else {
      names.push_back({&function, demangle(parent_symbol(symbol)), plain_name(symbol)});
    }
  }
  return names;
}

}  // namespace

bool has_metric(const Run& run, const std::string& metric) {
  return run.profile && std::ranges::find(run.profile->metrics, metric, &Profile::Metric::name) !=
                            run.profile->metrics.end();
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
      FunctionChange::Side& sum = (change.*side) ? *(change.*side) : (change.*side).emplace();
      sum.self += find_sum(named.function->self, metric).value_or(0);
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

}  // namespace harness
