#include "harness/trace/path_cache.hpp"

#include <utility>

namespace harness::trace {

[[gnu::always_inline]] inline PathCache::Set& PathCache::set_of(const uint32_t* key,
                                                                uint32_t context) {
  std::array<uint64_t, 4> words{};
  static_assert(sizeof words == sizeof(Key));
  std::memcpy(words.data(), key, sizeof words);
  const uint64_t hash = (words[0] + context) * 0x9e3779b97f4a7c15U +
                        words[1] * 0xc2b2ae3d27d4eb4fU + words[2] * 0x165667b19e3779f9U +
                        words[3] * 0xd6e8feb86659fd93U;
  return sets_[hash >> (64 - bits_)];
}

template <bool IsProfiled>
size_t PathCache::replay_known(std::span<const uint32_t> log, size_t left,
                               const std::vector<const Block*>& blocks, ThreadCounter& counter,
                               ModelReplay* models) {
  const Block* const* const block = blocks.data();
  const uint32_t context = counter.context();
  const size_t start = left;
  ThreadCounts& counts = *counter.counts_;
  FunctionScope& scope = counter.scope_;
  const uint64_t clock = IsProfiled ? counter.calls_->clock().instructions : 0;
  Counts before;  // the paths before this one
  Counts given;   // what is in the thread's counts
  const auto count_up_to = [&](const Counts& now, bool is_watched) {
    const Counts more = now - std::exchange(given, now);
    counts.all.instructions.add(more.instructions);
    counts.all.branches.add(more.branches);
    if (!is_watched) return;
    counts.watched.instructions.add(more.instructions);
    counts.watched.branches.add(more.branches);
  };

  for (; left > kSteps; left -= kSteps) {
    const uint32_t* const key = &log[left - kSteps];
    const auto is_it = [&](const Path& path) {
      return std::memcmp(path.key.data(), key, sizeof(Key)) == 0 && path.context == context;
    };
    Path* path = set_of(key, context).data();
    if (!is_it(*path) && !is_it(*++path)) break;
    ++path->count;
    const auto after = [&](size_t step) {
      return Counts{before.instructions + path->instructions[step],
                    before.branches + path->branches[step]};
    };
    for (unsigned events = path->events; events != 0; events &= events - 1) {
      const auto step = static_cast<size_t>(std::countr_zero(events));
      const Block& from = path->block(step - 1, block);
      const Block& to = path->block(step, block);
      if constexpr (IsProfiled) {
        if (models != nullptr) models->reach(left - step + 1);
        counter.calls_->clock().instructions = clock + after(step - 1).instructions;
        counter.calls_->follow(from, to);
        continue;
      }
      const bool was_inside = scope.inside();
      if ((path->watched >> step & 1U) != 0) {
        count_up_to(after(step - 1), was_inside);
        scope.enter(from, to, counts);
        counter.note_function_scope();
        count_up_to(after(step), false);
        continue;
      }
      scope.pass(from, to, counts);
      if (scope.inside() == was_inside) continue;
      count_up_to(after(step - 1), was_inside);
      counts.is_inside.set(was_inside ? 0 : 1);
      counter.note_function_scope();
    }
    before = after(kSteps);
  }
  if (left == start) return left;
  count_up_to(before, !IsProfiled && scope.inside());
  if (IsProfiled) counter.calls_->clock().instructions = clock + before.instructions;
  counter.current_ = block[log[left]];
  if (counter.edges() != nullptr) counter.edges()->break_chain();
  return left;
}

template size_t PathCache::replay_known<true>(std::span<const uint32_t>, size_t,
                                              const std::vector<const Block*>&, ThreadCounter&,
                                              ModelReplay*);
template size_t PathCache::replay_known<false>(std::span<const uint32_t>, size_t,
                                               const std::vector<const Block*>&, ThreadCounter&,
                                               ModelReplay*);

void PathCache::add(const uint32_t* key, const std::vector<const Block*>& blocks,
                    ThreadCounter& counter) {
  Path path{.context = counter.context()};
  std::memcpy(path.key.data(), key, sizeof(Key));
  for (size_t step = 1; step <= kSteps; ++step) {
    const Block& from = path.block(step - 1, blocks.data());
    const Block& block = path.block(step, blocks.data());
    const uint32_t instructions = path.instructions[step - 1] + block.instructions;
    if (instructions > UINT8_MAX) return;
    path.instructions[step] = static_cast<uint8_t>(instructions);
    path.branches[step] = path.branches[step - 1] + block.branches;
    if (counter.calls_ == nullptr && !ThreadCounter::is_followed(block)) continue;
    if (block.place.watched_entry || !from.place.inlined_edges.empty() ||
        !block.place.inlined_edges.empty()) {
      path.watched |= 1U << step;
    }
    if (CallRecorder::may_change_frames(from, block)) path.events |= 1U << step;
  }
  path.events |= path.watched;
  // Entering or leaving the watched function changes the context of the edges.
  if (path.events != 0 && counter.edges() != nullptr && counter.calls_ == nullptr) return;

  // A program with much code gets a larger cache.
  if (++added_ > sets_.size() / 4 && bits_ < kMostBits) {
    for (const Set& set : std::exchange(sets_, std::vector<Set>(size_t{1} << ++bits_))) {
      for (const Path& kept : set) {
        Set& larger = set_of(kept.key.data(), kept.context);
        if (kept.context != UINT32_MAX) larger[larger[0].context != UINT32_MAX ? 1 : 0] = kept;
      }
    }
  }
  Set& set = set_of(key, path.context);
  if (set[0].context == UINT32_MAX || set[0].count < set[1].count) std::swap(set[0], set[1]);
  record(set[1], blocks, counter);
  set[1] = path;
  if (set[0].context == UINT32_MAX) std::swap(set[0], set[1]);
}

void PathCache::record(Path& path, const std::vector<const Block*>& blocks,
                       ThreadCounter& counter) {
  const int64_t count = std::exchange(path.count, 0);
  for (size_t step = 1; step <= kSteps && count != 0 && counter.edges() != nullptr; ++step) {
    counter.edges()->add_edge(path.context, path.block(step - 1, blocks.data()),
                              path.block(step, blocks.data()), count);
  }
}

void PathCache::flush(const std::vector<const Block*>& blocks, ThreadCounter& counter) {
  for (Set& set : sets_) {
    for (Path& path : set) record(path, blocks, counter);
  }
}

}  // namespace harness::trace
