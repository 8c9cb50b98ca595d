#pragma once

#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/qemu/common/emulation.hpp"
#include "harness/trace/block_table.hpp"
#include "harness/trace/code_map.hpp"
#include "harness/trace/core_counter.hpp"

namespace harness::qemu {

/// The plugin's state for a whole emulated machine. It knows nothing of QEMU's ABI. Under -icount
/// one thread runs all the cores in turn, so nothing here needs a lock.
class GuestMachine {
 public:
  GuestMachine(ElfFile image, const Settings& settings, exact::CountersMapping shared);

  const trace::Block& describe(std::span<isa::RawInstruction> instructions);

  [[nodiscard]] const ElfFile& image() const { return image_; }
  [[nodiscard]] bool stops_at(uint64_t address) const { return stops_.contains(address); }

  /// Whether a block is a stretch of zero bytes where the image has none. ARM cores run those.
  [[nodiscard]] bool is_empty_memory(std::span<const isa::RawInstruction> instructions) const;

  /// What a load at `address` shows of a switch of tasks, if a marker stands before it.
  [[nodiscard]] bool names_task(uint64_t address) const { return tasks_.loads.contains(address); }

  [[nodiscard]] bool models_data() const {
    return core_model_ && core_model_->caches.data.size != 0;
  }

  /// That of the running task.
  [[nodiscard]] trace::ThreadCounter& counter() { return core_->counter(); }
  [[nodiscard]] trace::RegionTable& regions() const { return shared_->regions; }

  /// To be kept at the address of the instruction that began last.
  [[nodiscard]] trace::Count& place() { return shared_->last_instruction; }

  void enter(unsigned cpu, const trace::Block& block) {
    core_->leave_block_after(place().get());
    if (cpu != cpu_) [[unlikely]] {
      change_core(cpu);
    }
    place().set(block.address);
    core_->enter(block);
    if (core_->is_stuck()) [[unlikely]] {
      stop(trace::MachineHistory::Stop::InFault);
    }
  }

  void switch_task(uint64_t identity) {
    core_->switch_task(identity == tasks_.main_task ? 0 : identity);
  }
  [[noreturn]] void stop_before(uint64_t address);
  [[noreturn]] void stop_in_empty_memory();

  /// The emulator is about to exit.
  void end();

 private:
  void change_core(unsigned cpu);
  [[noreturn]] void stop(trace::MachineHistory::Stop why);

  ElfFile image_;
  exact::CountersMapping shared_;
  trace::ThreadCounts& counts_;
  trace::BlockTable blocks_;
  trace::CodeMap code_;
  trace::Vectors vectors_;
  std::set<uint64_t> stops_;
  trace::TaskNotes tasks_;
  std::optional<Core> core_model_;
  std::deque<trace::EdgeRecorder> edge_recorders_;
  std::vector<std::unique_ptr<trace::CoreCounter>> cores_;
  trace::CoreCounter* core_ = nullptr;
  unsigned cpu_ = 0;
};

}  // namespace harness::qemu
