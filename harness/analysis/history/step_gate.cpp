#include "harness/analysis/history/step_gate.hpp"

#include <algorithm>

#include "harness/base/text.hpp"

namespace harness {

StepGate::StepGate(const GateOptions& options)
    : options_(&options),
      judges_growth_(std::ranges::any_of(
          options.limits, [](const Limit& limit) { return limit.kind != Limit::Kind::Fixed; })),
      current_{.is_paired = true, .is_baseline_named = judges_growth_} {
  for (const Limit& limit : options.limits) rulings_.push_back({&limit, {}});
}

std::vector<size_t> StepGate::place_sides(const Sequence& sequence, size_t step,
                                          std::vector<Side> runs) {
  const HistoryStep& own = sequence.steps[step];
  const bool is_baseline = judges_growth_ && step == 0;
  std::vector<Side>& sides = current_.sides;
  std::vector<size_t> series_of_sides = baseline_series_;
  sides.resize(baseline_series_.size());
  for (size_t series = 0; series < own.runs.size(); ++series) {
    std::optional<size_t> baseline;
    if (const size_t* place = find_by(baseline_series_, std::identity(), series)) {
      baseline = static_cast<size_t>(place - baseline_series_.data());
      sides[*baseline].missing_from.assign(own.runs[series] == nullptr ? 1 : 0, quote(own.name));
    }
    if (own.runs[series] == nullptr) continue;
    series_of_sides.push_back(series);
    sides.push_back(
        {.run = own.runs[series],
         .name = own.runs.size() == 1 ? own.name : sequence.series[series] + " (" + own.name + ")",
         .origin = own.name,
         .scopes = std::move(runs[series].scopes),
         .baseline = baseline,
         .is_baseline = is_baseline,
         .is_reference = is_baseline});
  }
  if (is_baseline) baseline_series_ = series_of_sides;
  return series_of_sides;
}

void StepGate::note_rulings(const Verdict& verdict) {
  for (auto& [limit, by_step] : rulings_) {
    Ruling ruling = verdict.obstacles.empty() ? Ruling::Held : Ruling::Undecided;
    for (const Check& check : verdict.checks) {
      const Ruling own = check.judgement.ruling;
      if (check.limit == limit && ruling != Ruling::Broke && own != Ruling::Held) ruling = own;
    }
    by_step.back() = ruling;
  }
  // As in one comparison, noise gives way to a limit that broke, and nothing else does.
  const auto is_undecided = [](const Check& check) {
    return check.judgement.ruling == Ruling::Undecided;
  };
  has_obstacle_ = has_obstacle_ || !verdict.obstacles.empty() ||
                  std::ranges::any_of(verdict.checks, is_undecided);
  if (verdict.ruling != Ruling::Held && verdict_.ruling != Ruling::Broke)
    verdict_.ruling = verdict.ruling;
  if (has_obstacle_) verdict_.ruling = Ruling::Undecided;
}

bool StepGate::is_news(const CheckKey& key, Ruling ruling) {
  if (ruling == Ruling::Broke) return broken_.insert(key).second;
  if (ruling != Ruling::Held) return doubted_.emplace(key, ruling).second;
  broken_.erase(key);
  return false;
}

void StepGate::judge_step(const Sequence& sequence, size_t step, std::vector<Side> runs) {
  const std::vector<size_t> series = place_sides(sequence, step, std::move(runs));
  for (auto& limit : rulings_) limit.second.emplace_back();
  if (judges_growth_ && step == 0 && sequence.steps.size() > 1) return;

  const Verdict verdict = apply_limits(current_, options_->limits, options_->allows_incomplete);
  note_rulings(verdict);
  std::vector<size_t> news;
  for (size_t index = 0; index < verdict.checks.size(); ++index) {
    const Check& check = verdict.checks[index];
    const CheckKey key(check.limit, series[static_cast<size_t>(check.side - current_.sides.data())],
                       check.scope->kind, check.scope->name,
                       (check.quantity != nullptr ? check.quantity : check.baseline)->name);
    if (is_news(key, check.judgement.ruling)) {
      news.push_back(index);
    } else {
      ++verdict_.unlisted[check.judgement.ruling];
    }
  }
  if (!news.empty()) {
    const Verdict lasting =
        apply_limits(kept_.emplace_back(current_), options_->limits, options_->allows_incomplete);
    for (const size_t index : news) verdict_.checks.push_back(lasting.checks[index]);
  }
  for (const auto list : {&Verdict::obstacles, &Verdict::warnings, &Verdict::spared}) {
    for (const std::string& text : verdict.*list) {
      if (said_.insert(replace_all(text, sequence.steps[step].name, "")).second)
        (verdict_.*list).push_back(text);
    }
  }
}

}  // namespace harness
