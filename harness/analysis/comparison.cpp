#include "harness/analysis/comparison.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

/// The sides of one origin.
using Group = std::vector<size_t>;

/// The same file may be named twice, and is then two groups.
std::vector<Group> groups_of(const std::vector<Side>& sides) {
  std::vector<Group> groups;
  for (size_t index = 0; index < sides.size(); ++index) {
    const Side& side = sides[index];
    const auto same = std::find_if(groups.rbegin(), groups.rend(), [&](const Group& group) {
      return sides[group.front()].origin == side.origin;
    });
    if (same == groups.rend() || std::any_of(same->begin(), same->end(), [&](size_t other) {
          return sides[other].run->label == side.run->label;
        })) {
      groups.push_back({index});
    } else {
      same->push_back(index);
    }
  }
  return groups;
}

std::string origin_name(const Side& side) {
  return side.origin.empty() ? "now" : side.origin == "-" ? "standard input" : side.origin;
}

/// Runs of one label are told apart by their files, or else by number.
void name_sides(std::vector<Side>& sides) {
  std::map<std::string, std::multiset<std::string>> origins;
  for (const Side& side : sides) origins[side.run->label].insert(side.origin);
  std::map<std::string, int> copies;
  for (Side& side : sides) {
    const std::multiset<std::string>& same = origins[side.run->label];
    side.name = side.run->label;
    if (same.size() != same.count(side.origin)) {
      side.name =
          origins.size() == 1 ? origin_name(side) : side.name + " (" + origin_name(side) + ")";
    }
    if (same.count(side.origin) > 1) {
      const int copy = ++copies[side.name];
      side.name += " #" + std::to_string(copy);
    }
  }
}

std::optional<size_t> group_named(const std::vector<Side>& sides, const std::vector<Group>& groups,
                                  const std::string& name) {
  if (name.empty()) return 0;
  for (size_t index = 0; index < groups.size(); ++index) {
    if (sides[groups[index].front()].origin == name) return index;
  }
  return std::nullopt;
}

size_t side_named(const std::vector<Side>& sides, const std::string& name) {
  std::vector<std::string> names;
  std::vector<size_t> labelled;
  for (const Side& side : sides) {
    if (side.name == name) return names.size();
    if (side.run->label == name) labelled.push_back(names.size());
    names.push_back(quote(side.name));
  }
  if (const auto number = parse_number<size_t>(name);
      number && *number >= 1 && *number <= sides.size()) {
    return *number - 1;
  }
  throw Error(
      "--baseline " + quote(name) + (labelled.empty() ? " names no run" : " names several runs"),
      "give a number from 1 to " + std::to_string(sides.size()) + ", or one of " +
          join(names, ", "));
}

bool share_a_label(const std::vector<Side>& sides, const Group& first, const Group& second) {
  return std::find_first_of(first.begin(), first.end(), second.begin(), second.end(),
                            [&](size_t one, size_t other) {
                              return sides[one].run->label == sides[other].run->label;
                            }) != first.end();
}

/// The old side may be several files, one for each target: those at the start that have no label in
/// common, and whose labels come again later.
void join_old_groups(const std::vector<Side>& sides, std::vector<Group>& groups) {
  const auto comes_again = [&](size_t index) {
    return std::any_of(groups.begin() + 2, groups.end(), [&](const Group& later) {
      return share_a_label(sides, groups[index], later);
    });
  };
  while (groups.size() > 2 && !sides[groups[1].front()].origin.empty() &&
         !share_a_label(sides, groups[0], groups[1]) && comes_again(0) && comes_again(1)) {
    groups[0].insert(groups[0].end(), groups[1].begin(), groups[1].end());
    groups.erase(groups.begin() + 1);
  }
}

bool should_pair(const std::vector<Side>& sides, const std::vector<Group>& groups,
                 const Group& base, bool is_gated) {
  if (groups.size() < 2) return false;
  if (is_gated && base.size() > 1 && !sides[base.front()].origin.empty()) return true;
  return std::any_of(groups.begin(), groups.end(), [&](const Group& group) {
    return &group != &base && (base.size() > 1 || group.size() > 1) &&
           share_a_label(sides, group, base);
  });
}

/// Puts each baseline before the runs of its label, and the runs that have none last.
std::vector<Side> paired(std::vector<Side> sides, const std::vector<Group>& groups,
                         const Group& base) {
  std::vector<Side> ordered;
  std::set<size_t> placed(base.begin(), base.end());
  for (const size_t index : base) {
    const size_t baseline = ordered.size();
    ordered.push_back(sides[index]);
    ordered.back().is_baseline = true;
    ordered.back().is_reference = !ordered.back().origin.empty();
    std::vector<std::string> lacking;
    for (const Group& group : groups) {
      if (&group == &base) continue;
      const auto match = std::find_if(group.begin(), group.end(), [&](size_t other) {
        return sides[other].run->label == sides[index].run->label;
      });
      if (match == group.end()) {
        const std::string& origin = sides[group.front()].origin;
        lacking.push_back(origin.empty() ? "the runs just made" : quote(origin));
        continue;
      }
      ordered.push_back(sides[*match]);
      ordered.back().baseline = baseline;
      placed.insert(*match);
    }
    // The new runs may be spread over several files.
    if (ordered.size() == baseline + 1) ordered[baseline].missing_from = std::move(lacking);
  }
  for (size_t index = 0; index < sides.size(); ++index) {
    if (!placed.contains(index)) ordered.push_back(std::move(sides[index]));
  }
  return ordered;
}

}  // namespace

Comparison arrange(const Result& result, const Arrangement& arrangement) {
  std::vector<Side> sides;
  for (const Run& run : result.runs) {
    const size_t index = sides.size();
    sides.push_back({.run = &run,
                     .origin = index < arrangement.origins.size() ? arrangement.origins[index] : "",
                     .scopes = scopes_of(run)});
  }
  name_sides(sides);
  const bool is_assumed =
      arrangement.baseline.empty() &&
      std::ranges::none_of(sides, [](const Side& side) { return side.origin.empty(); });
  std::vector<Group> groups = groups_of(sides);
  if (arrangement.baseline.empty()) join_old_groups(sides, groups);
  const std::optional<size_t> group = group_named(sides, groups, arrangement.baseline);
  if (group && should_pair(sides, groups, groups[*group], arrangement.is_gated)) {
    return {paired(std::move(sides), groups, groups[*group]), true, is_assumed};
  }
  size_t baseline = group ? groups[*group].front() : side_named(sides, arrangement.baseline);
  // Ratios to a run that failed would all be missing. A gate must not change its baseline, though.
  if (arrangement.baseline.empty() && !arrangement.is_gated) {
    const auto first = std::find_if_not(sides.begin(), sides.end(), has_failed);
    if (first != sides.end()) baseline = static_cast<size_t>(first - sides.begin());
  }
  for (Side& side : sides) side.baseline = baseline;
  sides[baseline].baseline.reset();
  sides[baseline].is_baseline = true;
  sides[baseline].is_reference = groups.size() > 1 && !sides[baseline].origin.empty();
  return {std::move(sides), false, is_assumed};
}

bool has_failed(const Side& side) { return side.scopes.empty(); }

}  // namespace harness
