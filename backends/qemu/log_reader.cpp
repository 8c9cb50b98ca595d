#include "backends/qemu/log_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "backends/exact/observations.hpp"
#include "backends/qemu/log_records.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {
namespace {

using Kind = isa::Transfer::Kind;

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMaxLineLength = size_t{1} << 20U;

constexpr std::string_view kTrace = "Trace ";
constexpr std::string_view kStop = "Stopped execution of TB chain before ";
constexpr std::string_view kSignal = "--- ";
constexpr std::string_view kListing = "----------------";
constexpr std::string_view kReset = "CPU Reset (CPU ";
constexpr std::string_view kResult = " = ";

/// A system call is logged in two writes, so other records may follow on its line.
size_t start_of_other_record(std::string_view line) {
  constexpr std::array<std::string_view, 6> kStarts = {kTrace,   kStop,  "--- SIG",
                                                       kListing, kReset, "page layout changed"};
  const size_t after_strings = line.rfind('"') + 1;
  size_t first = start_of_next_call(line);
  for (const std::string_view start : kStarts) {
    first = std::min(first, line.find(start, after_strings));
  }
  return first;
}

bool starts_process(std::string_view call) {
  if (call.starts_with("fork(") || call.starts_with("vfork(")) return true;
  return call.starts_with("clone(") && (!contains(call, "CLONE_VM") || contains(call, "VFORK"));
}

bool is_fault(std::string_view signal) {
  for (int number = 1; number < NSIG; ++number) {
    if (exact::is_fault_signal(number) && signal_name(number) == signal) return true;
  }
  return false;
}

/// Whether `next` is where `block` surely leads, or a part of it that is run again.
bool carries_on(const trace::Block& block, const trace::Block& next) {
  return leads_to(block, next.address) || index_of(block, next.address).has_value();
}

}  // namespace

LogReader::LogReader(InstructionSet isa, const Executable& program, const std::string& sysroot,
                     const std::string& function, const trace::InlinedCode& inlined)
    : blocks_(isa, !function.empty()),
      code_(isa, {function, inlined}, *regions_),
      modules_(program.path, program.loader, sysroot, code_) {}

LogReader::Thread& LogReader::start_thread(unsigned cpu, trace::ThreadCounts& counts) {
  Thread& thread = threads_.try_emplace(cpu, counts).first->second;
  thread.counter.record_overlap_in(
      *overlaps_,
      [this](size_t index) {
        return index < thread_counts_.size() ? &thread_counts_[index] : nullptr;
      },
      trace::OverlapRecorder::Sampling::AtBoundaries);
  return thread;
}

void LogReader::feed(std::string_view bytes) {
  for (size_t end = bytes.find('\n'); end != kNone && !forked_; end = bytes.find('\n')) {
    if (partial_line_.empty()) {
      read_line(bytes.substr(0, end));
    } else {
      read_line(std::exchange(partial_line_, {}).append(bytes.substr(0, end)));
    }
    bytes.remove_prefix(end + 1);
  }
  if (!forked_ && partial_line_.size() < kMaxLineLength) partial_line_ += bytes;
}

void LogReader::read_line(std::string_view line) {
  while (starts_with_call(line) || line.starts_with(kResult)) {
    const size_t other = start_of_other_record(line);
    const std::string_view own = line.substr(0, other);
    const size_t result = own.find(kResult, own.rfind('"') + 1);
    if (result != 0) begin_call(own.substr(0, result).substr(own.find(' ') + 1));
    if (result != kNone) end_call(own.substr(result + kResult.size()));
    if (other == kNone || forked_) return;
    line.remove_prefix(other);
  }
  read_record(line);
}

void LogReader::read_record(std::string_view line) {
  if (line.starts_with(kTrace)) {
    end_listing();
    read_trace(line);
  } else if (line.starts_with(kListing)) {
    end_listing();
    listing_.emplace();
  } else if (line.starts_with(kStop)) {
    read_stop(line);
  } else if (line.starts_with(kSignal)) {
    read_signal(line);
  } else if (line.starts_with(kReset)) {
    read_reset(line);
  } else if (listing_) {
    listing_->add_line(line);
  } else if (threads_.empty()) {
    modules_.add_layout_line(line);
  }
}

void LogReader::end_listing() {
  if (!listing_) return;
  const std::vector<isa::RawInstruction> instructions = listing_->instructions();
  if (instructions.empty()) return;  // another thread's line came between its two halves
  lost_library_ =
      lost_library_ || (modules_.has_missed() && !code_.covers(instructions.front().address) &&
                        code_.needs_file(instructions));
  const trace::Block& block = blocks_.describe(instructions, code_.locate(instructions));
  translated_[block.address] = &block;
  if (block.exit.kind == Kind::Call) return_sites_.insert(block.end);
  listing_.reset();
}

// Trace CPU: CODE [BASE/ADDRESS/FLAGS/FLAGS] SYMBOL
void LogReader::read_trace(std::string_view line) {
  const auto cpu = parse_number<unsigned>(between(line, kTrace, ":"));
  const auto code = parse_hex(between(line, ": ", " "));
  if (!cpu || !code) return;
  const trace::Block*& block = by_code_[*code];
  if (!translated_.empty()) {
    const auto fresh = translated_.find(parse_hex(between(line, "/", "/]")).value_or(0));
    if (fresh != translated_.end()) {
      block = fresh->second;
      translated_.erase(fresh);
    }
  }
  const auto known = threads_.find(*cpu);
  latest_ =
      known != threads_.end() ? &known->second : &start_thread(*cpu, thread_counts_.emplace_back());
  count_announced(*latest_, block);
  latest_->announced = block;
  latest_->announced_code = *code;
  lost_blocks_ = lost_blocks_ || block == nullptr;
}

void LogReader::count_announced(Thread& thread, const trace::Block* next) {
  const bool has_run = !std::exchange(thread.may_have_stopped, false) || !claim_stop(thread, next);
  const trace::Block* const block = std::exchange(thread.announced, nullptr);
  if (block == nullptr) return;
  const std::string later_signal = std::exchange(thread.later_signal, {});
  if (!has_run) {
    if (!later_signal.empty()) thread.signal = later_signal;
    return;
  }
  const std::string signal = std::exchange(thread.signal, later_signal);
  const trace::Block* const before = thread.counter.current();
  if (!signal.empty() && (before == nullptr || !carries_on(*before, *block))) {
    thread.counter.enter_handler(is_fault(signal));
  }
  thread.counter.enter(*block);
  if (block->exit.kind == Kind::SystemCall) thread.counter.overlap().sample();
  if (block->place.markers.empty()) return;
  // If the block was abandoned, its later markers will come again.
  const bool restarts = next != nullptr && next->instructions == 1;
  const uint32_t done =
      (restarts ? index_of(*block, next->address) : std::nullopt).value_or(block->instructions);
  for (const trace::Marker& marker : block->place.markers) {
    if (marker.index < done) thread.counter.mark(marker, *regions_);
  }
}

// The line names a block and no thread. If several are about to run that block, what each does next
// tells which was stopped.
void LogReader::read_stop(std::string_view line) {
  const std::optional<uint64_t> code = parse_hex(between(line, kStop, " "));
  std::vector<Thread*> announcers;
  for (auto& [cpu, thread] : threads_) {
    if (thread.announced != nullptr && thread.announced_code == code) announcers.push_back(&thread);
  }
  if (!code || announcers.empty()) return;
  ++unclaimed_stops_[*code];
  for (Thread* const thread : announcers) thread->may_have_stopped = true;
  if (announcers.size() != 1) return;
  latest_ = announcers.front();
  count_announced(*latest_);
}

bool LogReader::claim_stop(const Thread& thread, const trace::Block* next) {
  unsigned& stops = unclaimed_stops_[thread.announced_code];
  const auto others = std::count_if(threads_.begin(), threads_.end(), [&](const auto& other) {
    return other.second.may_have_stopped && other.second.announced_code == thread.announced_code;
  });
  // A stopped thread tries the block again, or goes to a signal's handler.
  const trace::Block& block = *thread.announced;
  const auto may_follow = [&](const trace::Block& other) {
    if (carries_on(block, other)) return true;
    if (block.exit.kind == Kind::Return) return return_sites_.contains(other.address);
    return is_branch(block.exit) && !block.exit.target;
  };
  const bool looks_stopped =
      next != nullptr && (next->address == block.address || !may_follow(*next));
  if (stops == 0 || (!looks_stopped && others >= stops)) return false;
  --stops;
  return true;
}

// QEMU resets a CPU for each new thread, and gives it the number of one that has ended.
void LogReader::read_reset(std::string_view line) {
  const std::optional<unsigned> cpu = parse_number<unsigned>(between(line, kReset, ")"));
  const auto ended = cpu ? threads_.find(*cpu) : threads_.end();
  if (ended == threads_.end()) return;
  count_announced(ended->second);
  trace::ThreadCounts& counts = ended->second.counts;
  const bool was_latest = latest_ == &ended->second;
  threads_.erase(ended);
  Thread& fresh = start_thread(*cpu, counts);
  if (was_latest) latest_ = &fresh;
}

// The log does not say which thread takes a signal. It is the latest as a rule.
void LogReader::read_signal(std::string_view line) {
  const std::string_view name = between(line, kSignal, " ");
  if (latest_ == nullptr || !handled_signals_.contains(name)) return;
  // If the signal is another's, the latest may yet be stopped before its block, so that waits.
  if (threads_.size() == 1 || is_fault(name)) count_announced(*latest_);
  (latest_->announced == nullptr ? latest_->signal : latest_->later_signal) = name;
  if (threads_.size() > 1) latest_->counts.lost_track.add(1);
  if (!is_fault(name)) return;
  for (auto& [cpu, thread] : threads_) mark_last_block_uncertain(thread.counts);
}

// The log does not say which thread makes a call either. Others that are at one may be asleep in
// it.
void LogReader::note_start(std::string_view call) {
  const auto is_at_call = [](const Thread& thread) {
    return thread.announced != nullptr && thread.announced->exit.kind == Kind::SystemCall;
  };
  for (auto& [cpu, thread] : threads_) {
    if (is_at_call(thread) && (&thread == latest_ || !is_at_call(*latest_))) {
      thread.counter.overlap().note_start(starts_process(call));
    }
  }
}

void LogReader::begin_call(std::string_view text) {
  call_ = text;
  modules_.begin_call(call_in(text));
  note_divergence(call_in(text), divergences_);
  if (text.starts_with("clone(")) note_start(text);
  const bool leaves_handler = text.starts_with("rt_sigreturn(") || text.starts_with("sigreturn(");
  for (auto& [cpu, thread] : threads_) {
    if (thread.announced == nullptr || thread.announced->exit.kind != Kind::SystemCall) continue;
    if (threads_.size() > 1 && !(leaves_handler && thread.counter.in_handler())) continue;
    count_announced(thread);
    thread.counter.finish_block();
    if (leaves_handler) thread.counter.leave_handler();
    break;
  }
  if (text.starts_with("rt_sigaction(") || text.starts_with("sigaction(")) {
    if (between(text, ",", ",") != "NULL") handled_signals_.emplace(between(text, "(", ","));
  }
  if (text.starts_with("clone(")) ++live_threads_;
  if (text.starts_with("exit(")) --live_threads_;
  exited_ = exited_ || contains(text, "exit_group(") || live_threads_ == 0;
  is_in_exec_ = is_in_exec_ || text.starts_with("execve");
  forked_ = starts_process(text);
}

void LogReader::end_call(std::string_view result) {
  const std::string call = std::exchange(call_, {});
  // Another thread's call may return meanwhile, but an exec returns only with an error.
  if (result.starts_with('-')) is_in_exec_ = false;
  if (call.starts_with("execve") && contains(result, "errno=8 ")) {
    losses_.emplace_back("exec of a program for another machine failed without the plugin");
  }
  modules_.end_call(call_in(call), result.substr(0, result.find(' ')));
}

trace::Totals LogReader::totals() const {
  trace::Totals sum;
  for (const trace::ThreadCounts& counts : thread_counts_) add_to(sum, counts);
  return sum;
}

std::optional<exact::FaultSite> LogReader::fault_place(const Thread& thread) const {
  const trace::Block* const block = thread.counter.current();
  if (block == nullptr || block->exit.kind == Kind::SystemCall) return std::nullopt;
  auto [path, offset] = code_.file_at(block->address);
  return exact::FaultSite{block->address,  block->instructions,
                          block->set,      thread.counter.in_handler(),
                          std::move(path), offset};
}

exact::Observations LogReader::finish(const ExitStatus& status) {
  if (!forked_) read_line(std::exchange(partial_line_, {}));
  const bool replaced = is_in_exec_ && !exited_;
  const bool killed = status.signal != 0 && !forked_ && !replaced;
  const bool was_sent = divergences_.has_sent(status.signal);
  std::vector<exact::FaultSite> faults;
  for (auto& [cpu, thread] : threads_) {
    count_announced(thread);
    if (killed && !was_sent && exact::is_fault_signal(status.signal)) {
      if (auto place = fault_place(thread)) faults.push_back(std::move(*place));
    }
    if (killed && (!exact::ended_between_blocks(status) || threads_.size() > 1)) {
      mark_last_block_uncertain(thread.counts);
    }
  }
  exact::Observations observed{.totals = totals(),
                               .regions = regions_->regions(),
                               .dropped_regions = regions_->dropped(),
                               .had_threads = threads_.size() > 1,
                               .losses = losses_,
                               .divergences = exact::describe_divergences(divergences_, status),
                               .faults = std::move(faults),
                               .has_sent_ending_signal = was_sent || !killed,
                               .modules = modules_.paths()};
  read_overlaps(*overlaps_, observed);
  if (forked_ || replaced) {
    observed.losses.push_back(std::string("counting stopped when the program called ") +
                              (forked_ ? "fork" : "exec") +
                              ": QEMU's log follows one process, so use a QEMU with plugins");
  } else if (!exited_ && status.signal == 0) {
    observed.losses.emplace_back(
        "QEMU's log ended before the program did, which may have closed its descriptor");
  }
  if (lost_library_) {
    observed.losses.emplace_back(
        "QEMU's log does not tell which library some code came from, so its regions and functions "
        "were missed: use a QEMU with plugins");
  }
  if (lost_blocks_) observed.losses.emplace_back("QEMU's log ran blocks that it had not listed");
  return observed;
}

}  // namespace harness::qemu
