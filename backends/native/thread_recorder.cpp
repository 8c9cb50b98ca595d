#include "backends/native/thread_recorder.hpp"

#include <unistd.h>

#include <algorithm>

namespace harness::native {
namespace {

/// A profile keeps this many threads of a process apart.
constexpr uint32_t kThreadsApart = 256;

trace::Counts sum_of_counters(const Context& context) {
  trace::Counts sum;
  for (unsigned length = 1; length <= kLongestBlock; ++length) {
    for (const bool branches : {false, true}) {
      for (unsigned bank = 0; bank < banks_of(length, branches); ++bank) {
        const uint64_t blocks = __atomic_load_n(
            &context.counters[counter_of(length, branches, bank)], __ATOMIC_RELAXED);
        sum.instructions += blocks * length;
        if (branches) sum.branches += blocks;
      }
    }
  }
  for (unsigned length = 1; length <= kLongestUnrolled; ++length) {
    const uint64_t laps = kLaps * __atomic_load_n(&context.rounds[length - 1], __ATOMIC_RELAXED);
    sum.instructions += laps * length;
    sum.branches += laps;
  }
  return sum;
}

}  // namespace

ThreadRecorder::ThreadRecorder(RunRecorder& run, const ThreadRecorder* sibling)
    : run_(run),
      process_(sibling != nullptr ? sibling->process_ : std::make_shared<ProcessProfile>()),
      tally_(claim_tally()),
      counter_(tally_) {
  join_run();
  if (!run_.recording().flows) return;
  flow_ = run_.take_recorder();
  flow_->start_thread(sibling == nullptr ? trace::Context::StartUp : trace::Context::Main);
  counter_.record_in(*flow_);
  if (run_.recording().calls) take_follower();
}

ThreadRecorder::ThreadRecorder(Fork /*tag*/, const ThreadRecorder& parent)
    : run_(parent.run_),
      process_(std::make_shared<ProcessProfile>()),
      tally_(claim_tally()),
      counter_(parent.counter_),
      handlers_(parent.handlers_) {
  if (parent.flow_) {
    flow_ = run_.take_recorder();
    flow_->inherit(*parent.flow_);
    counter_.record_in(*flow_);
  }
  counter_.move_to(tally_);
  join_run();
  if (!parent.calls_) return;
  trace::CallTable& book = *calls_of(run_.ledger());
  *process_ = {.number = ++book.processes, .threads = 1};
  calls_ = std::make_unique<trace::CallRecorder>(book, false);
  calls_->start_child(process_->number, *parent.calls_);
  counter_.profile_in(*calls_);
}

ThreadRecorder::~ThreadRecorder() {
  run_.threads().erase(this);
  if (slot_ != nullptr) release_slot(*slot_, ::getpid());
  if (flow_) run_.give_back(std::move(flow_));
  if (calls_ && process_->threads >= kThreadsApart) {
    process_->idle_followers.push_back(std::move(calls_));
  }
}

trace::ThreadCounts& ThreadRecorder::claim_tally() {
  slot_ = claim_slot(run_.ledger(), ::getpid());
  if (slot_ == nullptr) ++run_.ledger().slotless_threads;
  return slot_ != nullptr ? slot_->tally : spare_;
}

void ThreadRecorder::join_run() {
  tally_.lead.set(0);
  run_.threads().insert(this);
  counter_.record_overlap_in(run_.ledger().overlaps, tallies_of(run_.ledger()),
                             trace::OverlapRecorder::Sampling::ByEngine);
}

// A block that has been logged and not yet read has one instruction at least.
void ThreadRecorder::publish_progress() {
  if (context_ == nullptr) return;
  tally_.lead.set(run_.recording().needs_steps() ? steps_so_far() - taken_steps_ + steps_.size()
                                                 : uncollected().instructions);
}

void ThreadRecorder::read_others() {
  const bool has_scopes = run_.recording().needs_steps() || is_at_marker_ || !notes_.empty() ||
                          counter_.overlap().boundaries() != 0;
  if (!has_scopes || !run_.ledger().overlaps.has_several_threads()) return;
  for (ThreadRecorder* const thread : run_.threads()) thread->publish_progress();
  counter_.overlap().read_others();
}

// A thread stops before the first entry that its log has no room for.
void ThreadRecorder::size_logs(Stop stop) {
  constexpr size_t kFewSteps = size_t{1} << 14U;
  most_notes_ = Context::kNotes;
  most_steps_ = Context::kSteps;
  const bool is_alone = run_.threads().size() == 1;
  if (!is_alone && run_.recording().needs_steps()) {
    most_steps_ = stop == Stop::BeforeWait ? 1 : kFewSteps;
  } else if (!is_alone &&
             counter_.overlap().boundaries() < trace::OverlapRecorder::kBoundariesToSample) {
    most_notes_ = is_at_marker_ ? 1 : 0;
  }
  context_->empty_logs(most_notes_, most_steps_);
}

void ThreadRecorder::take_follower() {
  trace::CallTable& book = *calls_of(run_.ledger());
  if (++process_->threads == 1) process_->number = ++book.processes;
  if (process_->idle_followers.empty()) {
    calls_ = std::make_unique<trace::CallRecorder>(book, false);
    calls_->start_thread(process_->number, process_->threads);
  } else {
    calls_ = std::move(process_->idle_followers.back());
    process_->idle_followers.pop_back();
    calls_->reuse();
  }
  counter_.profile_in(*calls_);
}

void ThreadRecorder::attach(Context& context, CodeCache& cache) {
  context_ = &context;
  cache_ = &cache;
  size_logs(Stop::Other);
}

void ThreadRecorder::stop_at(const PcMapEntry& point, uint64_t rcx) {
  const bool is_counted = point.has(PcMapEntry::Counted);
  if (point.has(PcMapEntry::InRep)) {
    context_->rep_ends += rcx;
  } else if (point.has(PcMapEntry::Noted) && point.done == 0) {
    context_->note_room += kNoteWords;
  }
  if (!run_.recording().needs_steps()) {
    // The logs are counted apart from the tally, so a note that waits there must come first.
    if (context_->note_room <= most_notes_ * kNoteWords) catch_up();
    const bool has_branched = point.has(PcMapEntry::Branches) && point.done == point.length;
    tally_.all.instructions.add(uint64_t{point.laps} * point.length + point.done -
                                (is_counted ? point.length : 0U));
    tally_.all.branches.add(uint64_t{point.laps} + has_branched -
                            (is_counted && point.has(PcMapEntry::Branches)));
  } else if (is_counted && point.done == 0) {
    ++context_->step_room;
    ++taken_steps_;
  } else if (is_counted && point.done != point.length) {
    catch_up();
    counter_.take_back(point.done, point.length);
    rest_ = point.address;
    resumes_ = true;
  }
}

void ThreadRecorder::collect(Stop stop) {
  if (context_ == nullptr) return;
  if (!steps_.empty() || !notes_.empty()) replay();
  // The program could write to its Context, so nothing there is trusted as an index.
  const auto used = [](const auto& log, size_t most, uint64_t room) {
    return std::span(log).first(most).subspan(std::min<uint64_t>(room, most));
  };
  const auto steps = used(context_->steps, most_steps_, context_->step_room - 1);
  const auto notes = used(context_->notes, most_notes_, (context_->note_room - 1) / kNoteWords);
  steps_.assign(steps.begin(), steps.end());
  taken_steps_ += steps.size();
  notes_.assign(notes.begin(), notes.end());
  starts_with_marker_ =
      std::exchange(is_at_marker_, stop == Stop::FullLog && !run_.recording().needs_steps());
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
  counter_.add_rep_iterations(total - std::exchange(booked_.rep_halves, total));
}

void ThreadRecorder::advance_to(const trace::Counts& counts) {
  tally_.all.instructions.add(counts.instructions - booked_.instructions);
  tally_.all.branches.add(counts.branches - booked_.branches);
  add_rep_iterations(counts.rep_halves);
  booked_ = counts;
}

[[gnu::always_inline]] inline void ThreadRecorder::enter(const trace::Block& block) {
  if (resumes_) [[unlikely]] {
    resumes_ = false;
    rest_.reset();
    return counter_.resume(block);
  }
  counter_.follow(block);
}

// A note comes before its `rep` instruction, so the turns of that one show in the next.
void ThreadRecorder::replay_steps() {
  for (size_t left = steps_.size(); left > 0; --left) {
    const uint32_t step = steps_[left - 1];
    const trace::Block& block = block_of(step);
    enter(block);
    for (const uint32_t edge : block.place.inlined_edges) counter_.cross_inlined_edge(edge);
    if (block.instructions != 1) continue;
    if (!block.place.markers.empty()) {
      counter_.mark(block.place.markers.front(), run_.ledger().regions);
    } else if (!notes_.empty() && notes_.back().block == step) {
      notes_.pop_back();
      add_rep_iterations(notes_.empty() ? collected_.rep_halves
                                        : notes_.back().rep_starts - notes_.back().rep_ends);
    }
  }
  notes_.clear();
}

void ThreadRecorder::replay() {
  if (run_.recording().needs_steps()) replay_steps();
  for (; !notes_.empty(); notes_.pop_back()) {
    const Note& note = notes_.back();
    advance_to({note.instructions, note.branches, note.rep_starts - note.rep_ends});
    for (const trace::Marker& marker : block_of(static_cast<uint32_t>(note.block)).place.markers) {
      counter_.mark(marker, run_.ledger().regions);
    }
    if (std::exchange(starts_with_marker_, false)) counter_.overlap().forget_closed();
  }
  advance_to(collected_);
  steps_.clear();
  counter_.overlap().book_others();
  if (run_.ledger().overlaps.has_several_threads()) publish_progress();
}

void ThreadRecorder::count_alone(const LoggedBlock& block) {
  catch_up();
  const trace::Block& described = run_.describe(block);
  if (run_.recording().needs_steps()) return enter(described);
  tally_.all.instructions.add(1);
  tally_.all.branches.add(described.branches);
}

void ThreadRecorder::enter_handler(uint64_t frame, uint64_t address) {
  catch_up();
  if (handlers_.size() == trace::ThreadCounter::kMostNestedHandlers) {
    handlers_.erase(handlers_.begin());
  }
  handlers_.push_back({frame, resumes_ && rest_ == address ? rest_ : std::nullopt});
  resumes_ = false;
  counter_.enter_exception();
}

// Handlers after the one that returns were left by longjmp.
void ThreadRecorder::leave_handler(uint64_t frame, uint64_t address) {
  catch_up();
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
  return {now.instructions - booked_.instructions, now.branches - booked_.branches};
}

uint64_t ThreadRecorder::steps_so_far() const {
  return taken_steps_ + most_steps_ + 1 - __atomic_load_n(&context_->step_room, __ATOMIC_RELAXED);
}

uint64_t ThreadRecorder::progress() const {
  if (context_ == nullptr) return 0;
  return sum_of_counters(*context_).instructions + steps_so_far();
}

}  // namespace harness::native
