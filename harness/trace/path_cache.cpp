#include "harness/trace/path_cache.hpp"

#include <utility>

namespace harness::trace {

[[gnu::always_inline]] inline PathCache::Set& PathCache::set_of(const uint32_t* key,
                                                                uint32_t context) {
  std::array<uint64_t, 4> words{};
  static_assert(sizeof words == sizeof(Key));
  std::memcpy(words.data(), key, sizeof words);
  const uint64_t hash = (words[0] + context) * 0x9e3779b97f4a7c15U + words[1] * 0xc2b2ae3d27d4eb4fU +
                        words[2] * 0x165667b19e3779f9U + words[3] * 0xd6e8feb86659fd93U;
  return sets_[hash >> (64 - bits_)];
}

size_t PathCache::replay_known(std::span<const uint32_t> log, size_t left,
                               const std::vector<const Block*>& blocks, ThreadCounter& counter) {
  const uint32_t context = counter.context();
  const size_t start = left;
  // What the counter has not been given yet. It is less than nothing after an event, by the steps
  // of that path which it has.
  uint64_t instructions = 0;
  uint64_t branches = 0;
  for (; left > kSteps; left -= kSteps) {
    const uint32_t* const key = &log[left - kSteps];
    const auto is_it = [&](const Path& path) {
      return std::memcmp(path.key.data(), key, sizeof(Key)) == 0 && path.context == context;
    };
    Path* path = set_of(key, context).data();
    if (!is_it(*path) && !is_it(*++path)) break;
    ++path->count;
    for (unsigned events = path->events; events != 0; events &= events - 1) {
      const auto step = static_cast<size_t>(std::countr_zero(events));
      counter.skip_to(path->block(step - 1, blocks), instructions + path->instructions[step - 1],
                      branches + path->branches[step - 1]);
      counter.follow_frames(path->block(step, blocks));
      instructions = -uint64_t{path->instructions[step]};
      branches = -uint64_t{path->branches[step]};
    }
    instructions += path->instructions[kSteps];
    branches += path->branches[kSteps];
  }
  if (left != start) {
    counter.skip_to(*blocks[log[left]], instructions, branches);
    if (counter.edges() != nullptr) counter.edges()->break_chain();
  }
  return left;
}

void PathCache::add(const uint32_t* key, const std::vector<const Block*>& blocks,
                    ThreadCounter& counter) {
  Path path{.context = counter.context()};
  std::memcpy(path.key.data(), key, sizeof(Key));
  for (size_t step = 1; step <= kSteps; ++step) {
    const Block& block = path.block(step, blocks);
    const uint32_t instructions = path.instructions[step - 1] + block.instructions;
    if (instructions > UINT8_MAX) return;
    path.instructions[step] = static_cast<uint8_t>(instructions);
    path.branches[step] = path.branches[step - 1] + block.branches;
    if (counter.must_follow(path.block(step - 1, blocks), block)) path.events |= 1U << step;
  }
  if (path.events != 0 && counter.has_context_in_frames()) return;

  // A program with much code gets a larger cache.
  if (++added_ > sets_.size() && bits_ < kMostBits) {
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
    counter.edges()->add_edge(path.context, path.block(step - 1, blocks), path.block(step, blocks),
                              count);
  }
}

void PathCache::flush(const std::vector<const Block*>& blocks, ThreadCounter& counter) {
  for (Set& set : sets_) {
    for (Path& path : set) record(path, blocks, counter);
  }
}

}  // namespace harness::trace
