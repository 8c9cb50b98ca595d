#include "harness/analysis/history/steps.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "harness/base/lists.hpp"

namespace harness {
namespace {

bool is_dirty(const Facts& commit) {
  const Fact* const dirty = find_fact(commit, fact::kDirty);
  return dirty != nullptr && *dirty == Fact(true);
}

/// A saved name such as HEAD has come to mean another commit.
std::string step_name(const Run& run, const std::string& origin) {
  const std::string hash = fact_text(run.commit, fact::kHash);
  std::string revision = fact_text(run.commit, fact::kRevisionName);
  if (!revision.empty() && (origin.empty() || origin == revision)) return revision;
  if (!hash.empty()) return hash.substr(0, 7) + (is_dirty(run.commit) ? "-dirty" : "");
  return origin.empty() ? "now" : origin == "-" ? "standard input" : origin;
}

using SeriesKey = std::pair<std::string, std::string>;  // a label and a target

/// A commit may have a file for each target. A label that comes again is another step.
std::vector<HistoryStep> group_in_steps(const Result& result,
                                        const std::vector<std::string>& origins) {
  std::vector<HistoryStep> steps;
  std::map<std::pair<std::string, std::string>, size_t> latest;
  std::set<std::pair<size_t, SeriesKey>> taken;
  std::map<std::string, int> copies;
  for (size_t index = 0; index < result.runs.size(); ++index) {
    const Run& run = result.runs[index];
    const std::string name = step_name(run, origins[index]);
    const SeriesKey series(run.label, run.target);
    size_t& step =
        latest.try_emplace({name, fact_text(run.commit, fact::kHash)}, steps.size()).first->second;
    if (taken.contains({step, series})) step = steps.size();
    if (step == steps.size()) {
      const int copy = ++copies[name];
      steps.push_back({copy == 1 ? name : name + " #" + std::to_string(copy), run.commit});
    }
    taken.emplace(step, series);
    steps[step].runs.push_back(&run);
  }
  return steps;
}

/// A rebase gives many commits one date, and a wrong clock may date one before its parent.
void sort_by_date(std::vector<HistoryStep>& steps) {
  std::map<std::string, const Facts*> commits;
  for (const HistoryStep& step : steps)
    commits.emplace(fact_text(step.commit, fact::kHash), &step.commit);
  using Place = std::pair<std::string, size_t>;  // the latest date so far, and the depth
  std::map<std::string, Place> places;
  for (const auto& commit : commits) {
    std::vector<std::string> unplaced;
    std::string hash = commit.first;
    while (commits.contains(hash) && places.try_emplace(hash).second) {
      unplaced.push_back(hash);
      hash = fact_text(*commits.at(hash), fact::kParent);
    }
    for (Place place = value_or(places, hash, {}); !unplaced.empty(); unplaced.pop_back()) {
      const std::string date = fact_text(*commits.at(unplaced.back()), fact::kDate);
      place = date > place.first ? Place(date, 0) : Place(place.first, place.second + 1);
      places[unplaced.back()] = place;
    }
  }
  std::ranges::stable_sort(steps, {}, [&](const HistoryStep& step) {
    return std::pair(places.at(fact_text(step.commit, fact::kHash)), is_dirty(step.commit));
  });
}

/// Puts the runs of each step at the places of their series, and returns the names of those.
std::vector<std::string> align_series(std::vector<HistoryStep>& steps) {
  // Where each step has one run and a label of its own, the labels name steps and not programs.
  std::set<std::string_view> labels;
  const bool names_steps =
      steps.size() > 1 && std::ranges::all_of(steps, [&](const HistoryStep& step) {
        return step.runs.size() == 1 && labels.insert(step.runs.front()->label).second;
      });
  std::map<SeriesKey, size_t> places;
  std::vector<std::string> names;
  for (HistoryStep& step : steps) {
    std::vector<const Run*> aligned;
    for (const Run* run : step.runs) {
      const auto [place, is_new] =
          places.try_emplace({names_steps ? "" : run->label, run->target}, names.size());
      if (is_new) {
        const std::string& name = names_steps ? run->target : run->label;
        names.push_back(is_among(name, names) ? name + " " + run->target : name);
      }
      aligned.resize(names.size());
      aligned[place->second] = run;
    }
    step.runs = std::move(aligned);
  }
  for (HistoryStep& step : steps) step.runs.resize(names.size());
  return names;
}

}  // namespace

Sequence sequence_of(const Result& result, const std::vector<std::string>& origins, bool may_sort) {
  Sequence sequence{.steps = group_in_steps(result, origins)};
  const auto is_undated = [](const HistoryStep& step) {
    return find_fact(step.commit, fact::kDate) == nullptr;
  };
  const HistoryStep* const undated = find_first(sequence.steps, is_undated);
  sequence.is_by_date = may_sort && undated == nullptr;
  if (may_sort && undated != nullptr && !std::ranges::all_of(sequence.steps, is_undated))
    sequence.undated = undated->name;
  if (sequence.is_by_date) sort_by_date(sequence.steps);
  sequence.series = align_series(sequence.steps);
  return sequence;
}

}  // namespace harness
