// QEMU's callbacks for a whole machine, turned into calls on a GuestMachine.
//
// QEMU abandons a block at an access to a device, runs that instruction alone with no callback, and
// goes on after it. So each instruction leaves its address, and the next block sees how far the one
// before it came.

#include "backends/qemu/plugin/block_callbacks.hpp"
#include "backends/qemu/plugin/guest_machine.hpp"
#include "backends/qemu/plugin/memory_callbacks.hpp"
#include "backends/qemu/plugin/plugin_events.hpp"
#include "backends/qemu/plugin/translation.hpp"

namespace harness::qemu {
namespace {

GuestMachine* machine = nullptr;  // never freed
trace::Count* place = nullptr;
bool follows_memory = false;

trace::ThreadCounter& task_counter() { return machine->counter(); }
trace::RegionTable& machine_regions() { return machine->regions(); }

uint64_t address_in(void* data) { return *static_cast<const uint64_t*>(data); }

void on_block(unsigned cpu, void* data) {
  const auto& block = *static_cast<const trace::Block*>(data);
  if (allocation_failures::awaits_result) [[unlikely]] {
    allocation_failures::enter(cpu, block);
  }
  machine->enter(cpu, block);
}

void on_instruction(unsigned /*cpu*/, void* data) { place->set(address_in(data)); }

void on_stop(unsigned /*cpu*/, void* data) { machine->stop_before(address_in(data)); }

void on_task_load(unsigned /*cpu*/, uint32_t /*kind*/, uint64_t address, void* /*data*/) {
  machine->switch_task(address);
}

void on_access(unsigned /*cpu*/, uint32_t kind, uint64_t address, void* data) {
  trace::EdgeRecorder& edges = *task_counter().edges();
  if (!edges.has_cached(address)) {  // devices are not cached
    const abi::PhysicalAddress* const physical = abi::qemu_plugin_get_hwaddr(kind, address);
    if (physical != nullptr && abi::qemu_plugin_hwaddr_is_io(physical)) return;
  }
  const Access access = AccessKinds::of(kind);
  edges.access(address, address + access.size - 1, access.is_store,
               reinterpret_cast<uintptr_t>(data));
}

void store(uint64_t address, uint32_t size) {
  task_counter().edges()->access(address, address + size - 1, true, 0);
}

/// A pointer stands for each address, since on a 32-bit host it could not hold one.
const uint64_t* pointer_to(uint64_t address) {
  static auto& addresses = *new std::set<uint64_t>;
  return &*addresses.insert(address).first;
}

void on_translate(abi::Block* block) {
  Translation translation(block);
  const std::span<isa::RawInstruction> instructions = translation.instructions();
  if (instructions.empty()) return;
  const trace::Block& described = machine->describe(instructions);
  translation.call_on_entry(on_block, &described);
  if (machine->is_empty_memory(instructions)) {
    translation.call_before(0, [](unsigned, void*) { machine->stop_in_empty_memory(); }, nullptr);
  }
  for (size_t index = 0; index < instructions.size(); ++index) {
    const uint64_t address = instructions[index].address;
    if (machine->stops_at(address)) translation.call_before(index, on_stop, pointer_to(address));
    if (index != 0) translation.call_before(index, on_instruction, pointer_to(address));
    if (machine->names_task(address)) translation.call_on_access(index, on_task_load);
  }
  allocation_failures::instrument(translation, described);
  if (follows_memory) machine_memory::instrument(translation, described);  // after any stop
  if (machine->models_data()) {
    for (size_t index = 0; index < instructions.size(); ++index) {
      instrument_accesses(translation, index, on_access);
    }
    instrument_zeroing<task_counter, store>(translation, described);
  }
  if ((described.flags & trace::Block::Copies) != 0) {
    translation.call_on_entry([](unsigned, void*) { task_counter().add_rep_iterations(1); },
                              nullptr);
  }
  instrument_scopes<task_counter, machine_regions>(translation, described);
}

void on_machine_exit() { machine->end(); }

}  // namespace

bool count_machine(const PluginEvents& events, const Settings& settings,
                   exact::CountersMapping mapping) {
  std::optional<ElfFile> image = ElfFile::open(settings.image);
  if (!image) return false;
  exact::SharedCounters& shared = *mapping;
  machine = new GuestMachine(std::move(*image), settings, std::move(mapping));
  follows_memory = settings.follows_memory;
  static Monitor& monitor = *new Monitor(settings.monitor);
  allocation_failures::start(shared.shortage, monitor, machine->image());
  if (follows_memory) machine_memory::start(shared, settings, monitor, machine->image());
  place = &machine->place();
  events.on_translation<on_translate>();
  events.on_exit<on_machine_exit>();
  return true;
}

}  // namespace harness::qemu
