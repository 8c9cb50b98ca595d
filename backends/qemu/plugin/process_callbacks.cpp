// QEMU's callbacks for a Linux program, turned into calls on a GuestProcess.
//
// Each block calls back, and each thread adds to counts of its own. QEMU's inline operations are no
// faster than on_plain_block, because restarts, faults and kills need the last block as well as the
// sums. In version 1 they also lose counts between threads, and in later ones they go to memory
// that dies with the process.

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <utility>

#include "backends/qemu/plugin/block_callbacks.hpp"
#include "backends/qemu/plugin/divergence_watch.hpp"
#include "backends/qemu/plugin/fatal_signal.hpp"
#include "backends/qemu/plugin/guest_process.hpp"
#include "backends/qemu/plugin/memory_callbacks.hpp"
#include "backends/qemu/plugin/memory_requests.hpp"
#include "backends/qemu/plugin/plugin_events.hpp"
#include "backends/qemu/plugin/translation.hpp"
#include "harness/isa/bits.hpp"
#include "harness/isa/instruction.hpp"
#include "harness/isa/x86/decoder.hpp"

namespace harness::qemu {
namespace {

constexpr unsigned kUsualShift = 6;

// Never freed: threads may still run blocks while the process exits.
GuestProcess* process = nullptr;
MemoryRequests* requests = nullptr;
DivergenceWatch* divergences = nullptr;
pthread_key_t thread_key;
[[gnu::tls_model("initial-exec")]] thread_local GuestThread* this_thread = nullptr;
// A flag of its own: after comparing pointers, a compiler would go through the one that it loaded.
[[gnu::tls_model("initial-exec")]] thread_local bool is_first_thread = false;
[[gnu::tls_model("initial-exec")]] thread_local bool has_window = false;
StaticStorage<GuestThread> first_thread;
std::atomic<bool> has_first_thread = false;

void on_thread_exit(void* data) {
  auto* const thread = static_cast<GuestThread*>(data);
  this_thread = nullptr;
  has_window = false;
  process->end_thread(*thread);
  if (!std::exchange(is_first_thread, false)) delete thread;
}

[[gnu::noinline]] void start_thread() {
  is_first_thread = !has_first_thread.exchange(true);
  this_thread = is_first_thread ? &first_thread.make() : new GuestThread;
  ::pthread_setspecific(thread_key, this_thread);
  process->start_thread(*this_thread, is_first_thread);
  has_window = this_thread->has_window;
}

void after_fork_in_child() {
  process->after_fork_in_child(this_thread);
  has_window = has_window && this_thread->has_window;
}

enum class Depth { Counts, Function, Edges, Calls };

template <Depth Wanted>
[[gnu::always_inline]] inline void enter(GuestThread& thread, trace::EdgeRecorder* edges,
                                         trace::CallRecorder* calls, const trace::Block& block) {
  if constexpr (Wanted == Depth::Counts) thread.counter.enter(block);
  if constexpr (Wanted == Depth::Function) thread.counter.enter_unwatched(block);
  if constexpr (Wanted == Depth::Edges) thread.counter.enter_recorded(block, *edges);
  if constexpr (Wanted == Depth::Calls) thread.counter.enter_profiled(block, *edges, *calls);
}

template <Depth Wanted>
[[gnu::noinline]] void enter_first_block(const trace::Block& block) {
  start_thread();
  enter<Wanted>(*this_thread, this_thread->edges, this_thread->calls, block);
}

template <Depth Wanted>
[[gnu::noinline]] void on_block(unsigned /*cpu*/, void* data) {
  const auto& block = *static_cast<const trace::Block*>(data);
  if (is_first_thread) [[likely]] {
    return enter<Wanted>(first_thread.get(), &first_edge_recorder.get(), &first_call_recorder.get(),
                         block);
  }
  GuestThread* const thread = this_thread;
  if (thread == nullptr) [[unlikely]] {
    return enter_first_block<Wanted>(block);
  }
  enter<Wanted>(*thread, thread->edges, thread->calls, block);
}

/// For a block that had no flags when it was translated, and has that many branches.
template <unsigned Branches>
[[gnu::aligned(64)]] void on_plain_block(unsigned cpu, void* data) {
  const auto& block = *static_cast<const trace::Block*>(data);
  if (!has_window || block.flags.load(std::memory_order_relaxed) != 0) [[unlikely]] {
    return on_block<Depth::Counts>(cpu, data);
  }
  first_thread.get().counter.count(block, Branches, first_slot.counts());
}

[[gnu::noinline]] void on_logged_block(unsigned cpu, void* data) {
  if (this_thread == nullptr) start_thread();
  if (!is_first_thread) return on_block<Depth::Edges>(cpu, data);
  first_model_log.get().enter(*static_cast<const trace::Block*>(data));
}

/// The same for a block that has that many branches, and no flags but perhaps MayResume.
template <unsigned Branches, bool MayResume>
[[gnu::aligned(64)]] void on_plain_logged_block(unsigned cpu, void* data) {
  const auto& block = *static_cast<const trace::Block*>(data);
  trace::ThreadCounter& counter = first_thread.get().counter;
  if (!has_window ||
      !(MayResume ? counter.is_plain(block) : block.flags.load(std::memory_order_relaxed) == 0) ||
      !first_edge_recorder.get().try_enter(block)) [[unlikely]] {
    return on_logged_block(cpu, data);
  }
  counter.count(block, Branches, first_slot.counts());
  first_model_log.get().add_block(block);
}

void model_access(uint64_t address, uint32_t size, bool is_store, uint64_t instruction) {
  GuestThread& thread = *this_thread;
  if (thread.log != nullptr) return thread.log->access(address, size, is_store, instruction);
  thread.edges->access(address, address + size - 1, is_store, instruction);
}

void model_store(uint64_t address, uint32_t size) { model_access(address, size, true, 0); }

[[gnu::noinline]] void on_access(unsigned /*cpu*/, uint32_t kind, uint64_t address, void* data) {
  const Access access = AccessKinds::of(kind);
  model_access(address, access.size, access.is_store, reinterpret_cast<uintptr_t>(data));
}

[[gnu::aligned(64)]] void on_logged_access(unsigned cpu, uint32_t kind, uint64_t address,
                                           void* data) {
  const Access access = AccessKinds::recall(kind);
  if (!is_first_thread || !first_model_log.get().try_access(address, access.size, access.is_store,
                                                            reinterpret_cast<uintptr_t>(data)))
      [[unlikely]] {
    on_access(cpu, kind, address, data);
  }
}

/// As on_access, for lines of 64 bytes, and faster in the first thread.
void on_usual_access(unsigned cpu, uint32_t kind, uint64_t address, void* data) {
  const Access access = AccessKinds::recall(kind);
  if (access.size == 0 || !is_first_thread) [[unlikely]] {
    return on_access(cpu, kind, address, data);
  }
  trace::EdgeRecorder& edges = first_edge_recorder.get();
  const uint64_t last = address + access.size - 1;
  if (!edges.begin_access(address, last, access.is_store, reinterpret_cast<uintptr_t>(data),
                          kUsualShift)) [[unlikely]] {
    edges.finish_access(address, last, access.is_store);
  }
}

/// For an instruction whose access is known: the lowest byte of `data` is its tag.
template <bool IsInOnePiece>
[[gnu::aligned(64)]] void on_known_access(unsigned cpu, uint32_t kind, uint64_t address,
                                          void* data) {
  const auto instruction = reinterpret_cast<uintptr_t>(data);
  const auto tag = static_cast<uint8_t>(instruction);
  if (is_first_thread) [[likely]] {
    if (IsInOnePiece) return first_model_log.get().add_only_access(address, tag);
    if (first_model_log.get().try_piece(address, tag, instruction)) [[likely]] {
      return;
    }
  }
  on_access(cpu, kind, address, reinterpret_cast<void*>(instruction - tag));
}

abi::OnExecute* block_callback(const trace::Block& block) {
  if (process->settings().follows_calls) return on_block<Depth::Calls>;
  if (process->logs_for_models()) {
    if (block.branches == 0) return on_plain_logged_block<0, true>;
    return block.flags != 0 ? on_plain_logged_block<1, true> : on_plain_logged_block<1, false>;
  }
  if (process->settings().core) return on_block<Depth::Edges>;
  if (block.flags == trace::Block::Followed && !block.place.watched_entry &&
      block.place.inlined_edges.empty()) {
    return on_block<Depth::Function>;
  }
  if (block.flags != 0) return on_block<Depth::Counts>;
  return block.branches != 0 ? on_plain_block<1> : on_plain_block<0>;
}

void on_shared_code(unsigned /*cpu*/, void* data) {
  divergences->check(*static_cast<const DivergenceWatch::Code*>(data));
}

template <unsigned Accesses>
void on_rep_access(unsigned /*cpu*/, uint32_t /*kind*/, uint64_t /*address*/, void* /*data*/) {
  this_thread->counter.access_in_rep(Accesses);
  if (this_thread->edges != nullptr) this_thread->edges->separate_accesses();
}

trace::ThreadCounter& thread_counter() { return this_thread->counter; }
trace::ThreadCounter& caught_up_counter() {
  if (this_thread->log != nullptr) this_thread->log->catch_up();
  return this_thread->counter;
}
trace::RegionTable& process_regions() { return process->regions(); }

/// Gives AArch64's loads and stores of one register or a pair a callback that need not ask QEMU
/// about their accesses. Returns false for any other instruction.
bool instrument_known_access(Translation& translation, size_t index) {
  const isa::RawInstruction& raw = translation.instructions()[index];
  const uint32_t word = isa::little_endian(raw.bytes);
  if ((word & 0x2a000000U) != 0x28000000) return false;
  const isa::Memory memory = isa::decode(InstructionSet::Aarch64, raw.address, raw.bytes).memory;
  if (memory.loads == memory.stores || memory.size >= process->data_line()) return false;
  const bool is_pair = isa::bit(word, 28) == 0;
  const uintptr_t data = trace::EdgeRecorder::instruction_at(index) |
                         trace::DataReplay::tag_of(memory.size, memory.stores);
  translation.call_on_access(
      index,
      is_pair || memory.size > sizeof(uint64_t) ? on_known_access<false> : on_known_access<true>,
      reinterpret_cast<void*>(data));
  return true;
}

void instrument_data(Translation& translation, const trace::Block& block) {
  const bool is_logged = process->logs_for_models();
  abi::OnAccess* const on_any = is_logged                                   ? on_logged_access
                                : process->data_line() == 1U << kUsualShift ? on_usual_access
                                                                            : on_access;
  for (size_t index = 0; index < block.instructions; ++index) {
    if (is_logged && block.set == InstructionSet::Aarch64 &&
        instrument_known_access(translation, index))
      continue;
    instrument_accesses(translation, index, on_any);
  }
  instrument_zeroing<thread_counter, model_store>(translation, block);
}

void on_translate(abi::Block* block) {
  Translation translation(block);
  const std::span<isa::RawInstruction> instructions = translation.instructions();
  if (instructions.empty()) return;
  const void* const host_address = abi::qemu_plugin_insn_haddr(translation.handle(0));
  const trace::Block& described = process->describe(instructions, host_address);
  if (const DivergenceWatch::Code* const code = divergences->watch(instructions, host_address)) {
    translation.call_on_entry(on_shared_code, code);
  }
  translation.call_on_entry(block_callback(described), &described);
  if (process->settings().follows_memory) process_memory::instrument(translation, described);
  if (process->data_line() != 0) instrument_data(translation, described);
  instrument_scopes<caught_up_counter, process_regions>(translation, described);

  // Versions differ in how often they re-enter a rep instruction, but not in its accesses.
  const unsigned accesses =
      process->counts_rep_iterations() ? isa::x86::rep_accesses(instructions.back().bytes) : 0;
  if (accesses == 0) return;
  translation.call_on_access(instructions.size() - 1,
                             accesses == 1 ? on_rep_access<1> : on_rep_access<2>);
}

void on_system_call(int64_t number, const PluginEvents::CallArguments& arguments) {
  if (this_thread == nullptr) return;
  process->begin_system_call(*this_thread, number, arguments);
  requests->begin(this_thread->request);
  divergences->begin(this_thread->request);
  process_memory::begin_system_call(this_thread->request);
}

void on_system_call_return(int64_t result) {
  if (this_thread == nullptr) return;
  const SystemRequest request = this_thread->request;
  process->end_system_call(*this_thread, result);
  requests->end(request, result);
  divergences->end(request, result);
  process_memory::end_system_call(request, result);
}

void on_process_exit() { process->end(this_thread); }

/// Has QEMU load this file in place of its program, which keeps its own path in /proc/self/exe and
/// $ORIGIN. It must be called while the plugin is installed. If it fails, the program is loaded.
void load_wrapped_copy(const std::string& path) {
  // QEMU loads from the descriptor in AT_EXECFD if it has one, as binfmt_misc would give it. The
  // auxiliary vector follows the environment, and AT_FLAGS is an entry that is always there and 0.
  char** variable = environ;
  while (*variable != nullptr) ++variable;
  for (auto* entry = reinterpret_cast<ElfW(auxv_t)*>(variable + 1); entry->a_type != AT_NULL;
       ++entry) {
    if (entry->a_type != AT_FLAGS) continue;
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file > 0) *entry = {AT_EXECFD, {static_cast<unsigned>(file)}};
    return;
  }
}

}  // namespace

void count_process(const PluginEvents& events, const Target& target, const Settings& settings,
                   exact::CountersMapping mapping, bool starts_inside) {
  exact::SharedCounters& shared = *mapping;
  process = new GuestProcess(target, settings, std::move(mapping), starts_inside);
  requests = new MemoryRequests(shared.shortage, process->memory(), settings.tracks_each_page);
  divergences = new DivergenceWatch(shared.divergences, process->memory());
  if (!settings.wrapped_copy.empty() && process->program() == settings.wrapped_program) {
    load_wrapped_copy(settings.wrapped_copy);
  }
  if (settings.follows_memory) {
    process_memory::start(shared, settings, process->memory(), exact::isa_of(target),
                          process->program());
  }
  ::pthread_key_create(&thread_key, on_thread_exit);
  ::pthread_atfork([] { process->before_fork(); }, [] { process->after_fork_in_parent(); },
                   after_fork_in_child);
  const auto unlock = [] { divergences->mutex().unlock(); };
  ::pthread_atfork([] { divergences->mutex().lock(); }, unlock, unlock);
  events.on_translation<on_translate>();
  events.on_system_call<on_system_call>();
  events.on_system_call_return<on_system_call_return>();
  events.on_exit<on_process_exit>();
  on_fatal_signal([](int signal) { process->die(this_thread, signal); });
}

}  // namespace harness::qemu
