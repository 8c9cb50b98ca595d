#include "harness/analysis/compare/comparison.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

/// The sides of one origin.
using Group = std::vector<size_t>;

/// Whether the two may be an older and a newer run of one program: their labels are the same, and
/// so are their targets, where known.
bool has_same_label(const Side& first, const Side& second) {
  const std::string& target = first.run->target;
  return first.run->label == second.run->label &&
         (target == second.run->target || target.empty() || second.run->target.empty());
}

Group same_label_in(const std::vector<Side>& sides, const Group& group, size_t index) {
  Group found;
  std::ranges::copy_if(group, std::back_inserter(found),
                       [&](size_t other) { return has_same_label(sides[other], sides[index]); });
  return found;
}

/// Where there is only one origin, a run that comes again starts another group: the file was named
/// twice, or is a saved comparison.
std::vector<Group> groups_of(const std::vector<Side>& sides) {
  const bool has_one_origin =
      std::ranges::count(sides, sides.front().origin, &Side::origin) == std::ssize(sides);
  std::vector<Group> groups;
  for (size_t index = 0; index < sides.size(); ++index) {
    const std::string& origin = sides[index].origin;
    const auto same = std::find_if(groups.rbegin(), groups.rend(), [&](const Group& group) {
      return sides[group.front()].origin == origin;
    });
    if (same == groups.rend() || (!origin.empty() && same != groups.rbegin()) ||
        (has_one_origin && !same_label_in(sides, *same, index).empty())) {
      groups.push_back({index});
    } else {
      same->push_back(index);
    }
  }
  return groups;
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
      const std::string revision = fact_text(side.run->commit, fact::kRevisionName);
      if (!revision.empty()) side.name += " (" + revision + ")";
      const int copy = ++copies[side.name];
      if (revision.empty() || copy > 1) side.name += " #" + std::to_string(copy);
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
  for (const Side& side : sides) {
    if (side.name == name) return names.size();
    names.push_back(quote(side.name));
  }
  if (const auto number = parse_number<size_t>(name);
      number && *number >= 1 && *number <= sides.size()) {
    return *number - 1;
  }
  for (size_t index = 0; index < sides.size(); ++index) {
    if (sides[index].run->series == name) return index;
  }
  const bool is_label =
      std::ranges::any_of(sides, [&](auto& side) { return side.run->label == name; });
  throw Error("--baseline " + quote(name) + (is_label ? " names several runs" : " names no run"),
              "give a number from 1 to " + std::to_string(sides.size()) + ", or one of " +
                  join(names, ", "));
}

bool share_a_label(const std::vector<Side>& sides, const Group& first, const Group& second) {
  return std::ranges::any_of(
      first, [&](size_t index) { return !same_label_in(sides, second, index).empty(); });
}

/// The old side may be several files, one for each target or program: those whose labels are new
/// and come again later. For a gate it is also all that stand before the first label that comes
/// again, so that a missing file is noticed.
void join_old_groups(const std::vector<Side>& sides, std::vector<Group>& groups, bool is_gated) {
  std::vector<bool> repeats(groups.size());
  std::vector<bool> comes_again(groups.size());
  for (size_t first = 0; first < groups.size(); ++first) {
    for (size_t later = first + 1; later < groups.size() && !repeats[first]; ++later) {
      if (share_a_label(sides, groups[first], groups[later]))
        comes_again[first] = repeats[later] = true;
    }
  }
  const auto first_repeat =
      static_cast<size_t>(std::find(repeats.begin(), repeats.end(), true) - repeats.begin());
  if (first_repeat == groups.size() || !(is_gated || comes_again[0])) return;
  std::vector<Group> joined = {groups[0]};
  for (size_t index = 1; index < groups.size(); ++index) {
    const Group& group = groups[index];
    const bool is_old = !sides[group.front()].origin.empty() &&
                        (comes_again[index] || (is_gated && index < first_repeat));
    if (is_old) {
      joined[0].insert(joined[0].end(), group.begin(), group.end());
    } else {
      joined.push_back(group);
    }
  }
  groups = std::move(joined);
}

bool has_several_series(const std::vector<Side>& sides, const Group& group) {
  const Run& first = *sides[group.front()].run;
  const auto is_of_it = [&](size_t index) {
    const Run& run = *sides[index].run;
    return !run.parameters.empty() && run.series == first.series && run.target == first.target;
  };
  return group.size() > 1 && !std::ranges::all_of(group, is_of_it);
}

bool should_pair(const std::vector<Side>& sides, const std::vector<Group>& groups,
                 const Group& base, bool is_gated) {
  if (groups.size() < 2) return false;
  if (is_gated && has_several_series(sides, base) && !sides[base.front()].origin.empty())
    return true;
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
    // Runs of one label in one file are paired in their order, and the last takes any that are
    // left.
    const Group alike = same_label_in(sides, base, index);
    const auto place = static_cast<size_t>(std::ranges::find(alike, index) - alike.begin());
    std::vector<std::string> lacking;
    for (const Group& group : groups) {
      if (&group == &base) continue;
      Group matches = same_label_in(sides, group, index);
      if (matches.size() <= place) {
        const std::string& origin = sides[group.front()].origin;
        lacking.push_back(origin.empty() ? "the runs just made" : quote(origin));
      }
      if (index != alike.back()) matches.resize(std::min(matches.size(), place + 1));
      for (size_t match = place; match < matches.size(); ++match) {
        ordered.push_back(sides[matches[match]]);
        ordered.back().baseline = baseline;
        placed.insert(matches[match]);
      }
    }
    // The new runs may be spread over several files.
    if (ordered.size() == baseline + 1) ordered[baseline].missing_from = std::move(lacking);
  }
  for (size_t index = 0; index < sides.size(); ++index) {
    if (!placed.contains(index)) ordered.push_back(std::move(sides[index]));
  }
  return ordered;
}

/// Makes `chosen` the baseline of all sides. In a sweep, the runs of its series stand for it, and
/// each is the baseline only of the runs that had the same values.
void compare_with(size_t chosen, const std::vector<Group>& groups, std::vector<Side>& sides) {
  const Run& run = *sides[chosen].run;
  std::map<Facts, size_t> baselines = {{run.parameters, chosen}};
  const Group& group =
      *find_first(groups, [&](const Group& each) { return is_among(chosen, each); });
  for (const size_t index : run.parameters.empty() ? Group() : group) {
    const Run& other = *sides[index].run;
    if (other.series == run.series) baselines.try_emplace(other.parameters, index);
  }
  std::set<size_t> used;
  for (size_t index = 0; index < sides.size(); ++index) {
    Side& side = sides[index];
    const auto baseline = baselines.find(side.run->parameters);
    if (baseline == baselines.end()) continue;
    side.is_baseline = baseline->second == index;
    side.is_reference = side.is_baseline && groups.size() > 1 && !side.origin.empty();
    if (side.is_baseline) continue;
    side.baseline = baseline->second;
    used.insert(baseline->second);
  }
  for (const auto& [values, index] : baselines) {
    if (!values.empty() && groups.size() > 1 && !used.contains(index))
      sides[index].missing_from = {"the other runs"};
  }
}

}  // namespace

Comparison arrange(const Result& result, const Arrangement& arrangement) {
  std::vector<Side> sides;
  for (const Run& run : result.runs) {
    const size_t index = sides.size();
    sides.push_back({.run = &run,
                     .origin = index < arrangement.origins.size() ? arrangement.origins[index] : "",
                     .scopes = scopes_of(run, arrangement.has_functions)});
  }
  name_sides(sides);
  const bool is_named = !arrangement.baseline.empty();
  std::vector<Group> groups = groups_of(sides);
  if (!is_named) join_old_groups(sides, groups, arrangement.is_gated);
  const std::optional<size_t> group = group_named(sides, groups, arrangement.baseline);
  if (group && should_pair(sides, groups, groups[*group], arrangement.is_gated)) {
    return {paired(std::move(sides), groups, groups[*group]), true, is_named};
  }
  size_t baseline = group ? groups[*group].front() : side_named(sides, arrangement.baseline);
  // Ratios to a run that failed would all be missing. A gate must not change its baseline, though.
  if (!is_named && !arrangement.is_gated) {
    const auto first = std::find_if_not(sides.begin(), sides.end(), has_failed);
    if (first != sides.end()) baseline = static_cast<size_t>(first - sides.begin());
  }
  compare_with(baseline, groups, sides);
  return {std::move(sides), false, is_named};
}

std::string origin_name(const Side& side) {
  return side.origin.empty() ? "now" : side.origin == "-" ? "standard input" : side.origin;
}

bool has_failed(const Side& side) { return side.scopes.empty(); }

}  // namespace harness
