#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "backends/qemu/engine.hpp"
#include "backends/qemu/log_modules.hpp"
#include "backends/qemu/log_records.hpp"
#include "harness/base/zero_pages.hpp"
#include "harness/trace/block_table.hpp"
#include "harness/trace/thread_counter.hpp"

namespace harness::qemu {

/// What QEMU must log (`-d`) for a LogReader.
inline constexpr std::string_view kLogItems = "in_asm,op,exec,nochain,page,strace,cpu_reset";

/// Counts one process from QEMU's log.
/// The lines of a forked child cannot be told from its parent's, so counting stops at a fork.
class LogReader {
 public:
  LogReader(InstructionSet isa, const Executable& program, const std::string& sysroot,
            const std::string& function, const trace::InlinedCode& inlined = {});

  /// Takes the next bytes of the log, cut anywhere.
  void feed(std::string_view bytes);

  [[nodiscard]] trace::Totals totals() const;
  exact::Observations finish(const ExitStatus& status);

 private:
  struct Thread {
    explicit Thread(trace::ThreadCounts& own) : counts(own) {}

    trace::ThreadCounts& counts;
    trace::ThreadCounter counter{counts};
    /// Logged, but not counted yet: QEMU may still say that it stopped before the block.
    const trace::Block* announced = nullptr;
    uint64_t announced_code = 0;
    bool may_have_stopped = false;  ///< before the announced block, unless another thread did
    std::string signal;             ///< delivered since its last block
    std::string later_signal;       ///< delivered since the announced block was logged
  };

  Thread& start_thread(unsigned cpu, trace::ThreadCounts& counts);
  void note_start(std::string_view call);
  void read_line(std::string_view line);
  void read_record(std::string_view line);
  void read_trace(std::string_view line);
  void read_stop(std::string_view line);
  void read_signal(std::string_view line);
  void read_reset(std::string_view line);
  void begin_call(std::string_view text);
  void end_call(std::string_view result);
  void end_listing();
  [[nodiscard]] std::optional<exact::FaultSite> fault_place(const Thread& thread) const;
  /// `next` is the block that the thread ran after it, if that is known.
  void count_announced(Thread& thread, const trace::Block* next = nullptr);
  /// Whether `thread` is one that QEMU stopped before its announced block.
  bool claim_stop(const Thread& thread, const trace::Block* next);

  trace::BlockTable blocks_;
  ZeroPages<trace::RegionTable> regions_;
  ZeroPages<trace::OverlapTable> overlaps_;
  trace::CodeMap code_;
  LogModules modules_;
  std::string partial_line_;
  std::optional<Listing> listing_;
  std::unordered_map<uint64_t, const trace::Block*> translated_;  // by address, until first run
  std::unordered_map<uint64_t, const trace::Block*> by_code_;     // by QEMU's generated code
  std::map<unsigned, Thread> threads_;                            // by CPU
  std::deque<trace::ThreadCounts> thread_counts_;  // a thread takes over that of its CPU
  Thread* latest_ = nullptr;
  std::unordered_map<uint64_t, unsigned> unclaimed_stops_;  // by generated code
  std::unordered_set<uint64_t> return_sites_;
  int64_t live_threads_ = 1;
  std::set<std::string, std::less<>> handled_signals_;
  std::string call_;  // "name(arguments)" of the system call that awaits its result
  std::vector<std::string> losses_;
  exact::Divergences divergences_{};
  bool forked_ = false;
  bool exited_ = false;
  bool is_in_exec_ = false;
  bool lost_blocks_ = false;
  bool lost_library_ = false;
};

}  // namespace harness::qemu
