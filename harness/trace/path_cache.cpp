#include "harness/trace/path_cache.hpp"

#include <bit>
#include <utility>

namespace harness::trace {
namespace {

/// Step 0 is the block before the path.
const Block& block_at(size_t step, PathKey key, const std::vector<const Block*>& blocks) {
  return *blocks[key[kPathSteps - step]];
}

}  // namespace

bool PathCache::is_event(const Block& from, const Block& to, const ThreadCounter& counter) {
  return (counter.calls_ != nullptr || ThreadCounter::is_followed(to)) &&
         (CallRecorder::may_change_frames(from, to) ||
          FunctionScope::contact_of(from, to) != FunctionScope::Contact::None);
}

bool PathCache::may_change_context(uint32_t index, const std::vector<const Block*>& blocks,
                                   const ThreadCounter& counter) {
  const Block* const block = index < blocks.size() ? blocks[index] : nullptr;
  return block == nullptr || !block->place.markers.empty() || counter.edges()->ends_phase(*block) ||
         is_event(*counter.current_, *block, counter);
}

size_t PathCache::replay_known(std::span<const uint32_t> log, size_t left,
                               const std::vector<const Block*>& blocks, ThreadCounter& counter,
                               ModelReplay* models) {
  const uint32_t context = counter.context();
  const size_t start = left;
  std::array<uint64_t, (Table::kBatch + 1) * kPathSteps> events;
  while (true) {
    const auto paths = table_.find(log.subspan(1), left - 1, context);
    if (paths.empty()) break;
    // All events go into one list, since a loop for each path would be mispredicted.
    uint64_t* last = events.data();
    uint64_t length = 0;
    for (Table::Path* const path : paths) {
      Summary& summary = path->summary;
      if (!crossings_.empty()) {
        const auto own = summary.events;
#pragma GCC unroll 8
        for (size_t index = 0; index < own.size(); ++index) last[index] = own[index] + length;
        last += summary.event_count;
      }
      length += summary.length;
      ++summary.count;
    }
    const auto end = std::bit_cast<Event>(length);
    if (counter.calls_ != nullptr) {
      follow_calls({events.data(), last}, end, *counter.calls_, models, left);
      counter.counts_->all.instructions.add(end.instructions);
      counter.counts_->all.branches.add(end.branches);
    } else {
      follow_scope({events.data(), last}, end, counter);
    }
    left -= end.steps;
  }
  if (left == start) return left;
  counter.current_ = blocks[log[left]];
  if (counter.edges() != nullptr) counter.edges()->break_chain();
  return left;
}

[[gnu::noinline, gnu::flatten]] void PathCache::follow_calls(std::span<const uint64_t> events,
                                                             Event end, CallRecorder& calls,
                                                             ModelReplay* models, size_t left) {
  uint64_t& clock = calls.clock().instructions;
  const uint64_t start = clock;
  Crossing* const crossings = crossings_.data();
  for (const uint64_t word : events) {
    const auto event = std::bit_cast<Event>(word);
    Crossing& crossing = crossings[event.crossing];
    if (models != nullptr) models->reach(left - event.steps);
    clock = start + event.instructions;
    calls.use_guess(&crossing.arc);
    calls.follow(*crossing.from, *crossing.to, static_cast<EdgeKind>(event.kind));
  }
  calls.use_guess(nullptr);
  clock = start + end.instructions;
}

[[gnu::noinline, gnu::flatten]] void PathCache::follow_scope(std::span<const uint64_t> events,
                                                             Event end, ThreadCounter& counter) {
  using Contact = FunctionScope::Contact;
  ThreadCounts& counts = *counter.counts_;
  FunctionScope& scope = counter.scope_;
  Counts given;  // what is in the thread's counts
  const auto count_up_to = [&](const Counts& now, bool is_watched) {
    const Counts more = now - std::exchange(given, now);
    counts.all.instructions.add(more.instructions);
    counts.all.branches.add(more.branches);
    if (!is_watched) return;
    counts.watched.instructions.add(more.instructions);
    counts.watched.branches.add(more.branches);
  };
  const Crossing* const crossings = crossings_.data();
  for (const uint64_t word : events) {
    const auto event = std::bit_cast<Event>(word);
    const Block& from = *crossings[event.crossing].from;
    const Block& to = *crossings[event.crossing].to;
    const auto contact = static_cast<Contact>(event.watched);
    const bool was_inside = scope.inside();
    if (!scope.can_pass(contact)) [[unlikely]] {
      count_up_to({event.instructions, event.branches}, was_inside);
      scope.enter(from, to, counts);
      counter.note_function_scope();
      count_up_to({given.instructions + to.instructions, given.branches + to.branches}, false);
      continue;
    }
    scope.pass(from, to, static_cast<EdgeKind>(event.kind), contact, counts);
    if (scope.inside() == was_inside) [[likely]] {
      continue;
    }
    count_up_to({event.instructions, event.branches}, was_inside);
    counts.is_inside.set(was_inside ? 0 : 1);
    counter.note_function_scope();
  }
  count_up_to({end.instructions, end.branches}, scope.inside());
}

uint32_t PathCache::crossing_of(const Block& from, const Block& to) {
  const auto [known, is_new] = crossing_numbers_.try_emplace(
      pair_of(from.number, to.number), static_cast<uint32_t>(crossings_.size()));
  if (is_new) crossings_.push_back({&from, &to});
  return known->second;
}

void PathCache::add(PathKey key, const std::vector<const Block*>& blocks, ThreadCounter& counter) {
  if (!table_.is_frequent(key, counter.context())) return;
  if (table_.is_full()) flush(blocks, counter);
  Summary summary;
  Event before;
  for (size_t step = 1; step <= kPathSteps; ++step) {
    const Block& from = block_at(step - 1, key, blocks);
    const Block& block = block_at(step, key, blocks);
    if (block.instructions > UINT8_MAX) return;
    if (is_event(from, block, counter)) {
      // Entering or leaving the watched function changes the context of the edges.
      if (counter.edges() != nullptr && counter.calls_ == nullptr) return;
      Event event = before;
      event.kind = static_cast<unsigned>(kind_of(from, block)) & 3U;
      event.watched = static_cast<unsigned>(FunctionScope::contact_of(from, block)) & 3U;
      event.crossing = crossing_of(from, block) & 0xfffffU;
      summary.events.at(summary.event_count++) = std::bit_cast<uint64_t>(event);
    }
    before.instructions = (before.instructions + block.instructions) & 0xffffU;
    before.branches = (before.branches + block.branches) & 0xfffU;
    ++before.steps;
  }
  summary.length = std::bit_cast<uint64_t>(before);
  table_.add(key, counter.context()) = summary;
}

void PathCache::flush(const std::vector<const Block*>& blocks, ThreadCounter& counter) {
  for (const Table::Path& path : table_.paths()) {
    if (path.summary.count == 0 || counter.edges() == nullptr) continue;
    for (size_t step = 1; step <= kPathSteps; ++step) {
      counter.edges()->add_edge(path.context, block_at(step - 1, path.key, blocks),
                                block_at(step, path.key, blocks), path.summary.count);
    }
  }
  table_.clear();
  crossings_.clear();
  crossing_numbers_.clear();
}

}  // namespace harness::trace
