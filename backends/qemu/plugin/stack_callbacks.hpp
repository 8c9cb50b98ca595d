#pragma once

#include "backends/qemu/plugin/access_kinds.hpp"
#include "backends/qemu/plugin/translation.hpp"
#include "harness/trace/memory/stack_tracker.hpp"

namespace harness::qemu {

/// Has a block's instructions tell the tracker of the thread or core that runs them, which
/// `Tracker` gives. With `every_access`, it also hears of those that are not relative to the stack
/// pointer.
template <trace::StackTracker& (*Tracker)()>
void follow_stack(const Translation& translation, const trace::StackBlock& block,
                  bool every_access) {
  using Step = const trace::StackInstruction;
  for (size_t index = 0; index < block.steps.size(); ++index) {
    Step& step = block.steps[index];
    if (step.effect.access) {
      const auto on_access = [](unsigned, uint32_t kind, uint64_t address, void* data) {
        Tracker().access(*static_cast<Step*>(data), address, AccessKinds::of(kind).is_store);
      };
      translation.call_on_access(index, on_access, &step);
    } else if (step.effect.change != isa::StackEffect::Change::None) {
      const auto on_run = [](unsigned, void* data) { Tracker().run(*static_cast<Step*>(data)); };
      translation.call_before(index, on_run, &step);
    } else if (every_access) {
      const auto on_access = [](unsigned, uint32_t, uint64_t address, void* data) {
        Tracker().touch(*static_cast<Step*>(data), address);
      };
      translation.call_on_access(index, on_access, &step);
    }
  }
}

}  // namespace harness::qemu
