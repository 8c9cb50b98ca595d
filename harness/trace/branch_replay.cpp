#include "harness/trace/branch_replay.hpp"

namespace harness::trace {

void BranchReplay::describe(uint32_t id, const Block& block) {
  if (!exists()) return;
  if (id >= steps_.size()) steps_.resize(id + size_t{1});
  const timing::Branch branch = branch_of(block);
  Exit exit = Exit::Other;
  if (block.branches == 0) {
    exit = Exit::Unpredicted;
  } else if (branch.is_direct && block.exit.kind == isa::Transfer::Kind::Jump) {
    exit = branch.is_conditional ? Exit::Conditional : Exit::Unpredicted;
  } else if (!branch.is_conditional && (branch.is_direct || branch.is_return)) {
    exit = branch.is_return ? Exit::Return : Exit::Call;
  }
  steps_[id] = {
      block.address, branch.address,        branch.next,     predictor_.index_of(branch.address),
      exit,          branch.is_conditional, block.exit.kind, branch.is_direct};
}

void BranchReplay::run(const Block& from, uint32_t to) {
  if (exists() && from.branches != 0 && predictor_.mispredicts(branch_of(from), steps_[to].address))
    ++misses_;
}

std::span<const uint32_t> BranchReplay::run(std::span<const uint32_t> blocks) {
  const std::span<const Step> steps = steps_;
  if (blocks.empty() || !exists()) return {};
  if (blocks.back() >= steps.size() || steps[blocks.back()].exit == Exit::Undescribed)
    return blocks;
  timing::BranchPredictor::Directions directions = predictor_.directions();
  const uint32_t* last = &blocks.back();
  uint64_t misses = 0;
  for (const Step* from = &steps[*last]; last != blocks.data() && last[-1] < steps.size(); --last) {
    const Step& to = steps[last[-1]];
    if (to.exit == Exit::Undescribed) break;
    __builtin_prefetch(last - 512);
    if (from->exit == Exit::Conditional) [[likely]] {
      misses += directions.mispredicts(from->predictor_entry, to.address != from->end);
    } else if (from->exit == Exit::Return) {
      misses += predictor_.mispredicts_return(to.address);
    } else if (from->exit == Exit::Call) {
      predictor_.note_call(from->end);
    } else if (from->exit == Exit::Other) {
      predictor_.directions().history = directions.history;
      misses += predictor_.mispredicts({from->last_address, from->end, from->is_conditional,
                                        from->kind == isa::Transfer::Kind::Call,
                                        from->kind == isa::Transfer::Kind::Return, from->is_direct},
                                       to.address);
      directions.history = predictor_.directions().history;
    }
    from = &to;
  }
  predictor_.directions().history = directions.history;
  misses_ += misses;
  return {blocks.data(), last + 1};
}

}  // namespace harness::trace
