// The stacks and heaps of firmware, whose allocators' arguments and results come from the monitor.

#include <cstdlib>
#include <map>
#include <unordered_map>

#include "backends/qemu/plugin/memory_callbacks.hpp"
#include "backends/qemu/plugin/monitor.hpp"
#include "harness/base/text.hpp"
#include "harness/trace/impossible_size.hpp"
#include "harness/trace/memory/allocator_symbols.hpp"

namespace harness::qemu::machine_memory {
namespace {

// What a Cortex-M pushes for an exception: Armv7-M's manual, "Exception entry behavior".
constexpr uint64_t kBasicFrame = 32;
constexpr uint64_t kExtendedFrame = 104;
constexpr uint64_t kLargestFrame = kExtendedFrame + 4;
constexpr uint64_t kIsBasicFrame = 0x10;  // in EXC_RETURN

/// The monitor is slow, so a frame that no access shows is looked at only this often.
constexpr unsigned kMaxLooksAtFrames = 5000;

uint64_t max_heap_calls() {
  const char* const text = std::getenv(trace::kHeapCallsVariable);  // NOLINT(concurrency-mt-unsafe)
  return parse_number<uint64_t>(text != nullptr ? text : "").value_or(UINT64_MAX);
}

struct CoreMemory : ThreadMemory {
  using ThreadMemory::ThreadMemory;
  trace::SavedRegisters saved;
};

struct Machine {
  exact::SharedCounters& shared;
  const ElfFile& image;
  bool is_microcontroller;
  Monitor& monitor;
  std::vector<Allocator> allocators;
  trace::StackRules rules;
  trace::HeapTracker heap;

  std::map<uint64_t, size_t> entries = trace::find_allocators(image, allocators);
  std::map<uint64_t, size_t> others = trace::find_other_allocators(image);
  std::unordered_map<const trace::Block*, trace::StackBlock> blocks;
  std::map<unsigned, CoreMemory> cores;
  CoreMemory* core = nullptr;
  unsigned cpu = 0;

  uint64_t exceptions = 0;
  uint64_t returns = 0;
  unsigned looks_at_frames = 0;
  uint64_t heap_calls = 0;
  uint64_t max_calls = max_heap_calls();
  std::map<std::pair<const trace::StackBlock*, uint64_t>, uint64_t> exception_frames;  // by place
};

Machine* machine = nullptr;  // never freed

ThreadMemory& running_core() { return *machine->core; }
trace::StackTracker& tracker() { return machine->core->stack; }

/// Only a frame that could make a new peak is worth asking about, and once for each place.
uint64_t exception_frame(const trace::StackBlock* interrupted) {
  if (!machine->is_microcontroller || !tracker().is_known()) return 0;
  const uint64_t pointer = tracker().pointer();
  const uint64_t deepest = pointer - kLargestFrame - trace::SavedRegisters::kMaxBytes;
  if (deepest >= tracker().stack()->lowest()) return kBasicFrame;
  const auto [known, is_new] =
      machine->exception_frames.try_emplace({interrupted, pointer}, kBasicFrame);
  if (is_new) {
    const auto registers = machine->monitor.registers(machine->cpu);
    if (registers && (registers->link & kIsBasicFrame) == 0) known->second = kExtendedFrame;
  }
  return known->second;
}

void on_other_access(unsigned /*cpu*/, uint32_t kind, uint64_t address, void* data) {
  trace::SavedRegisters& saved = machine->core->saved;
  if (!saved.may_hold(address)) return;
  const Access access = AccessKinds::of(kind);
  const trace::Site site = static_cast<const trace::StackInstruction*>(data)->site;
  if (access.is_store) saved.store(address, access.size, site);
}

void end_call(const trace::HeapTracker::Call& call) {
  if (call.allocator->frees) return;
  const auto registers = machine->monitor.registers(machine->cpu);
  const auto read = [](uint64_t address) {
    return machine->monitor.word(address, machine->image.bits());
  };
  const std::optional<uint64_t> block =
      registers ? call.block_of(registers->arguments.front(), read) : std::nullopt;
  if (block) return machine->heap.end(call, *block);
  machine->heap.record().missed_calls = true;
}

void on_allocator(unsigned cpu, void* data) {
  const auto& allocator = *static_cast<const Allocator*>(data);
  if (machine->core->calls.is_nested(allocator)) return;
  if (machine->heap_calls++ >= machine->max_calls) {
    machine->heap.record().cut_after = machine->max_calls;
    return;
  }
  const auto registers = machine->monitor.registers(cpu);
  if (!registers) {
    machine->heap.record().missed_calls = true;
    return;
  }
  if (!tracker().is_known()) tracker().learn(registers->stack);
  trace::HeapTracker::Call call{&allocator, registers->arguments, tracker().chain()};
  machine->heap.begin(call);
  machine->core->calls.add(call, registers->link & ~uint64_t{1});
}

void on_block(unsigned cpu, void* data) {
  if (machine->core == nullptr || cpu != machine->cpu) [[unlikely]] {
    machine->cpu = cpu;
    machine->core =
        &machine->cores.try_emplace(cpu, *memory_of(machine->shared), machine->rules, 0, cpu + 1)
             .first->second;
  }
  CoreMemory& core = *machine->core;
  const auto& block = *static_cast<const trace::StackBlock*>(data);
  const trace::StackBlock* const from = core.stack.enter(block);
  const trace::MachineHistory& history = machine->shared.machine;
  const bool has_returned = std::exchange(machine->returns, history.returns) != history.returns;
  if (has_returned) core.stack.leave_handler();
  if (std::exchange(machine->exceptions, history.exceptions) != history.exceptions) {
    // One handler that follows another at once finds the same frame.
    core.saved = core.stack.interrupt(exception_frame(from)).value_or(core.saved);
  } else if (has_returned) {
    core.saved = {};
  }
  // With no access before it or in it, an interrupt would be the first to show where main runs.
  const bool needs_pointer =
      block.grows_unseen || block.block->place.landmark == trace::Landmark::Main;
  const bool would_be_lost =
      core.stack.has_grown() ? block.sets_pointer : !core.stack.is_known() && needs_pointer;
  if (would_be_lost && machine->looks_at_frames++ < kMaxLooksAtFrames) {
    if (const auto registers = machine->monitor.registers(cpu)) core.stack.learn(registers->stack);
  }
  if (const auto other = core.calls.take_other(block.block->address)) {
    machine->heap.record().bypassed_by = *other + 1;
  }
  while (!core.calls.empty()) {  // a pool's function may end in a jump to malloc
    const auto call = core.calls.take(block.block->address);
    if (!call) break;
    end_call(*call);
  }
}

std::optional<uint32_t> literal_at(uint64_t address) {
  const std::string_view bytes = machine->image.bytes_at(address);
  uint32_t value = 0;
  if (bytes.copy(reinterpret_cast<char*>(&value), sizeof value) != sizeof value) return {};
  return value;
}

}  // namespace

void start(exact::SharedCounters& shared, const Settings& settings, Monitor& monitor,
           const ElfFile& image) {
  machine = new Machine{shared,
                        image,
                        settings.is_microcontroller,
                        monitor,
                        all_allocators(settings.pools),
                        {.handler_frame = settings.is_microcontroller ? kLargestFrame : 0},
                        {*memory_of(shared), shared.modules.add(settings.image),
                         trace::impossible_size(image.bits() / 8, true)}};
  machine->heap.record().sees_heap = true;
  machine->rules.block_around = [](uint64_t address) {
    return machine->heap.block_around(address);
  };
}

void instrument(Translation& translation, const trace::Block& block) {
  const auto [known, is_new] = machine->blocks.try_emplace(&block);
  if (is_new) {
    known->second = trace::describe_stack(block, translation.instructions(), literal_at, nullptr);
  }
  translation.call_on_entry(on_block, &known->second);
  follow_stack<running_core>(translation, known->second, machine->others, false);
  if (const auto entry = machine->entries.find(block.address); entry != machine->entries.end()) {
    translation.call_on_entry(on_allocator, &machine->allocators[entry->second]);
  }
  for (size_t index = 0; index < known->second.instructions.size(); ++index) {
    const trace::StackInstruction& instruction = known->second.instructions[index];
    if (!instruction.effect.access)
      translation.call_on_access(index, on_other_access, &instruction);
  }
}

}  // namespace harness::qemu::machine_memory
