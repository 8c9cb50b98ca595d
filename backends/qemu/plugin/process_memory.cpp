// The stacks and heaps of a Linux program. Its allocators show their arguments and results in
// memory, as harness/trace/interposition.hpp describes.

#include <pthread.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <unordered_map>

#include "backends/exact/shared/mapping_calls.hpp"
#include "backends/qemu/plugin/memory_callbacks.hpp"
#include "harness/trace/impossible_size.hpp"
#include "harness/trace/memory/allocator_symbols.hpp"

namespace harness::qemu::process_memory {
namespace {

using trace::CallRecord;

constexpr uint64_t kLargestSignalFrame = 16384;

struct File {
  std::vector<trace::Wrapper> wrappers;
  std::map<uint64_t, size_t> other_allocators;
};

struct Process {
  exact::SharedCounters& shared;
  const GuestMemory& memory;
  std::vector<Allocator> allocators;
  trace::StackRules rules;
  trace::HeapTracker heap;
  bool has_loader;

  std::mutex mutex{};  // guards the heap and the members below
  uint32_t threads = 0;
  std::unordered_map<const trace::Block*, trace::StackBlock> blocks;
  std::unordered_map<uint32_t, File> files;  // by module
  uint32_t first_module = 0;                 // that of the first block
  exact::MappingCalls mappings;
  exact::ProcessReader reader{[this](uint64_t address) { return memory.word(address); },
                              [this](uint64_t address) { return memory.mapping_at(address); }};
};

// Never freed: threads may still run blocks while the process exits.
Process* process = nullptr;

pthread_key_t thread_key;
[[gnu::tls_model("initial-exec")]] thread_local ThreadMemory* this_thread = nullptr;

ThreadMemory& running_thread() { return *this_thread; }
trace::StackTracker& tracker() { return this_thread->stack; }

void on_thread_exit(void* data) {
  const std::unique_ptr<ThreadMemory> thread(static_cast<ThreadMemory*>(data));
  this_thread = nullptr;
  thread->stack.finish();
}

void record_mappings() { process->mappings.write_to(process->heap.record()); }

void on_fork_in_child() {
  process->heap.start_child();
  process->mappings.restart();
  record_mappings();
  process->threads = 1;
  if (this_thread != nullptr) tracker().start_child(process->heap.process());
  process->mutex.unlock();
}

[[gnu::noinline]] void start_thread() {
  const std::lock_guard lock(process->mutex);
  this_thread = new ThreadMemory(*memory_of(process->shared), process->rules,
                                 process->heap.process(), ++process->threads);
  ::pthread_setspecific(thread_key, this_thread);
}

void on_block(unsigned /*cpu*/, void* data) {
  if (this_thread == nullptr) [[unlikely]] {
    start_thread();
  }
  const auto& described = *static_cast<const trace::StackBlock*>(data);
  const trace::Block& block = *described.block;
  const trace::StackBlock* const from = tracker().enter(described);
  const bool is_handler =
      (block.flags.load(std::memory_order_relaxed) & trace::Block::Handler) != 0;
  if (is_handler && from != nullptr && from->block->exit.target != block.address) {
    tracker().interrupt(0);
  }
  if (const auto other = this_thread->calls.take_other(block.address)) [[unlikely]] {
    const std::lock_guard lock(process->mutex);
    process->heap.record().bypassed_by = *other + 1;
  }
}

void on_entry(unsigned /*cpu*/, uint32_t /*kind*/, uint64_t record, void* data) {
  const auto& allocator = *static_cast<const Allocator*>(data);
  if (this_thread->calls.is_nested(allocator)) return;
  trace::HeapTracker::Call call{.allocator = &allocator};
  if (!allocator.frees) call.chain = tracker().chain();
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    call.arguments[index] =
        process->memory.written_word(record, CallRecord::kFirstArgument + index);
  }
  const std::lock_guard lock(process->mutex);
  process->heap.begin(call);
  this_thread->calls.add(call, record);
}

void on_return(unsigned /*cpu*/, uint32_t /*kind*/, uint64_t record, void* /*data*/) {
  const std::optional<trace::HeapTracker::Call> call = this_thread->calls.take(record);
  if (!call) return;
  const std::optional<uint64_t> block =
      call->block_of(process->memory.written_word(record, CallRecord::kResult),
                     [](uint64_t address) { return process->memory.word(address); });
  const std::lock_guard lock(process->mutex);
  process->heap.end(*call, block.value_or(0));
}

const File& file_of(uint32_t module) {
  if (process->files.empty()) process->first_module = module;
  const auto [known, is_new] = process->files.try_emplace(module);
  File& file = known->second;
  if (!is_new) return file;
  const auto elf = ElfFile::open(std::string(process->shared.modules.at(module)));
  if (elf) file = {trace::read_wrappers(*elf), trace::find_other_allocators(*elf)};
  if (elf && !file.wrappers.empty()) {
    trace::ProcessRecord& record = process->heap.record();
    record.sees_heap = true;
    record.has_glibc = record.has_glibc || trace::has_glibc_allocator(*elf);
  }
  return file;
}

const trace::Wrapper* wrapper_around(const File& file, uint64_t address) {
  for (const trace::Wrapper& wrapper : file.wrappers) {
    if (address >= wrapper.start && address < wrapper.end) return &wrapper;
  }
  return nullptr;
}

}  // namespace

void start(exact::SharedCounters& shared, const Settings& settings, const GuestMemory& memory,
           InstructionSet isa, const std::string& program) {
  trace::StackRules rules{.handler_frame = kLargestSignalFrame};
  if (isa == InstructionSet::X86_64) rules.red_zone = trace::kX86RedZone;
  rules.room_around = [&memory](uint64_t address) {
    const auto mapping = memory.mapping_at(address);
    return mapping ? AddressRange{mapping->start, mapping->end} : AddressRange{};
  };
  rules.block_around = [](uint64_t address) {
    const std::lock_guard lock(process->mutex);
    return process->heap.block_around(address);
  };
  const std::optional<ElfFile> elf = ElfFile::open(program);
  process = new Process{shared,
                        memory,
                        all_allocators(settings.pools),
                        std::move(rules),
                        {*memory_of(shared), shared.modules.add(program),
                         trace::impossible_size(memory.word_size(), false)},
                        elf && !elf->interpreter().empty()};
  ::pthread_key_create(&thread_key, on_thread_exit);
  ::pthread_atfork([] { process->mutex.lock(); }, [] { process->mutex.unlock(); },
                   on_fork_in_child);
}

void instrument(Translation& translation, const trace::Block& block) {
  const std::lock_guard lock(process->mutex);
  const File& file = file_of(block.place.module);
  const uint64_t linked = block.address - block.place.bias;
  const trace::Wrapper* const wrapper = wrapper_around(file, linked);
  const std::span<const isa::RawInstruction> instructions = translation.instructions();
  const auto [known, is_new] = process->blocks.try_emplace(&block);
  if (is_new) {
    const auto literals = [](uint64_t address) { return process->memory.literal(address); };
    known->second = trace::describe_stack(block, instructions, literals, wrapper);
  }
  translation.call_on_entry(on_block, &known->second);
  follow_stack<running_thread>(translation, known->second, file.other_allocators, true);
  if (wrapper == nullptr || wrapper->tag >= process->allocators.size()) return;
  for (size_t index = 0; index < instructions.size(); ++index) {
    const uint64_t address = instructions[index].address - block.place.bias;
    if (address == wrapper->on_return) translation.call_on_access(index, on_return);
    if (address != wrapper->on_entry) continue;
    translation.call_on_access(index, on_entry, &process->allocators[wrapper->tag]);
  }
}

void begin_system_call(const SystemRequest& request) {
  if (this_thread == nullptr || request.call == exact::SystemCall::Other) return;
  if (request.call == exact::SystemCall::LeaveHandler) tracker().leave_handler();
  if (request.call == exact::SystemCall::Exit) tracker().finish();
  const std::lock_guard lock(process->mutex);
  process->mappings.begin(request, process->reader);
  record_mappings();
}

void end_system_call(const SystemRequest& request, int64_t result) {
  if (this_thread == nullptr || request.call == exact::SystemCall::Other || exact::is_error(result))
    return;
  const std::lock_guard lock(process->mutex);
  const bool is_loaders =
      process->has_loader && tracker().block().place.module == process->first_module;
  process->mappings.end(request, process->memory.address(static_cast<uint64_t>(result)),
                        !is_loaders && !this_thread->calls.is_inside(), process->reader);
  record_mappings();
}

}  // namespace harness::qemu::process_memory
