#include "backends/native/thread_recorder.hpp"

#include <unistd.h>

#include <algorithm>

namespace harness::native {
namespace {

trace::Counts sum_of_counters(const Context& context) {
  trace::Counts sum;
  for (unsigned length = 1; length <= kMaxBlockLength; ++length) {
    for (const bool branches : {false, true}) {
      for (unsigned bank = 0; bank < banks_of(length, branches); ++bank) {
        const uint64_t blocks = __atomic_load_n(
            &context.counters[counter_of(length, branches, bank)], __ATOMIC_RELAXED);
        sum.instructions += blocks * length;
        if (branches) sum.branches += blocks;
      }
    }
  }
  for (unsigned length = 1; length <= kMaxUnrolledLength; ++length) {
    const uint64_t iterations =
        kUnrollFactor * __atomic_load_n(&context.unrolled_counters[length - 1], __ATOMIC_RELAXED);
    sum.instructions += iterations * length;
    sum.branches += iterations;
  }
  return sum;
}

}  // namespace

ThreadRecorder::ThreadRecorder(RunRecorder& run, const ThreadRecorder* sibling)
    : run_(run),
      process_(sibling != nullptr ? sibling->process_ : std::make_shared<ProcessProfile>()),
      counts_(claim_counts()),
      counter_(counts_) {
  join_run();
  if (!run_.recording.edges) return;
  take_edge_recorder();
  edges_->start_thread(sibling == nullptr ? trace::Context::StartUp : trace::Context::Main);
  counter_.record_edges_in(*edges_);
  if (run_.recording.calls) take_follower();
}

ThreadRecorder::ThreadRecorder(Fork /*tag*/, const ThreadRecorder& parent)
    : run_(parent.run_),
      process_(std::make_shared<ProcessProfile>()),
      counts_(claim_counts()),
      counter_(parent.counter_),
      handlers_(parent.handlers_) {
  if (parent.edges_) {
    take_edge_recorder();
    edges_->inherit(*parent.edges_);
    counter_.record_edges_in(*edges_);
  }
  counter_.move_to(counts_);
  join_run();
  if (!parent.calls_) return;
  trace::CallTable& table = *calls_of(run_.shared);
  process_->number = ++table.processes;
  process_->threads = 1;
  calls_ = std::make_unique<trace::CallRecorder>(table, has_parts(run_.recording.models.core));
  calls_->start_child(process_->number, *parent.calls_);
  counter_.record_calls_in(*calls_);
}

ThreadRecorder::~ThreadRecorder() {
  if (cache_ != nullptr && !has_siblings()) process_->paths.flush(cache_->descriptions(), counter_);
  run_.threads.erase(this);
  if (slot_ != nullptr) release_slot(*slot_, ::getpid());
  if (edges_) run_.idle_edge_recorders.push_back(std::move(edges_));
  if (calls_ && process_->threads >= trace::CallRecorder::kMaxSeparateThreads) {
    process_->idle_followers.push_back(std::move(calls_));
  }
}

trace::ThreadCounts& ThreadRecorder::claim_counts() {
  slot_ = claim_slot(run_.shared, ::getpid());
  if (slot_ == nullptr) ++run_.shared.slotless_threads;
  return slot_ != nullptr ? slot_->counts : spare_;
}

void ThreadRecorder::join_run() {
  counts_.lead.set(0);
  run_.threads.insert(this);
  counter_.record_overlap_in(run_.shared.overlaps, thread_counts_of(run_.shared),
                             trace::OverlapRecorder::Sampling::ByEngine);
}

// A block that has been logged and not yet read has one instruction at least.
void ThreadRecorder::publish_progress() {
  if (context_ == nullptr) return;
  counts_.lead.set(run_.recording.needs_block_log()
                       ? blocks_so_far() - taken_blocks_ + block_log_.size()
                       : uncollected().instructions);
}

void ThreadRecorder::read_others() {
  const bool has_scopes = run_.recording.needs_block_log() || is_at_marker_ ||
                          !snapshots_.empty() || counter_.overlap().boundaries() != 0;
  if (!has_scopes || !run_.shared.overlaps.has_several_threads()) return;
  for (ThreadRecorder* const thread : run_.threads) thread->publish_progress();
  counter_.overlap().read_others();
}

// A thread stops before the first snapshot that there is no room for, and soon after such a block.
void ThreadRecorder::size_logs(Stop stop) {
  constexpr size_t kShortLog = size_t{1} << 14U;
  max_snapshots_ = Context::kMaxSnapshots;
  size_t blocks = Context::kMaxLoggedBlocks;
  const bool is_alone = run_.threads.size() == 1;
  if (!is_alone && run_.recording.needs_block_log()) {
    blocks = stop == Stop::BeforeWait ? 0 : kShortLog;
  } else if (!is_alone &&
             counter_.overlap().boundaries() < trace::OverlapRecorder::kBoundariesToSample) {
    max_snapshots_ = is_at_marker_ ? 1 : 0;
  }
  context_->snapshot_room = max_snapshots_ * kSnapshotWords + 1;
  context_->log_cursor = log_end_ =
      log_end_ == Context::kLogHalf ? 2 * Context::kLogHalf : Context::kLogHalf;
  context_->log_floor = log_end_ - blocks;
  context_->minus_log_floor = blocks - log_end_;
}

void ThreadRecorder::take_edge_recorder() {
  if (run_.idle_edge_recorders.empty()) {
    edges_ = std::make_unique<trace::EdgeRecorder>(*edges_of(run_.shared), Core{});
  } else {
    edges_ = std::move(run_.idle_edge_recorders.back());
    run_.idle_edge_recorders.pop_back();
  }
}

void ThreadRecorder::take_follower() {
  trace::CallTable& table = *calls_of(run_.shared);
  if (++process_->threads == 1) process_->number = ++table.processes;
  if (process_->idle_followers.empty()) {
    calls_ = std::make_unique<trace::CallRecorder>(table, has_parts(run_.recording.models.core));
    calls_->start_thread(process_->number, process_->threads);
  } else {
    calls_ = std::move(process_->idle_followers.back());
    process_->idle_followers.pop_back();
    calls_->reuse();
  }
  counter_.record_calls_in(*calls_);
}

void ThreadRecorder::attach(Context& context, CodeCache& cache) {
  context_ = &context;
  cache_ = &cache;
  if (has_parts(run_.recording.models.core)) {
    models_ =
        std::make_unique<ThreadModels>(run_.recording.models, context, cache, counter_, run_.helper,
                                       [this](uint32_t id) -> auto& { return block_of(id); });
  }
  size_logs(Stop::Other);
}

void ThreadRecorder::stop_at(const PcMapEntry& state, const Registers& registers) {
  if (models_) models_->stop_at(state, registers);
  const bool is_counted = state.has(PcMapEntry::Counted);
  if (state.has(PcMapEntry::InRep)) {
    context_->rep_ends += registers.general[Rcx];
  } else if (state.has(PcMapEntry::HasSnapshot) && state.executed == 0) {
    context_->snapshot_room += kSnapshotWords;
  }
  if (!run_.recording.needs_block_log()) {
    // A pending snapshot does not include this correction, so it must be replayed first.
    if (context_->snapshot_room <= max_snapshots_ * kSnapshotWords) flush();
    const bool has_branched = state.has(PcMapEntry::Branches) && state.executed == state.length;
    counts_.all.instructions.add(uint64_t{state.iterations} * state.length + state.executed -
                                 (is_counted ? state.length : 0U));
    counts_.all.branches.add(uint64_t{state.iterations} + has_branched -
                             (is_counted && state.has(PcMapEntry::Branches)));
  } else if (is_counted && state.executed == 0) {
    ++context_->log_cursor;
    ++taken_blocks_;
    // The accesses of the iterations so far belong to no block, so they must end a log.
    if (models_ && state.has(PcMapEntry::InRep)) flush();
  } else if (is_counted && state.executed != state.length) {
    flush();
    counter_.roll_back(state.executed, state.length);
    rest_ = state.address;
    resumes_ = true;
  }
}

void ThreadRecorder::collect(Stop stop) {
  if (context_ == nullptr) return;
  if (!block_log_.empty() || !snapshots_.empty()) replay();
  // The program could write to its Context, so nothing there is trusted as an index.
  const uint64_t newest =
      std::clamp<uint64_t>(context_->log_cursor, log_end_ - Context::kLogHalf, log_end_);
  block_log_ = std::span(context_->block_log).first(log_end_).subspan(newest);
  taken_blocks_ += block_log_.size();
  if (models_) models_->collect();
  const auto snapshots = std::span(context_->snapshots)
                             .first(max_snapshots_)
                             .subspan(std::min<uint64_t>(
                                 (context_->snapshot_room - 1) / kSnapshotWords, max_snapshots_));
  snapshots_.assign(snapshots.begin(), snapshots.end());
  starts_with_marker_ =
      std::exchange(is_at_marker_, stop == Stop::FullLog && !run_.recording.needs_block_log());
  size_logs(stop);
  read_others();
  collected_ = sum_of_counters(*context_);
  collected_.rep_halves = context_->rep_starts - context_->rep_ends;
}

const trace::Block& ThreadRecorder::block_of(uint32_t id) {
  const trace::Block*& block = cache_->descriptions().at(id);
  if (block == nullptr) [[unlikely]] {
    block = &run_.describe(cache_->logged_blocks()[id]);
  }
  return *block;
}

void ThreadRecorder::add_rep_iterations(uint64_t total) {
  counter_.add_rep_iterations(total - std::exchange(recorded_.rep_halves, total));
}

void ThreadRecorder::advance_to(const trace::Counts& counts) {
  counts_.all.instructions.add(counts.instructions - recorded_.instructions);
  counts_.all.branches.add(counts.branches - recorded_.branches);
  add_rep_iterations(counts.rep_halves);
  recorded_ = counts;
}

[[gnu::always_inline]] inline void ThreadRecorder::enter(const trace::Block& block) {
  if (resumes_) [[unlikely]] {
    resumes_ = false;
    rest_.reset();
    return counter_.resume(block);
  }
  counter_.follow(block);
}

// A snapshot precedes its `rep` instruction, so that instruction's iterations show in the next one.
void ThreadRecorder::replay_blocks() {
  trace::ModelReplay* const models = models_ ? &models_->replay() : nullptr;
  if (models_) models_->begin(block_log_, resumes_ ? nullptr : counter_.current());
  process_->paths.replay(block_log_, cache_->descriptions(), counter_, models, [&](uint32_t id) {
    const trace::Block& block = block_of(id);
    enter(block);
    for (const uint32_t edge : block.place.inlined_edges) {
      if (models != nullptr) models->reach_instruction(edge);
      counter_.cross_inlined_edge(edge);
    }
    if (block.instructions != 1) return true;
    if (!block.place.markers.empty()) {
      if (models != nullptr) models->reach_instruction(0);
      counter_.mark(block.place.markers.front(), run_.shared.regions);
      return false;
    }
    if (snapshots_.empty() || snapshots_.back().block != id) return true;
    snapshots_.pop_back();
    add_rep_iterations(snapshots_.empty()
                           ? collected_.rep_halves
                           : snapshots_.back().rep_starts - snapshots_.back().rep_ends);
    return false;
  });
  snapshots_.clear();
}

void ThreadRecorder::replay() {
  if (run_.recording.needs_block_log()) replay_blocks();
  for (; !snapshots_.empty(); snapshots_.pop_back()) {
    const Snapshot& snapshot = snapshots_.back();
    advance_to({snapshot.instructions, snapshot.branches, snapshot.rep_starts - snapshot.rep_ends});
    for (const trace::Marker& marker :
         block_of(static_cast<uint32_t>(snapshot.block)).place.markers) {
      counter_.mark(marker, run_.shared.regions);
    }
    if (std::exchange(starts_with_marker_, false)) counter_.overlap().forget_closed();
  }
  advance_to(collected_);
  block_log_ = {};
  counter_.overlap().record_others();
  if (run_.shared.overlaps.has_several_threads()) publish_progress();
}

void ThreadRecorder::count_single_step(const LoggedBlock& block) {
  flush();
  const trace::Block& described = run_.describe(block);
  if (run_.recording.needs_block_log()) return enter(described);
  counts_.all.instructions.add(1);
  counts_.all.branches.add(described.branches);
}

void ThreadRecorder::enter_handler(uint64_t frame, uint64_t address) {
  flush();
  if (handlers_.size() == trace::ThreadCounter::kMaxNestedHandlers) {
    handlers_.erase(handlers_.begin());
  }
  handlers_.push_back({frame, resumes_ && rest_ == address ? rest_ : std::nullopt});
  resumes_ = false;
  counter_.enter_exception();
}

// Handlers after the one that returns were left by longjmp.
void ThreadRecorder::leave_handler(uint64_t frame, uint64_t address) {
  flush();
  const auto own = std::find_if(handlers_.rbegin(), handlers_.rend(),
                                [&](const Handler& handler) { return handler.frame == frame; });
  if (own == handlers_.rend()) return;
  rest_ = own->rest;
  resumes_ = rest_ == address;
  for (auto left = own - handlers_.rbegin() + 1; left > 0; --left) {
    handlers_.pop_back();
    counter_.leave_handler();
  }
}

trace::Counts ThreadRecorder::uncollected() const {
  if (context_ == nullptr) return {};
  const trace::Counts now = sum_of_counters(*context_);
  return {now.instructions - recorded_.instructions, now.branches - recorded_.branches};
}

uint64_t ThreadRecorder::blocks_so_far() const {
  return taken_blocks_ + log_end_ - __atomic_load_n(&context_->log_cursor, __ATOMIC_RELAXED);
}

uint64_t ThreadRecorder::progress() const {
  if (context_ == nullptr) return 0;
  return sum_of_counters(*context_).instructions + blocks_so_far();
}

// One map serves every process, so that each file's symbols are read once.
const trace::Block& RunRecorder::describe(const LoggedBlock& block) {
  std::vector<isa::RawInstruction> instructions;
  for (size_t start = 0; start < block.bytes.size();) {
    const size_t length = x86::split(std::string_view(block.bytes).substr(start)).bytes.size();
    instructions.push_back(
        {block.address + start, {reinterpret_cast<const uint8_t*>(&block.bytes[start]), length}});
    start += length;
  }
  if (instructions.empty()) instructions.push_back({block.address, {}});
  if (block.area == nullptr || !code.needs_file(instructions)) {
    return blocks.describe(instructions, {});
  }
  if (const CodeArea::Extent& extent = block.area->extent(); extent != mapped) {
    mapped = extent;
    code.map(extent.start, extent.end, extent.path, extent.offset);
    if (!extent.path.empty()) shared.modules.add(extent.path);
  }
  return blocks.describe(instructions, code.locate(instructions));
}

}  // namespace harness::native
