#include "harness/trace/edge_recorder.hpp"

namespace harness::trace {

using Edge = Step::Edge;

EdgeRecorder::EdgeRecorder(EdgeTable& book, const Core& core)
    : code_(core.caches.instructions),
      predictor_(core.predictor_entries),
      data_(core.caches.data),
      last_(core.caches.last),
      book_(book),
      core_(core),
      nests_{{{}, 0}} {
  recent_.fill(&spare_);
}

void EdgeRecorder::start_thread(Context::Phase phase) {
  if (std::exchange(is_used_, true)) {
    code_.clear();
    data_.clear();
    last_ = timing::LargeCache(core_.caches.last);
    predictor_ = timing::BranchPredictor(core_.predictor_entries);
  }
  totals_ = &nowhere_.counts;
  context_ = {.phase = phase};
  open_.clear();
  after_main_ = 0;
  note_context();
}

void EdgeRecorder::note_context() {
  place_ = pair_of(context_.packed(), 0);
  lose_place();
}

void EdgeRecorder::inherit(const EdgeRecorder& parent) {
  start_thread(parent.context_.phase);
  set_flags(parent.context_.is_paused, parent.context_.is_watched);
  after_main_ = parent.after_main_;
}

void EdgeRecorder::start_child() {
  steps_.clear();
  unused_ = {};
  recent_.fill(&spare_);
  step_ = &spare_;
  lose_place();
  set_regions({});
}

void EdgeRecorder::set_regions(const std::vector<RegionTable::Id>& open) {
  if (open == open_) return;
  open_ = open;
  const auto [nest, is_new] = nests_.try_emplace(open);
  if (is_new) nest->second = book_.add_nest(open);
  context_.nest = nest->second;
  note_context();
}

// No step into a block that ends a phase is ever made in that phase, so it always comes here.
void EdgeRecorder::enter_by_search(const Block& from, const Block& block) {
  const Landmark landmark = block.place.landmark;
  if (context_.phase == Context::StartUp && landmark == Landmark::Main) {
    context_.phase = Context::Main;
    if (from.exit.kind == isa::Transfer::Kind::Call) after_main_ = from.end;
  } else if (context_.phase == Context::Main &&
             (landmark == Landmark::Exit || block.address == after_main_)) {
    context_.phase = Context::Exit;
  }
  place_ = pair_of(context_.packed(), 0);
  Step* const step = find(pair_of(from.id, block.id), place_);
  if (step->own.block != &block) prepare(*step, from, block);
  if (link_ != &nowhere_) link_->next[block.address != from.end ? 1 : 0] = step->own;
  take(step->own, from);
}

void EdgeRecorder::prepare(Step& step, const Block& from, const Block& block) {
  step.own = {&block, &step, {&always_cached_, &always_cached_}};
  if (code_.exists() && block.end != block.address) {
    const uint64_t first = block.address >> code_.shift();
    const uint64_t last = (block.end - 1) >> code_.shift();
    // A longer block goes through all its lines each time.
    step.own.lines = {&code_.stamp_of(first),
                      last <= first + 1 ? &code_.stamp_of(last) : &never_cached_};
  }
  if (!predictor_.exists() || from.branches == 0) return;
  if (from.exit.kind != isa::Transfer::Kind::Jump || !from.exit.target) {
    step.kind = Edge::Other;
  } else if (from.exit.conditional) {
    step.branch = predictor_.index_of(from.last_address);
    step.kind = block.address != from.end ? Edge::Taken : Edge::NotTaken;
  }
}

Step* EdgeRecorder::find(uint64_t edge, uint64_t place) {
  Step*& recent = recent_[slot_of(edge, place)];
  if (recent->edge == edge && recent->place == place) return recent;
  if (const auto known = steps_.find({edge, place}); known != steps_.end()) {
    return recent = known->second;
  }
  Step* const step = book_.add_step(unused_);
  if (step == nullptr) return &spare_;
  recent = step;
  recent->place = place;
  recent->edge = edge;
  steps_.emplace(Key{edge, place}, recent);
  return recent;
}

Step* EdgeRecorder::correction(const Block& block, uint64_t place, uint32_t first) {
  return find(pair_of(EdgeCount::kNoBlock, block.id),
              pair_of(static_cast<uint32_t>(place >> 32U), first));
}

void EdgeRecorder::move_rest(const Block& block, uint32_t first) {
  if (step_->place >> 32U == place_ >> 32U) return;
  --correction(block, step_->place, first)->count;
  step_ = correction(block, place_, first);
  ++step_->count;
}

void EdgeRecorder::take_back(const Block& block, uint32_t first, uint32_t end) {
  --correction(block, step_->place, first)->count;
  if (end != block.instructions) ++correction(block, step_->place, end)->count;
}

void EdgeRecorder::predict(const Step& step, Step& before, const Block& from) {
  if (step.kind == Edge::Other) return predict_target(step, before, from);
  if (predictor_.mispredicts_direction(step.branch, step.kind == Edge::Taken)) {
    add(before.counts, &ModelCounts::branch_misses);
  }
}

[[gnu::noinline]] void EdgeRecorder::predict_target(const Step& step, Step& before,
                                                    const Block& from) {
  const timing::Branch branch{.address = from.last_address,
                              .next = from.end,
                              .is_conditional = from.exit.conditional,
                              .is_call = from.exit.kind == isa::Transfer::Kind::Call,
                              .is_return = from.exit.kind == isa::Transfer::Kind::Return,
                              .is_direct = from.exit.target.has_value()};
  if (predictor_.mispredicts(branch, step.own.block->address))
    add(before.counts, &ModelCounts::branch_misses);
}

void EdgeRecorder::fetch_and_predict(Step& step, Step& before, const Block& from) {
  const uint64_t first = step.own.block->address >> code_.shift();
  const uint64_t last = (step.own.block->end - 1) >> code_.shift();
  for (uint64_t line = first; line <= last; ++line) {
    timing::InstructionCache::Stamp& stamp = line == first       ? *step.own.lines[0]
                                             : last == first + 1 ? *step.own.lines[1]
                                                                 : code_.stamp_of(line);
    if (!code_.misses(line, stamp)) continue;
    add(step.counts, &ModelCounts::fetch_misses);
    if (last_.exists() && last_.misses(line << code_.shift()))
      add(step.counts, &ModelCounts::last_fetch_misses);
  }
  if (step.kind != Edge::Unpredicted) predict(step, before, from);
}

// An access that spans two lines is one miss at most, as it is one access.
void EdgeRecorder::finish_access(uint64_t first, uint64_t last, bool is_store) {
  bool missed = false;
  bool missed_last = false;
  for (uint64_t line = first >> data_.shift(); line <= last >> data_.shift(); ++line) {
    if (!data_.misses(line)) continue;
    missed = true;
    if (last_.exists() && last_.misses(line << data_.shift())) missed_last = true;
  }
  ModelCounts& counts = step_->counts;
  if (missed) add(counts, is_store ? &ModelCounts::store_misses : &ModelCounts::load_misses);
  if (missed_last)
    add(counts, is_store ? &ModelCounts::last_store_misses : &ModelCounts::last_load_misses);
}

}  // namespace harness::trace
