#pragma once

#include <map>

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/exact/shared/shortage.hpp"
#include "backends/qemu/common/emulation.hpp"
#include "backends/qemu/plugin/guest_memory.hpp"
#include "backends/qemu/plugin/memory_requests.hpp"
#include "backends/qemu/plugin/monitor.hpp"
#include "backends/qemu/plugin/translation.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/trace/block.hpp"
#include "harness/trace/memory/allocator_calls.hpp"

/// The callbacks that follow stacks and heaps. They come on top of those that count, and after
/// them.
namespace harness::qemu {

/// The stack of one thread or core, and the calls of allocators that it is in.
struct ThreadMemory {
  ThreadMemory(trace::MemoryTable& table, const trace::StackRules& rules, uint32_t process,
               uint32_t thread)
      : stack(table, rules, process, thread) {}

  trace::StackTracker stack;
  trace::AllocatorCalls calls{stack};
};

/// Has a block report to the thread or core that runs it, which `Running` gives. `others` are the
/// file's allocators that are not followed, by their linked addresses. With `every_access`, the
/// tracker also hears of accesses that are not relative to the stack pointer.
template <ThreadMemory& (*Running)()>
void follow_stack(const Translation& translation, const trace::StackBlock& block,
                  const std::map<uint64_t, size_t>& others, bool every_access) {
  const auto other = others.find(block.block->address - block.block->place.bias);
  if (other != others.end()) {
    const auto on_other = [](unsigned, void* data) {
      Running().calls.begin_other(*static_cast<const size_t*>(data));
    };
    translation.call_on_entry(on_other, &other->second);
  }
  using Instruction = const trace::StackInstruction;
  for (size_t index = 0; index < block.instructions.size(); ++index) {
    Instruction& instruction = block.instructions[index];
    if (instruction.effect.access) {
      const auto on_access = [](unsigned, uint32_t kind, uint64_t address, void* data) {
        Running().stack.access(*static_cast<Instruction*>(data), address,
                               AccessKinds::of(kind).is_store);
      };
      translation.call_on_access(index, on_access, &instruction);
    } else if (instruction.effect.change != isa::StackEffect::Change::None) {
      const auto on_run = [](unsigned, void* data) {
        Running().stack.run(*static_cast<Instruction*>(data));
      };
      translation.call_before(index, on_run, &instruction);
    } else if (every_access) {
      const auto on_access = [](unsigned, uint32_t, uint64_t address, void* data) {
        Running().stack.touch(*static_cast<Instruction*>(data), address);
      };
      translation.call_on_access(index, on_access, &instruction);
    }
  }
}

namespace process_memory {

/// The arguments last as long as the process.
void start(exact::SharedCounters& shared, const Settings& settings, const GuestMemory& memory,
           InstructionSet isa, const std::string& program);
void instrument(Translation& translation, const trace::Block& block);

/// Of the calling thread. They do nothing unless memory is followed.
void begin_system_call(const SystemRequest& request);
void end_system_call(const SystemRequest& request, int64_t result);

}  // namespace process_memory

namespace machine_memory {

/// The arguments last as long as the machine.
void start(exact::SharedCounters& shared, const Settings& settings, Monitor& monitor,
           const ElfFile& image);
void instrument(Translation& translation, const trace::Block& block);

}  // namespace machine_memory

/// Notices in any run of firmware that sbrk or FreeRTOS's allocator has failed.
///
/// Only the monitor tells a function's result, and it is slow. But a call that fails runs other
/// blocks or makes other accesses than one that succeeds, so it is asked once for each set of
/// those.
namespace allocation_failures {

/// The arguments last as long as the machine.
void start(exact::Shortage& shortage, Monitor& monitor, const ElfFile& image);
void instrument(Translation& translation, const trace::Block& block);

/// While this is set, `enter` must be called first for each block.
inline bool awaits_result = false;
void enter(unsigned cpu, const trace::Block& block);

}  // namespace allocation_failures

}  // namespace harness::qemu
