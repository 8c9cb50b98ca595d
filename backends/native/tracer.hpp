#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/exact/fault_site.hpp"
#include "backends/exact/handover.hpp"
#include "backends/native/address_space.hpp"
#include "backends/native/background_translator.hpp"
#include "backends/native/cpu_model.hpp"
#include "backends/native/memory_recorder.hpp"
#include "backends/native/system_call_restart.hpp"
#include "backends/native/thread_recorder.hpp"

namespace harness::native {

struct Settings {
  const CpuModel* cpu = nullptr;
  RecorderOptions recording;
  std::string channel;  ///< where the region runtime is to report
  exact::TakeOver emulate;
  std::optional<std::vector<Allocator>> pools;  ///< set if the stack and the heap are followed
};

/// Keeps every thread of a run in its code cache, and records its counts. The kernel reports
/// threads, signals, forks and execs through ptrace, so no library is loaded into the program.
///
/// When a thread stops, the tracer can recover its state: its registers get the values that the
/// program would have there, and its counts are made exact. It can then re-enter the cache, take a
/// signal, or be detached.
class Tracer {
 public:
  /// `program` is a child that has yet to exec.
  Tracer(pid_t program, exact::SharedCounters& shared, Settings settings);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  /// Kills whatever is still traced.
  ~Tracer();

  /// Handles a status that `wait` returned for a thread.
  void on_status(pid_t id, int status);

  /// Translates for the thread while it runs, for a few milliseconds at most.
  void translate_in_background(pid_t id);

  [[nodiscard]] trace::Totals totals_so_far() const;

  /// What the tracer has to say of a run beside its counts.
  struct Remarks {
    std::vector<std::string> losses;  ///< a description of each part that was not counted
    /// What the program may have noticed of the engine, though its count is right.
    std::set<std::string> warnings;
    std::string doubt;    ///< why the program may not have run as it would by itself, if so
    std::string failure;  ///< why the first program could not be counted at all, if so
    /// The instruction that last raised each signal, unless the program has sent it since.
    std::map<int, exact::FaultSite> faults;
  };

  /// Detaches from the processes that outlive the program.
  Remarks finish(const ExitStatus& exit_status);

 private:
  using Range = std::pair<uint64_t, uint64_t>;

  struct Thread {
    enum class State : uint8_t {
      Unstarted,        ///< it has yet to exec the first program
      Cloned,           ///< its parent's event has been seen, but not its first stop
      Running,          ///< in the cache
      Stepping,         ///< over one instruction outside it
      Delivering,       ///< up to the first instruction of a signal's handler
      ExecingEmulator,  ///< in the cache, on the way to exec an emulator
    };

    explicit Thread(pid_t id) : tracee(id), process(id) {}

    Tracee tracee;
    pid_t process;
    State state = State::Unstarted;
    bool has_app_state = true;
    bool shares_memory = false;  ///< with its parent, if it is Born
    bool is_stale = false;       ///< it may be in code that has been dropped
    bool is_in_vfork = false;    ///< so it cannot stop before its child execs or ends
    std::shared_ptr<AddressSpace> space;
    AddressSpace::ContextPlace place;
    std::unique_ptr<ThreadRecorder> recorder;
    std::unique_ptr<MemoryRecorder> memory;  ///< null unless that is followed
    LoggedBlock step;                        ///< what it is Stepping over
    SystemCallRestarter restarter;
    uint64_t stopped_at = 0;        ///< its ThreadRecorder::progress at its last stop
    uint64_t left_handler_at = 0;   ///< and at its last sigreturn
    unsigned signals_in_a_row = 0;  ///< with no progress between their handlers
  };

  // tracer.cpp: events, and the way back into the cache
  void on_stop(Thread& thread, int status);
  void on_exec(Thread& thread);
  void on_clone(Thread& parent);
  void resume_in_call(Thread& thread) const;
  void on_pause(Thread& thread, int signal);
  void on_exit(Thread& thread);
  void start(Thread& thread, bool needs_space);
  void dispatch(Thread& thread);
  void emulate_cpu_query(Thread& thread, Exit query) const;
  [[nodiscard]] static std::optional<uint32_t> offset_in_exit_routine(Thread& thread);
  static void undo_exit(Thread& thread, uint32_t offset);
  static void recover_state(Thread& thread);
  void enter_cache(Thread& thread, Arrival arrival = Arrival::Direct);
  void single_step(Thread& thread);
  void resume_thread(Thread& thread);

  // signals.cpp
  void on_signal(Thread& thread, int signal);
  void note_fault(Thread& thread, int signal);
  void deliver(Thread& thread, int signal);
  void enter_handler(Thread& thread);
  void leave_handler(Thread& thread);
  void hide_interruption(Thread& thread);
  [[nodiscard]] static bool can_be_stepped(const Thread& thread);

  // system_calls.cpp
  static void install_filter(Tables& tables, bool with_waits);
  static void watch_memory_calls(Tables& tables);
  void on_system_call(Thread& thread);
  void on_int80(Thread& thread);
  void remap(Thread& thread, std::vector<Range> ranges, bool needs_result);
  void interrupt_other_threads(const Thread& thread);
  void answer_query(Thread& thread) const;
  static uint64_t clone_flags(Thread& thread, uint64_t number);
  static void skip_exit(Thread& thread);

  // exec.cpp
  void before_exec(Thread& thread);
  bool exec_emulator(Thread& thread, exact::Handover handover);

  // detach.cpp
  void note_loss(std::string loss);
  void report_loss(const Thread& thread, const CannotTrace& cause);
  void add_warning(const Thread& thread, const std::string& what);
  void check_code(Thread& thread, std::span<const Range> ranges);
  void check_at_end(Thread& thread);
  void give_up(Thread& thread, const CannotTrace& cause, int signal = 0);
  void give_up_all(Thread& last, const CannotTrace& cause);
  void release_cache_addresses(Thread& thread);
  void detach(Thread& thread, int signal = 0);
  void interrupt_all();
  void remove(pid_t id);
  [[nodiscard]] bool must_detach(const Thread& thread) const;

  Settings settings_;
  RunRecorder recorder_;
  std::optional<ProbeTable> probes_;
  BackgroundTranslator background_translator_;
  CachePool caches_;
  std::map<pid_t, Thread> threads_;
  std::map<pid_t, int> early_stops_;      // of threads whose parent's event is yet to come
  std::optional<Tracee> last_to_detach_;  // it waits until the others are detached
  bool is_detaching_ = false;
  Remarks remarks_;
};

}  // namespace harness::native
