#include "harness/trace/edge_recorder.hpp"

namespace harness::trace {

using Branch = EdgeModels::Branch;

EdgeRecorder::EdgeRecorder(EdgeTable& table, const Core& core)
    : has_models_(has_parts(core)),
      predictor_(core.predictor_entries),
      caches_(core.caches),
      table_(table),
      core_(core),
      region_sets_{{{}, 0}} {}

void EdgeRecorder::start_thread(Context::Phase phase) {
  if (std::exchange(is_used_, true)) {
    caches_.code.clear();
    caches_.data.clear();
    caches_.last = timing::LargeCache(core_.caches.last);
    predictor_ = timing::BranchPredictor(core_.predictor_entries);
  }
  totals_ = &spare_models_.counts;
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
  records_ = {};
  unused_ = {};
  unused_models_ = {};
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
  if (has_models_ && record->models->lines[0] == nullptr) prepare(*record->models, from, block);
  if (link_ != &nowhere_) link_->next[block.address != from.end ? 1 : 0] = {&block, record};
  take(*record, from, block);
}

void EdgeRecorder::prepare(EdgeModels& models, const Block& from, const Block& block) {
  models.lines = {&always_cached_, &always_cached_};
  if (caches_.code.exists() && block.end != block.address) {
    const uint64_t first = block.address >> caches_.code.shift();
    const uint64_t last = (block.end - 1) >> caches_.code.shift();
    // A longer block goes through all its lines each time.
    models.lines = {&caches_.code.stamp_of(first),
                    last <= first + 1 ? &caches_.code.stamp_of(last) : &never_cached_};
  }
  if (!predictor_.exists() || from.branches == 0) return;
  if (from.exit.kind != isa::Transfer::Kind::Jump || !from.exit.target) {
    models.kind = Branch::Other;
  } else if (from.exit.conditional) {
    models.branch = predictor_.index_of(from.last_address);
    models.kind = block.address != from.end ? Branch::Taken : Branch::NotTaken;
  }
}

EdgeRecord* EdgeRecorder::find(uint64_t blocks, uint64_t position) {
  const auto key_of = [](uint64_t pair, uint64_t where) {
    return pair ^ where * 0xc2b2ae3d27d4eb4fU;
  };
  EdgeRecord* record = records_.find(key_of(blocks, position), [&](const EdgeRecord* one) {
    return one->blocks == blocks && one->position == position;
  });
  if (record != nullptr) return record;
  record = table_.add_record(unused_);
  if (record == nullptr) return &spare_;
  record->position = position;
  record->blocks = blocks;
  records_.add(record, [&](const EdgeRecord* one) { return key_of(one->blocks, one->position); });
  if (has_models_) add_models(*record);
  return record;
}

EdgeModels& EdgeRecorder::add_models(EdgeRecord& record) {
  record.models = table_.add_models(unused_models_);
  if (record.models == nullptr) record.models = &spare_models_;
  record.models->context = static_cast<uint32_t>(record.position >> 32U);
  return *record.models;
}

EdgeRecord* EdgeRecorder::correction(const Block& block, uint64_t position, uint32_t first) {
  return find(pair_of(EdgeCount::kNoBlock, block.id),
              pair_of(static_cast<uint32_t>(position >> 32U), first));
}

void EdgeRecorder::add_counts(const Block& block, const ModelCounts& counts) {
  if (current_->position >> 32U != position_ >> 32U || current_ == &spare_)
    current_ = correction(block, position_, 0);
  ModelCounts& own = models_of(*current_).counts;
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

void EdgeRecorder::predict(const EdgeModels& models, ModelCounts& before, const Block& from,
                           const Block& block) {
  if (models.kind == Branch::Other) return predict_target(before, from, block);
  if (predictor_.directions().mispredicts(models.branch, models.kind == Branch::Taken))
    add(before, &ModelCounts::branch_misses);
}

[[gnu::noinline]] void EdgeRecorder::predict_target(ModelCounts& before, const Block& from,
                                                    const Block& block) {
  if (predictor_.mispredicts(branch_of(from), block.address))
    add(before, &ModelCounts::branch_misses);
}

void EdgeRecorder::fetch_and_predict(EdgeModels& models, ModelCounts& before, const Block& from,
                                     const Block& block) {
  const uint64_t first = block.address >> caches_.code.shift();
  const uint64_t last = (block.end - 1) >> caches_.code.shift();
  for (uint64_t line = first; line <= last; ++line) {
    timing::InstructionCache::Stamp& stamp = line == first       ? *models.lines[0]
                                             : last == first + 1 ? *models.lines[1]
                                                                 : caches_.code.stamp_of(line);
    caches_.fetch(line, stamp, [&](auto count) { add(models.counts, count); });
  }
  if (models.kind != Branch::Unpredicted) predict(models, before, from, block);
}

void EdgeRecorder::finish_access(uint64_t first, uint64_t last, bool is_store) {
  caches_.access(first, last, is_store, [&](auto count) { add(current_->models->counts, count); });
}

}  // namespace harness::trace
