#include "harness/timing/pipeline/pipeline.hpp"

#include <algorithm>

#include "harness/isa/llvm/opcode_class.hpp"

namespace harness::timing {

bool is_costed(const Decoded& decoded) {
  // Some models leave out the instructions that take a slot and do nothing, as the default does.
  return decoded.operation.timed || decoded.operation.listed > 0 ||
         name_matches(decoded.instruction.name, "t2IT *HINT");
}

Pipeline::Pipeline(const PipelineShape& shape, const PipelineTraits& traits)
    : shape_(shape),
      traits_(traits),
      slot_(kCycle / shape.width),
      unit_free_(shape.unit_kinds),
      retired_(shape.window) {}

double Pipeline::run(const Decoded& decoded, uint64_t next_address) {
  const PipelineOperation& operation = decoded.operation;
  Ticks slots = operation.micro_ops * slot_;
  // LLVM cannot time a list of registers outside its compiler. These cores move two in a cycle.
  if (operation.listed > 0) slots = (operation.listed + 1) / 2 * kCycle;
  if (traits_.fuses_branches && decoded.instruction.conditional) slots = 0;

  Ticks ready = operands_ready(operation);
  Stored* stored = nullptr;
  uint64_t address = 0;
  if ((operation.loads || operation.stores) && operation.listed == 0) {
    address = address_of(operation, next_address);
    stored = &stores_[(address >> 32U) % stores_.size()];
    if (operation.loads && stored->address == address) ready = std::max(ready, stored->ready);
  }

  const Ticks before = done_;
  const Ticks start = shape_.window == 0 ? issue_in_order(operation, ready, slots)
                                         : issue_out_of_order(operation, ready, slots);
  if (stored != nullptr && operation.stores) {
    *stored = {address, operation.loads ? start + operation.latency * kCycle : start};
  }
  for (const RegisterWrite& write : operation.writes) {
    values_[write.part] = {start + write.latency * kCycle, ++versions_, write.bypass};
  }
  last_result_ = std::max(last_result_, start + operation.latency * kCycle);
  return static_cast<double>(done_ - before) / kCycle;
}

void Pipeline::take_branch() {
  const Ticks gap = traits_.taken_branch * kCycle;
  if (shape_.window == 0) {
    front_ = std::max(front_, (front_ - 1) / kCycle * kCycle + gap);
  } else {
    front_ = last_taken_ = std::max(front_, last_taken_ + gap);
  }
}

void Pipeline::drain() {
  const Ticks end = std::max({front_, done_, last_result_});
  front_ = done_ = (end + kCycle - 1) / kCycle * kCycle;
}

/// The values are not known, so two accesses meet if they add the same displacement to the same
/// values of registers. That finds the variables that unoptimised code keeps on the stack.
uint64_t Pipeline::address_of(const PipelineOperation& operation, uint64_t next_address) const {
  constexpr uint64_t kScramble = 0x9e3779b97f4a7c15;
  const uint64_t offset = static_cast<uint64_t>(int64_t{operation.displacement});
  uint64_t address = (offset + (operation.from_pc ? next_address : 1)) * kScramble;
  for (const RegisterRead& read : operation.reads) {
    if (!read.for_address) continue;
    address = (address + (uint64_t{values_[read.part].version} << 16U) + read.part) * kScramble;
  }
  return address;
}

Pipeline::Ticks Pipeline::operands_ready(const PipelineOperation& operation) const {
  Ticks ready = 0;
  for (const RegisterRead& read : operation.reads) {
    const Value& value = values_[read.part];
    const bool bypassed = (read.bypasses >> value.bypass & 1U) != 0;
    ready = std::max(ready, value.ready - (bypassed ? read.advance * kCycle : 0));
  }
  return ready;
}

Pipeline::Ticks Pipeline::issue_in_order(const PipelineOperation& operation, Ticks ready,
                                         Ticks slots) {
  const auto cycle_of = [](Ticks time) { return time / kCycle * kCycle; };
  Ticks start = std::max(ready, cycle_of(operation.starts_group ? front_ + kCycle - 1 : front_));
  for (const UnitUse& use : operation.uses) start = std::max(start, cycle_of(unit_free_[use.kind]));
  for (const UnitUse& use : operation.uses) {
    unit_free_[use.kind] = std::max(unit_free_[use.kind], start) + use.cycles * kCycle / use.units;
  }
  front_ = std::max(front_, start) + slots;
  if (operation.ends_group) front_ = cycle_of(front_ + kCycle - 1);
  done_ = front_;
  return start;
}

/// A unit is booked from the time of entry, not of execution. That bounds throughput rightly, and
/// lets later instructions pass one that waits.
Pipeline::Ticks Pipeline::issue_out_of_order(const PipelineOperation& operation, Ticks ready,
                                             Ticks slots) {
  const Ticks entry = std::max(front_, retired_[oldest_]);
  front_ = entry + slots;
  Ticks start = std::max(entry, ready);
  for (const UnitUse& use : operation.uses) {
    const Ticks booked = std::max(unit_free_[use.kind], entry);
    unit_free_[use.kind] = booked + use.cycles * kCycle / use.units;
    start = std::max(start, booked);
  }
  done_ = std::max({done_, front_, start + operation.latency * kCycle});
  retired_[oldest_] = done_;
  if (++oldest_ == retired_.size()) oldest_ = 0;
  return start;
}

}  // namespace harness::timing
