#include "harness/trace/edge_recorder.hpp"

namespace harness::trace {

using Branch = EdgeRecord::Branch;

EdgeRecorder::EdgeRecorder(EdgeTable& table, const Core& core)
    : code_(core.caches.instructions),
      predictor_(core.predictor_entries),
      data_(core.caches.data),
      last_(core.caches.last),
      table_(table),
      core_(core),
      region_sets_{{{}, 0}} {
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
  position_ = pair_of(context_.packed(), 0);
  break_chain();
}

void EdgeRecorder::inherit(const EdgeRecorder& parent) {
  start_thread(parent.context_.phase);
  set_flags(parent.context_.is_paused, parent.context_.is_watched);
  after_main_ = parent.after_main_;
}

void EdgeRecorder::start_child() {
  records_.clear();
  unused_ = {};
  recent_.fill(&spare_);
  current_ = &spare_;
  break_chain();
  set_regions({});
}

void EdgeRecorder::set_regions(const std::vector<RegionTable::Id>& open) {
  if (open == open_) return;
  open_ = open;
  const auto [region_set, is_new] = region_sets_.try_emplace(open);
  if (is_new) region_set->second = table_.add_region_set(open);
  context_.region_set = region_set->second;
  note_context();
}

// No edge into a block that ends a phase is ever recorded in that phase, so it always comes here.
void EdgeRecorder::enter_by_search(const Block& from, const Block& block) {
  const Landmark landmark = block.place.landmark;
  if (context_.phase == Context::StartUp && landmark == Landmark::Main) {
    context_.phase = Context::Main;
    if (from.exit.kind == isa::Transfer::Kind::Call) after_main_ = from.end;
  } else if (context_.phase == Context::Main &&
             (landmark == Landmark::Exit || block.address == after_main_)) {
    context_.phase = Context::Exit;
  }
  position_ = pair_of(context_.packed(), 0);
  EdgeRecord* const record = find(pair_of(from.id, block.id), position_);
  if (record->own.block != &block) prepare(*record, from, block);
  if (link_ != &nowhere_) link_->next[block.address != from.end ? 1 : 0] = record->own;
  take(record->own, from);
}

void EdgeRecorder::prepare(EdgeRecord& record, const Block& from, const Block& block) {
  record.own = {&block, &record, {&always_cached_, &always_cached_}};
  if (code_.exists() && block.end != block.address) {
    const uint64_t first = block.address >> code_.shift();
    const uint64_t last = (block.end - 1) >> code_.shift();
    // A longer block goes through all its lines each time.
    record.own.lines = {&code_.stamp_of(first),
                        last <= first + 1 ? &code_.stamp_of(last) : &never_cached_};
  }
  if (!predictor_.exists() || from.branches == 0) return;
  if (from.exit.kind != isa::Transfer::Kind::Jump || !from.exit.target) {
    record.kind = Branch::Other;
  } else if (from.exit.conditional) {
    record.branch = predictor_.index_of(from.last_address);
    record.kind = block.address != from.end ? Branch::Taken : Branch::NotTaken;
  }
}

EdgeRecord* EdgeRecorder::find(uint64_t blocks, uint64_t position) {
  EdgeRecord*& recent = recent_[slot_of(blocks, position)];
  if (recent->blocks == blocks && recent->position == position) return recent;
  if (const auto known = records_.find({blocks, position}); known != records_.end()) {
    return recent = known->second;
  }
  EdgeRecord* const record = table_.add_record(unused_);
  if (record == nullptr) return &spare_;
  recent = record;
  recent->position = position;
  recent->blocks = blocks;
  records_.emplace(Key{blocks, position}, recent);
  return recent;
}

EdgeRecord* EdgeRecorder::correction(const Block& block, uint64_t position, uint32_t first) {
  return find(pair_of(EdgeCount::kNoBlock, block.id),
              pair_of(static_cast<uint32_t>(position >> 32U), first));
}

void EdgeRecorder::move_rest(const Block& block, uint32_t first) {
  if (current_->position >> 32U == position_ >> 32U) return;
  --correction(block, current_->position, first)->count;
  current_ = correction(block, position_, first);
  ++current_->count;
}

void EdgeRecorder::roll_back(const Block& block, uint32_t first, uint32_t end) {
  --correction(block, current_->position, first)->count;
  if (end != block.instructions) ++correction(block, current_->position, end)->count;
}

void EdgeRecorder::predict(const EdgeRecord& record, EdgeRecord& before, const Block& from) {
  if (record.kind == Branch::Other) return predict_target(record, before, from);
  if (predictor_.mispredicts_direction(record.branch, record.kind == Branch::Taken)) {
    add(before.counts, &ModelCounts::branch_misses);
  }
}

[[gnu::noinline]] void EdgeRecorder::predict_target(const EdgeRecord& record, EdgeRecord& before,
                                                    const Block& from) {
  const timing::Branch branch{.address = from.last_address,
                              .next = from.end,
                              .is_conditional = from.exit.conditional,
                              .is_call = from.exit.kind == isa::Transfer::Kind::Call,
                              .is_return = from.exit.kind == isa::Transfer::Kind::Return,
                              .is_direct = from.exit.target.has_value()};
  if (predictor_.mispredicts(branch, record.own.block->address))
    add(before.counts, &ModelCounts::branch_misses);
}

void EdgeRecorder::fetch_and_predict(EdgeRecord& record, EdgeRecord& before, const Block& from) {
  const uint64_t first = record.own.block->address >> code_.shift();
  const uint64_t last = (record.own.block->end - 1) >> code_.shift();
  for (uint64_t line = first; line <= last; ++line) {
    timing::InstructionCache::Stamp& stamp = line == first       ? *record.own.lines[0]
                                             : last == first + 1 ? *record.own.lines[1]
                                                                 : code_.stamp_of(line);
    if (!code_.misses(line, stamp)) continue;
    add(record.counts, &ModelCounts::fetch_misses);
    if (last_.exists() && last_.misses(line << code_.shift()))
      add(record.counts, &ModelCounts::last_fetch_misses);
  }
  if (record.kind != Branch::Unpredicted) predict(record, before, from);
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
  ModelCounts& counts = current_->counts;
  if (missed) add(counts, is_store ? &ModelCounts::store_misses : &ModelCounts::load_misses);
  if (missed_last)
    add(counts, is_store ? &ModelCounts::last_store_misses : &ModelCounts::last_load_misses);
}

}  // namespace harness::trace
