#include "backends/native/memory_recorder.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <fstream>
#include <functional>
#include <iterator>
#include <optional>
#include <queue>
#include <utility>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/trace/impossible_size.hpp"

namespace harness::native {
namespace {

using exact::SystemCall;

constexpr unsigned kReturnWords = MemoryProbe{.kind = MemoryProbe::Kind::Return}.words();

/// A log starts small, since the window follows a growing stack only when the log is read.
constexpr uint64_t kFirstLogWords = 4096;
constexpr uint64_t kWordsForAllThreads = 32 * MemoryLog::kMaxWords;
static_assert((MemoryLog::kFull - MemoryLog::kCursorBias + MemoryLog::kMaxWords + 1) *
                  sizeof(uint64_t) <=
              sizeof(Context::block_log));

// A new mapping lies below the older ones, so with thousands of threads little of the list is read.
std::optional<exact::Mapping> mapping_at(const Tracee& tracee, uint64_t address) {
  std::ifstream list(tracee.proc("maps"));
  for (std::string line; std::getline(list, line);) {
    if (parse_number<uint64_t>(between(line, "-", " "), 16).value_or(0) <= address) continue;
    for (exact::Mapping& mapping : exact::parse_mappings(line)) {
      if (mapping.start <= address) return std::move(mapping);
    }
    break;
  }
  return std::nullopt;
}

/// How far the kernel lets the stack grow that it has made around `address`.
AddressRange room_of_main_stack(const Tracee& tracee, uint64_t address) {
  constexpr uint64_t kUnlimited = uint64_t{1} << 40U;
  rlimit limit{kUnlimited, kUnlimited};
  ::prlimit(tracee.id(), RLIMIT_STACK, nullptr, &limit);
  uint64_t below = 0;
  for (const exact::Mapping& mapping :
       exact::parse_mappings(read_file(tracee.proc("maps")).value_or(""))) {
    if (address < mapping.end) {
      const uint64_t size = std::min<uint64_t>({limit.rlim_cur, kUnlimited, mapping.end - below});
      return {std::min(mapping.end - size, mapping.start), mapping.end};
    }
    below = mapping.end;
  }
  return {};
}

std::optional<uint64_t> word_at(const Tracee& tracee, uint64_t address) {
  uint64_t word = 0;
  return tracee.read(address, &word, sizeof word) ? std::optional(word) : std::nullopt;
}

exact::ProcessReader reader_of(const Tracee& tracee) {
  return {std::bind_front(word_at, std::cref(tracee)),
          std::bind_front(mapping_at, std::cref(tracee))};
}

exact::SystemRequest request_of(const Tracee& tracee, const user_regs_struct& call) {
  const auto number = static_cast<int>(call.rax);
  if (number != SYS_clone3) {
    return {exact::classify_system_call(InstructionSet::X86_64, number),
            {call.rdi, call.rsi, call.rdx, call.r10}};
  }
  // Of struct clone_args, these are the flags, the stack and its size.
  const auto field = [&](size_t index) {
    return word_at(tracee, call.rdi + index * sizeof(uint64_t)).value_or(0);
  };
  return {SystemCall::Clone, {field(0), field(5) + field(6)}};
}

}  // namespace

struct MemoryRecorder::Process {
  Process(ProbeTable& table, const std::string& program)
      : probes(table),
        heap(*memory_of(table.shared()), table.shared().modules.add(program),
             trace::impossible_size(sizeof(uint64_t), false)) {}

  /// The child of a fork.
  explicit Process(const Process* parent)
      : probes(parent->probes),
        heap(parent->heap),
        mappings(parent->mappings),
        loader(parent->loader),
        main_stack(parent->main_stack) {
    heap.start_child();
    mappings.restart();
    mappings.write_to(heap.record());
  }

  ProbeTable& probes;
  trace::HeapTracker heap;
  exact::MappingCalls mappings;
  AddressRange loader;      // its code
  uint64_t main_stack = 0;  // an address in the stack that the kernel has made
  exact::Refusals refusals{probes.shared().shortage, sizeof(uint64_t)};
  trace::StackRules rules{
      .block_around = [this](uint64_t address) { return heap.block_around(address); }};
  uint8_t traits = 0;  // of the files whose code it has run
  uint32_t started_threads = 1;
  std::vector<MemoryRecorder*> threads;
  AddressSpace::ContextPlace clock;
};

MemoryRecorder::MemoryRecorder(ProbeTable& probes, const Tracee& tracee)
    : process_(std::make_shared<Process>(probes, real_path(tracee.proc("exe")).value_or(""))),
      stack_(*memory_of(probes.shared()), process_->rules, process_->heap.process(), 1) {}

MemoryRecorder::MemoryRecorder(MemoryRecorder& parent, bool is_thread)
    : process_(is_thread ? parent.process_ : std::make_shared<Process>(parent.process_.get())),
      stack_(is_thread
                 ? trace::StackTracker(*memory_of(process_->probes.shared()), process_->rules,
                                       process_->heap.process(), ++process_->started_threads)
                 : trace::StackTracker(parent.stack_, process_->rules, process_->heap.process())) {}

MemoryRecorder::~MemoryRecorder() { std::erase(process_->threads, this); }

void MemoryRecorder::attach(Tracee& tracee, const AddressSpace::ContextPlace& place,
                            const CodeCache& cache) {
  Process& process = *process_;
  const uint64_t pointer = tracee.registers().rsp;
  const bool is_first_stack = stack_.stack() == nullptr;
  const bool starts_program = process.main_stack == 0;
  stack_.switch_to(pointer);
  if (starts_program) {
    process.probes.forget_changed_files();
    process.main_stack = pointer;
    stack_.set_room(room_of_main_stack(tracee, pointer));
    const std::optional<exact::Mapping> code = mapping_at(tracee, tracee.registers().rip);
    if (code && code->path != real_path(tracee.proc("exe")))
      process.loader = {code->start, code->end};
  } else if (const auto room = is_first_stack ? mapping_at(tracee, pointer - 1) : std::nullopt) {
    // Without a guard below it, the mapping may be a heap that holds many stacks, as Go's is.
    const std::optional<exact::Mapping> guard = mapping_at(tracee, room->start - 1);
    if (guard && !guard->is_readable) stack_.set_room({room->start, room->end});
  }
  if (process.clock.context == nullptr) process.clock = place;
  process.threads.push_back(this);
  context_ = place.context;
  cache_ = &cache;
  MemoryLog& log = context_->memory;
  log.clock_address = process.clock.address + offsetof(Context, memory.clock);
  log.outs = {};
  log.cursor = 0;
  capacity_ = kFirstLogWords;
  take_log();
  open_window();
}

// The program could write to its Context, so nothing there is trusted as an index.
void MemoryRecorder::take_down_to(uint64_t cursor) {
  if (cursor >= taken_ || cursor < MemoryLog::kCursorBias) return;
  const auto* const log = reinterpret_cast<const uint64_t*>(context_->block_log.data());
  const auto word_at_cursor = [&](uint64_t at) {
    return std::reverse_iterator(log + (at - MemoryLog::kCursorBias));
  };
  events_.erase(events_.begin(),
                events_.begin() + static_cast<ptrdiff_t>(std::exchange(replayed_, 0)));
  events_.insert(events_.end(), word_at_cursor(taken_), word_at_cursor(cursor));
  taken_ = cursor;
}

void MemoryRecorder::take_log() {
  MemoryLog& log = context_->memory;
  take_down_to(log.cursor);
  log.cursor = log.settled = taken_ = MemoryLog::kFull + capacity_;
  // No return takes this for its call.
  reinterpret_cast<uint64_t*>(context_->block_log.data())[taken_ - MemoryLog::kCursorBias] = 0;
}

void MemoryRecorder::open_window() {
  context_->memory.open_window(stack_.current().mark(), stack_.current().top());
}

// While the window is open the thread has stayed on its stack, whose used part can only grow.
void MemoryRecorder::collect() {
  const uint64_t share = kWordsForAllThreads / process_->threads.size();
  capacity_ = std::clamp(std::min(2 * capacity_, share), kFirstLogWords, MemoryLog::kMaxWords);
  take_log();
  if (context_->memory.is_closed()) replay();
  open_window();
}

void MemoryRecorder::flush() {
  if (context_ == nullptr) return;
  take_log();
  replay();
  open_window();
}

// An event that is still missing below `now` has had no effect yet, so it may as well come later.
void MemoryRecorder::replay() {
  if (process_->threads.size() == 1) {
    replay_before(kNoEvent);
    return;
  }
  const uint64_t now = 2 * ++std::atomic_ref(process_->clock.context->memory.clock);
  using Next = std::pair<uint64_t, MemoryRecorder*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  const auto advance = [&](MemoryRecorder* thread, uint64_t time) {
    if (const uint64_t next = thread->replay_before(time); next < now) queue.emplace(next, thread);
  };
  for (MemoryRecorder* const thread : process_->threads) {
    thread->take_down_to(std::atomic_ref(thread->context_->memory.settled));
    advance(thread, 0);
  }
  while (!queue.empty()) {
    MemoryRecorder* const thread = queue.top().second;
    queue.pop();
    advance(thread, queue.empty() ? now : queue.top().first + 1);
  }
}

/// Returns the time of the event that is next.
uint64_t MemoryRecorder::replay_before(uint64_t time) {
  const std::span<const ProbeTable::Entry> probes = process_->probes.entries();
  const uint64_t* event = events_.data() + replayed_;
  const uint64_t* const end = events_.data() + events_.size();
  while (event != end) {
    if (*event >= probes.size() || probes[*event].words > end - event) [[unlikely]] {
      process_->heap.record().missed_calls = true;
      break;
    }
    const ProbeTable::Entry& probe = probes[*event];
    if (probe.has_time && event[1] >= time) {
      replayed_ = static_cast<size_t>(event - events_.data());
      return event[1];
    }
    if ((probe.traits & ~process_->traits) != 0) [[unlikely]] {
      process_->traits |= probe.traits;
      process_->heap.record().sees_heap = true;
      if ((probe.traits & ProbeTable::IsGlibc) != 0) process_->heap.record().has_glibc = true;
    }
    const uint64_t* const next = event + probe.words;
    // Most calls of allocators log nothing before their return, and need not be kept.
    const bool is_whole_call = probe.kind == MemoryProbe::Kind::Allocator &&
                               end - next >= kReturnWords && *next < probes.size() &&
                               probes[*next].kind == MemoryProbe::Kind::Return && next[1] < time &&
                               next[kReturnWords - 1] == next[-1];
    apply(probe, event + 1, next[-1], is_whole_call ? next + 1 : nullptr);
    event = next;
  }
  events_.clear();
  replayed_ = 0;
  return kNoEvent;
}

[[gnu::always_inline]] inline void MemoryRecorder::apply(const ProbeTable::Entry& probe,
                                                         const uint64_t* words, uint64_t pointer,
                                                         const uint64_t* its_return) {
  using Probe = MemoryProbe::Kind;
  if (probe.kind == Probe::Call) {
    stack_.stand_at(pointer);
    return stack_.current().add_call(probe.site, pointer, probe.value);
  }
  pointer = ~pointer;
  if (probe.kind == Probe::Switch || probe.kind == Probe::Restore) stack_.switch_to(pointer);
  stack_.stand_at(pointer);
  switch (probe.kind) {
    case Probe::Return:
      end_calls(words, pointer);
      return stack_.stand_at(pointer + sizeof(uint64_t));
    case Probe::Touch:
      if (pointer - words[0] > trace::kX86RedZone) return;
      return stack_.current().reach(words[0], probe.site);
    case Probe::Main:
      return stack_.current().begin_main();
    case Probe::Allocator:
      return begin_call(probe, words + 1, pointer, its_return);
    case Probe::OtherAllocator:
      return calls_.begin_other(probe.value);
    default:
      return stack_.current().reach(pointer + static_cast<uint64_t>(int64_t{probe.offset}),
                                    probe.site);
  }
}

void MemoryRecorder::begin_call(const ProbeTable::Entry& probe, const uint64_t* arguments,
                                uint64_t pointer, const uint64_t* its_return) {
  const Allocator& allocator = process_->probes.allocator(probe);
  if (calls_.is_nested(allocator)) return;
  const auto argument = [&](size_t index) {
    return index + 3 < probe.words ? arguments[index] : 0;
  };
  trace::HeapTracker::Call call{
      .allocator = &allocator,
      .arguments = {argument(0), argument(1), argument(2), argument(3)},
      .chain = allocator.frees ? trace::HeapSite::Chain{} : stack_.chain()};
  process_->heap.begin(call);
  its_return != nullptr ? end_call(call, its_return) : calls_.add(call, pointer);
}

void MemoryRecorder::end_call(const trace::HeapTracker::Call& call, const uint64_t* words) {
  const std::optional<uint64_t> block = call.block_of(words[1], [&](uint64_t) {
    return words[2] != MemoryProbe::kNoOut ? std::optional(words[2]) : std::nullopt;
  });
  if (block) return process_->heap.end(call, *block);
  process_->heap.record().missed_calls = true;
}

// A pool's function and malloc end at one return if the first jumps to the second.
void MemoryRecorder::end_calls(const uint64_t* words, uint64_t pointer) {
  if (const auto other = calls_.take_other(stack_.return_address())) {
    process_->heap.record().bypassed_by = *other + 1;
  }
  while (!calls_.empty() && calls_.is_inside()) {
    const std::optional<trace::HeapTracker::Call> call = calls_.take(pointer);
    if (!call) return;
    end_call(*call, words);
  }
}

trace::Site MemoryRecorder::site_at(uint64_t address) const {
  return process_->probes.site_at(cache_->area_at(address), address);
}

void MemoryRecorder::stop_at(const PcMapEntry& state, uint64_t pointer) {
  if (state.executed == 0 || state.has(PcMapEntry::TargetInR11)) return;
  flush();
  state.has(PcMapEntry::SwitchesStack) ? stack_.switch_to(pointer) : stack_.stand_at(pointer);
  stack_.current().reach(pointer, site_at(state.address));
  open_window();
}

// The kernel's frame lies at the top of a signal stack, and otherwise below the red zone.
void MemoryRecorder::enter_handler(Tracee& tracee, uint64_t address, uint64_t pointer) {
  flush();
  stack_.stand_at(pointer);
  stack_.current().interrupt(site_at(address), pointer);
  const user_regs_struct& registers = tracee.registers();
  stack_t own{};
  tracee.read(registers.rdx + offsetof(ucontext_t, uc_stack), &own, sizeof own);
  const auto start = reinterpret_cast<uint64_t>(own.ss_sp);
  if (registers.rsp - start < own.ss_size && pointer - start > own.ss_size) {
    stack_.switch_to(start + own.ss_size);
  }
  stack_.stand_at(registers.rsp);
  stack_.current().reach(registers.rsp, site_at(registers.rip));
  open_window();
}

void MemoryRecorder::leave_handler(uint64_t pointer) {
  flush();
  stack_.switch_to(pointer);
  open_window();
}

std::span<const size_t> MemoryRecorder::system_calls() {
  static constexpr auto kCalls =
      std::to_array<size_t>({SYS_brk, SYS_shmat, SYS_shmdt, SYS_sigaltstack, SYS_set_tid_address,
                             SYS_setrlimit, SYS_prlimit64});
  return kCalls;
}

bool MemoryRecorder::begin_system_call(Tracee& tracee) {
  const exact::SystemRequest request = request_of(tracee, tracee.registers());
  process_->mappings.begin(request, reader_of(tracee));
  process_->mappings.write_to(process_->heap.record());
  const auto& [first, second, third, fourth] = request.arguments;
  switch (request.call) {
    case SystemCall::Map:
    case SystemCall::Remap:
    case SystemCall::Protect:
    case SystemCall::Break:
    case SystemCall::Attach:
      return true;
    case SystemCall::SetLimit:
      return first == RLIMIT_STACK;
    case SystemCall::ChangeLimit:
      return second == RLIMIT_STACK && third != 0;
    default:
      return false;
  }
}

void MemoryRecorder::end_system_call(const Tracee& tracee, const user_regs_struct& call,
                                     uint64_t address, int64_t result) {
  Process& process = *process_;
  const exact::SystemRequest request = request_of(tracee, call);
  request.call == SystemCall::Break
      ? process.refusals.end_break(request.arguments[0], static_cast<uint64_t>(result))
      : process.refusals.end(request, result);
  if (has_failed(result)) return;
  flush();
  if (request.call == SystemCall::SetLimit || request.call == SystemCall::ChangeLimit) {
    const AddressRange room = room_of_main_stack(tracee, process.main_stack);
    for (MemoryRecorder* const thread : process.threads) {
      if (thread->stack_.room().end == room.end) thread->stack_.set_room(room);
    }
    return;
  }
  if (request.call == SystemCall::Map && (call.rdx & PROT_EXEC) != 0 &&
      (call.r10 & MAP_ANONYMOUS) == 0) {
    process.probes.forget_changed_files();
  }
  const bool is_loaders = process.loader.start <= address && address < process.loader.end;
  process.mappings.end(request, static_cast<uint64_t>(result), !is_loaders && !calls_.is_inside(),
                       reader_of(tracee));
  process.mappings.write_to(process.heap.record());
}

}  // namespace harness::native
