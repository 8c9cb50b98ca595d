#include "harness/trace/edge_recorder.hpp"

namespace harness::trace {

using Branch = EdgeRecord::Branch;

EdgeRecorder::EdgeRecorder(EdgeTable& table, const Core& core)
    : predictor_(core.predictor_entries),
      caches_(core.caches),
      table_(table),
      core_(core),
      region_sets_{{{}, 0}} {
  recent_.clear(&spare_);
}

void EdgeRecorder::start_thread(Context::Phase phase) {
  if (std::exchange(is_used_, true)) {
    caches_.code.clear();
    caches_.data.clear();
    caches_.last = timing::LargeCache(core_.caches.last);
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
  recent_.clear(&spare_);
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
  if (ends_phase(block)) {
    const bool is_main = context_.phase == Context::StartUp;
    context_.phase = is_main ? Context::Main : Context::Exit;
    if (is_main && from.exit.kind == isa::Transfer::Kind::Call) after_main_ = from.end;
  }
  position_ = pair_of(context_.packed(), 0);
  EdgeRecord* const record = find(pair_of(from.id, block.id), position_);
  if (record->own.block != &block) prepare(*record, from, block);
  if (link_ != &nowhere_) link_->next[block.address != from.end ? 1 : 0] = record->own;
  take(record->own, from);
}

void EdgeRecorder::prepare(EdgeRecord& record, const Block& from, const Block& block) {
  record.own = {&block, &record, {&always_cached_, &always_cached_}};
  if (caches_.code.exists() && block.end != block.address) {
    const uint64_t first = block.address >> caches_.code.shift();
    const uint64_t last = (block.end - 1) >> caches_.code.shift();
    // A longer block goes through all its lines each time.
    record.own.lines = {&caches_.code.stamp_of(first),
                        last <= first + 1 ? &caches_.code.stamp_of(last) : &never_cached_};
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
  EdgeRecord*& recent = recent_.slot_of(mixed(blocks, position));
  if (recent->blocks == blocks && recent->position == position) return recent;
  if (const auto known = records_.find({blocks, position}); known != records_.end()) {
    return recent = known->second;
  }
  EdgeRecord* const record = table_.add_record(unused_);
  if (record == nullptr) return &spare_;
  recent = record;
  recent->position = position;
  recent->blocks = blocks;
  records_.emplace(Key{blocks, position}, record);
  recent_.fit(records_.size(), &spare_);
  return record;
}

EdgeRecord* EdgeRecorder::correction(const Block& block, uint64_t position, uint32_t first) {
  return find(pair_of(EdgeCount::kNoBlock, block.id),
              pair_of(static_cast<uint32_t>(position >> 32U), first));
}

void EdgeRecorder::add_counts(const Block& block, const ModelCounts& counts) {
  if (current_->position >> 32U != position_ >> 32U || current_ == &spare_)
    current_ = correction(block, position_, 0);
  ModelCounts& own = current_->counts;
  own.loads += counts.loads;
  own.stores += counts.stores;
  if ((counts.fetch_misses | counts.load_misses | counts.store_misses | counts.branch_misses) == 0)
    return;
  for (const auto count : std::span(kModelCounts).subspan(2)) add(own, count, counts.*count);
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
  if (predictor_.directions().mispredicts(record.branch, record.kind == Branch::Taken)) {
    add(before.counts, &ModelCounts::branch_misses);
  }
}

[[gnu::noinline]] void EdgeRecorder::predict_target(const EdgeRecord& record, EdgeRecord& before,
                                                    const Block& from) {
  if (predictor_.mispredicts(branch_of(from), record.own.block->address))
    add(before.counts, &ModelCounts::branch_misses);
}

void EdgeRecorder::fetch_and_predict(EdgeRecord& record, EdgeRecord& before, const Block& from) {
  const uint64_t first = record.own.block->address >> caches_.code.shift();
  const uint64_t last = (record.own.block->end - 1) >> caches_.code.shift();
  for (uint64_t line = first; line <= last; ++line) {
    timing::InstructionCache::Stamp& stamp = line == first       ? *record.own.lines[0]
                                             : last == first + 1 ? *record.own.lines[1]
                                                                 : caches_.code.stamp_of(line);
    caches_.fetch(line, stamp, [&](auto count) { add(record.counts, count); });
  }
  if (record.kind != Branch::Unpredicted) predict(record, before, from);
}

void EdgeRecorder::finish_access(uint64_t first, uint64_t last, bool is_store) {
  caches_.access(first, last, is_store, [&](auto count) { add(current_->counts, count); });
}

}  // namespace harness::trace
