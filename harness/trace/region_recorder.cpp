#include "harness/trace/region_recorder.hpp"

#include <algorithm>

namespace harness::trace {
namespace {

/// Scopes that are never ended must not take memory without limit.
constexpr size_t kMaxOpenScopes = size_t{1} << 20U;

}  // namespace

Counts RegionRecorder::net(const Counts& now) const { return paused_at_.value_or(now) - own_; }

void RegionRecorder::pause(const Counts& now) {
  if (!paused_at_) paused_at_ = now;
}

bool RegionRecorder::unpause(const Counts& now) {
  if (!paused_at_) return false;
  own_ = now - net(now);
  paused_at_.reset();
  return true;
}

void RegionRecorder::mark(const Marker& marker, const Counts& now, RegionTable& table) {
  pause(now);
  if (marker.kind == MarkerKind::End) end(marker.region, now, table);
  if (marker.kind == MarkerKind::End || marker.kind == MarkerKind::Pause) return;
  Counts after = now;
  ++after.instructions;
  unpause(after);
  if (marker.kind != MarkerKind::Resume) begin(marker, after, table);
}

RegionTable::Sums& RegionRecorder::sums(RegionTable& table, RegionTable::Id region) {
  if (!stripe_) stripe_ = table.next_stripe();
  uses_.resize(RegionTable::kIds + 1);
  return table.sums(*stripe_, region);
}

void RegionRecorder::begin(const Marker& marker, const Counts& now, RegionTable& table) {
  const RegionTable::Id region = marker.region;
  if (region == RegionTable::kInnermost) return;
  ++sums(table, region).begun;
  const size_t scopes = scopes_.size();
  if (marker.kind == MarkerKind::Scope && scopes < kMaxOpenScopes) scopes_.push_back(region);
  if (region == RegionTable::kNoRoom) return;
  if (const uint32_t position = uses_[region].position; position != 0) {
    ++open_[position - 1].depth;
    ++open_.back().reentries;
    return;
  }
  open_.push_back({.scopes = scopes, .net_start = net(now), .raw_start = now});
  open_regions_.push_back(region);
  uses_[region].position = static_cast<uint32_t>(open_.size());
}

void RegionRecorder::pop_call() {
  const int64_t of_others = open_.back().reentries - static_cast<int64_t>(open_.back().depth);
  uses_[open_regions_.back()].position = 0;
  open_regions_.pop_back();
  open_.pop_back();
  if (!open_.empty()) open_.back().reentries += of_others;
}

// Its scopes have most likely been left by longjmp, and will not end.
void RegionRecorder::abandon_call() {
  scopes_.resize(std::min(scopes_.size(), open_.back().scopes));
  pop_call();
}

void RegionRecorder::end(RegionTable::Id region, const Counts& now, RegionTable& table) {
  if (region == RegionTable::kInnermost) {
    if (scopes_.empty()) return;
    region = scopes_.back();
    scopes_.pop_back();
  }
  if (region == RegionTable::kNoRoom) return;
  RegionTable::Sums& totals = sums(table, region);
  Use& use = uses_[region];
  if (use.position == 0) {
    use.inherited != 0 ? --use.inherited : ++totals.strays;
    return;
  }
  if (uint64_t& depth = open_[use.position - 1].depth; depth != 0) {
    --depth;
    ++totals.recursions;
    --open_.back().reentries;
    while (open_.back().reentries < 0) abandon_call();
    return;
  }
  while (open_.size() != use.position) abandon_call();
  RegionTable::record(totals, net(now) - open_.back().net_start, now - open_.back().raw_start);
  pop_call();
  if (!use.has_counted) ++totals.threads;
  use.has_counted = true;
}

void RegionRecorder::start_child(const Counts& before, const Counts& now) {
  own_ = now - (before - own_);
  if (paused_at_) paused_at_ = now - (before - *paused_at_);
  stripe_.reset();
  for (const RegionTable::Id region : open_regions_) {
    uses_[region].inherited += open_[uses_[region].position - 1].depth + 1;
  }
  open_.clear();
  open_regions_.clear();
  for (Use& use : uses_) use = {.inherited = use.inherited};
}

}  // namespace harness::trace
