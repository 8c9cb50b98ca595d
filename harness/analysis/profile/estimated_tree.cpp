#include "harness/analysis/profile/estimated_tree.hpp"

#include <algorithm>
#include <map>

namespace harness::profile {

std::vector<Profile::Node> estimated_tree(const std::vector<Profile::Call>& calls) {
  constexpr uint64_t kFinest = 10'000;
  std::multimap<uint32_t, const Profile::Call*> callees;
  std::map<uint32_t, uint64_t> inclusive;
  std::vector<Profile::Node> tree;
  uint64_t total = 0;
  for (const Profile::Call& call : calls) {
    const uint64_t cost = call.inclusive.front();
    callees.emplace(call.caller, &call);
    inclusive[call.callee] += cost;
    if (call.caller != Profile::kNone || cost == 0) continue;
    tree.push_back({Profile::kNone, call.callee, cost});
    total += cost;
  }
  for (uint32_t index = 0; index < tree.size(); ++index) {
    const double share = static_cast<double>(tree[index].self) /
                         static_cast<double>(inclusive[tree[index].function]);
    const auto [first, last] = callees.equal_range(tree[index].function);
    for (auto call = first; call != last; ++call) {
      const uint32_t callee = call->second->callee;
      uint32_t above = index;
      while (above != Profile::kNone && tree[above].function != callee) above = tree[above].parent;
      const uint64_t cost = std::min(
          tree[index].self,
          static_cast<uint64_t>(share * static_cast<double>(call->second->inclusive.front())));
      if (above != Profile::kNone || cost <= total / kFinest) continue;
      tree[index].self -= cost;
      tree.push_back({index, callee, cost});
    }
  }
  return tree;
}

}  // namespace harness::profile
