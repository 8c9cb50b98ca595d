#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <new>
#include <span>
#include <utility>

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/qemu/common/emulation.hpp"
#include "backends/qemu/plugin/memory_requests.hpp"
#include "backends/qemu/plugin/model_log.hpp"
#include "backends/qemu/plugin/slot_window.hpp"
#include "harness/trace/block_table.hpp"
#include "harness/trace/code_map.hpp"
#include "harness/trace/thread_counter.hpp"

namespace harness::qemu {

/// Room for one T at an address that is known when the plugin is linked. It is never destroyed, as
/// threads may still run blocks while the process exits.
///
/// Where speculative store bypass is disabled, as on most virtual machines, every load waits for
/// the addresses of all stores before it. A callback that reaches its counters through a chain of
/// pointers then takes as long as that chain.
template <typename T>
class StaticStorage {
 public:
  template <typename... Arguments>
  T& make(Arguments&&... arguments) {
    return *new (bytes_) T(std::forward<Arguments>(arguments)...);
  }

  [[nodiscard]] T& get() { return *std::launder(reinterpret_cast<T*>(bytes_)); }

 private:
  alignas(T) unsigned char bytes_[sizeof(T)];
};

/// One thread of the emulated program.
struct GuestThread {
  trace::ThreadCounts spare{};  ///< counted into, and lost, if no shared slot is left
  trace::ThreadCounter counter{spare};
  exact::SharedCounters::Slot* slot = nullptr;
  trace::EdgeRecorder* edges = nullptr;  ///< null unless edges are recorded
  trace::CallRecorder* calls = nullptr;  ///< null unless calls are followed
  bool has_window = false;               ///< it counts through first_slot
  ModelLog* log = nullptr;               ///< null unless that runs the models, in place of `edges`
  SystemRequest request;                 ///< the one in progress
};

/// That of a process's first thread, if edges are recorded.
inline StaticStorage<trace::EdgeRecorder> first_edge_recorder;
inline StaticStorage<trace::CallRecorder> first_call_recorder;
inline StaticStorage<ModelLog> first_model_log;

/// That of a process's first thread, if only counts are wanted or it has a ModelLog.
inline SlotWindow first_slot;

/// The plugin's state for one emulated process. It knows nothing of QEMU's ABI.
class GuestProcess {
 public:
  /// `starts_inside` says that the watched function has exec'ed this program.
  GuestProcess(const Target& target, Settings settings, exact::CountersMapping shared,
               bool starts_inside);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const GuestMemory& memory() const { return memory_; }
  [[nodiscard]] trace::RegionTable& regions() const { return shared_->regions; }
  [[nodiscard]] const std::string& program() const { return program_; }

  [[nodiscard]] bool counts_rep_iterations() const {
    return isa_ == InstructionSet::X86_64 && settings_.count_rep_iterations;
  }

  /// That of the data cache that is modelled; 0 if none is.
  [[nodiscard]] uint32_t data_line() const {
    return settings_.core ? settings_.core->caches.data.line : 0;
  }

  /// Whether the first thread has a ModelLog. It would have to catch up at each call for a profile
  /// or a function, and at each iteration of x86's `rep`.
  [[nodiscard]] bool logs_for_models() const {
    return settings_.core && has_parts(*settings_.core) && !settings_.follows_calls &&
           settings_.function.empty() && isa_ != InstructionSet::X86_64;
  }

  /// `host_address` is where the first instruction lies in our own memory, or null.
  const trace::Block& describe(std::span<isa::RawInstruction> instructions,
                               const void* host_address);

  void start_thread(GuestThread& thread, bool is_first);
  void end_thread(GuestThread& thread);
  void begin_system_call(GuestThread& thread, int64_t number,
                         const std::array<uint64_t, 4>& arguments);
  void end_system_call(GuestThread& thread, int64_t result);

  void before_fork() { mutex_.lock(); }
  void after_fork_in_parent() { mutex_.unlock(); }
  void after_fork_in_child(GuestThread* thread);

  /// The emulator is about to exit, with every other thread stopped between blocks.
  void end(const GuestThread* last);

  /// The signal, which `thread` has taken, is about to end the process.
  void die(GuestThread* thread, int signal);

 private:
  void take_slot(GuestThread& thread, bool wants_window);
  void take_edge_recorder(GuestThread& thread, bool is_first);
  void take_call_recorder(GuestThread& thread, bool is_first);
  void release_all_slots(bool may_be_cut_short);
  void note_code_file(uint64_t address);
  void note_handler(int signal, uint64_t action);
  void note_remapping(uint64_t address, uint64_t length);
  void exec_under_emulator(const std::string& path, const std::vector<std::string>& words,
                           const Environment& variables, bool inside_function);
  void exec(GuestThread& thread, int folder, uint64_t path, uint64_t arguments,
            uint64_t environment);
  trace::Place locate(std::span<const isa::RawInstruction> block);

  InstructionSet isa_;
  bool starts_inside_;
  std::vector<int> ignored_signals_;  // as inherited
  exact::CountersMapping shared_;
  Settings settings_;
  std::string program_word_;
  std::string program_;
  GuestMemory memory_;
  pid_t pid_;
  std::atomic<ModelLog*> log_ = nullptr;  // of a thread of this process

  std::mutex mutex_;  // guards the members below
  trace::BlockTable blocks_;
  trace::CodeMap code_;
  std::deque<trace::EdgeRecorder> later_edge_recorders_;
  std::vector<trace::EdgeRecorder*> idle_edge_recorders_;
  std::deque<trace::CallRecorder> later_call_recorders_;
  std::vector<trace::CallRecorder*> idle_call_recorders_;
  uint32_t process_number_ = 0;
  uint32_t threads_ = 0;
};

}  // namespace harness::qemu
