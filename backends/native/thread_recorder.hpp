#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/native/cache/code_cache.hpp"
#include "backends/native/thread_models.hpp"
#include "harness/trace/block_table.hpp"
#include "harness/trace/code_map.hpp"
#include "harness/trace/path_cache.hpp"

namespace harness::native {

/// What a run records beyond its totals and regions.
struct RecorderOptions {
  std::string function;  ///< to watch; empty for none
  bool edges = false;
  bool calls = false;
  ModelOptions models;  ///< they need the edges

  /// Whether the order of blocks matters, so that threads must log them.
  [[nodiscard]] bool needs_block_log() const { return !function.empty() || edges; }
};

class ThreadRecorder;

/// The state that the recorders of all threads of a run share.
struct RunRecorder {
  /// The block in the terms that all exact engines share.
  const trace::Block& describe(const LoggedBlock& block);

  exact::SharedCounters& shared;
  RecorderOptions recording;
  std::set<ThreadRecorder*> threads;  ///< the recorders of the live threads
  /// An edge recorder is large, and a used one has cached its edges, so threads reuse them.
  std::vector<std::unique_ptr<trace::EdgeRecorder>> idle_edge_recorders;
  trace::BlockTable blocks{InstructionSet::X86_64, !recording.function.empty(), edges_of(shared)};
  trace::CodeMap code{InstructionSet::X86_64, code_options(shared, recording.function),
                      shared.regions};
  CodeArea::Extent mapped;  ///< the last that was mapped in `code`
  HelperThread helper;
};

/// What the threads of one process have in common in a profile.
struct ProcessProfile {
  uint32_t number = 0;
  uint32_t threads = 0;
  std::vector<std::unique_ptr<trace::CallRecorder>> idle_followers;
  trace::PathCache paths;
};

/// Turns what one thread writes to its Context into counts, regions, edges and calls.
class ThreadRecorder {
 public:
  /// For the first thread of a program, or with `sibling` for a later one.
  ThreadRecorder(RunRecorder& run, const ThreadRecorder* sibling);

  /// For the child of a fork, which goes on where `parent` is.
  struct Fork {};
  ThreadRecorder(Fork /*tag*/, const ThreadRecorder& parent);

  ThreadRecorder(const ThreadRecorder&) = delete;
  ThreadRecorder& operator=(const ThreadRecorder&) = delete;
  ~ThreadRecorder();

  /// The thread runs from here on with that Context, in that cache.
  void attach(Context& context, CodeCache& cache);

  /// Corrects the counts for a thread that leaves the cache in that state with those registers, so
  /// that they cover just the part of its block that has run.
  void stop_at(const PcMapEntry& state, const Registers& registers);

  /// Why a thread has stopped. If there are other threads, it is made to stop again soon, because
  /// their progress is sampled only at its stops.
  enum class Stop : uint8_t { Other, FullLog, BeforeWait };

  /// Takes the logs from the Context of a stopped thread, and empties them.
  void collect(Stop stop = Stop::Other);

  /// Records what has been collected. The thread may be running again.
  void replay();

  void flush(Stop stop = Stop::Other) {
    collect(stop);
    replay();
  }

  /// One instruction has run outside the cache.
  void count_single_step(const LoggedBlock& block);

  /// A handler starts, with its signal frame at `frame`. The program was to go on at `address`.
  void enter_handler(uint64_t frame, uint64_t address);
  void leave_handler(uint64_t frame, uint64_t address);

  [[nodiscard]] trace::ThreadCounter& counter() { return counter_; }

  /// Whether its process has other threads.
  [[nodiscard]] bool has_siblings() const { return process_.use_count() > 1; }

  /// What a running thread has counted since it was last collected, as far as that can be told.
  [[nodiscard]] trace::Counts uncollected() const;

  /// A number that changes when the stopped thread has run another block.
  [[nodiscard]] uint64_t progress() const;

 private:
  struct Handler {
    uint64_t frame = 0;
    std::optional<uint64_t> rest;  ///< where the block that it cut into goes on
  };

  trace::ThreadCounts& claim_counts();
  void take_edge_recorder();
  void take_follower();
  void join_run();
  [[nodiscard]] uint64_t blocks_so_far() const;
  void publish_progress();
  void read_others();
  void size_logs(Stop stop);
  const trace::Block& block_of(uint32_t id);
  void advance_to(const trace::Counts& counts);
  void add_rep_iterations(uint64_t total);
  void replay_blocks();
  void enter(const trace::Block& block);

  RunRecorder& run_;
  std::shared_ptr<ProcessProfile> process_;
  exact::SharedCounters::Slot* slot_ = nullptr;
  trace::ThreadCounts spare_{};  // counted into, and lost, if no shared slot is left
  trace::ThreadCounts& counts_;
  trace::ThreadCounter counter_;
  std::unique_ptr<trace::EdgeRecorder> edges_;
  std::unique_ptr<trace::CallRecorder> calls_;
  std::unique_ptr<ThreadModels> models_;

  Context* context_ = nullptr;
  CodeCache* cache_ = nullptr;
  std::span<const uint32_t> block_log_;  // in the Context; the newest first, as are the snapshots
  std::vector<Snapshot> snapshots_;
  size_t log_end_ = 0;  // where the thread has begun to fill the Context's log
  size_t max_snapshots_ = Context::kMaxSnapshots;
  bool is_at_marker_ = false;        // it stopped last just before one
  bool starts_with_marker_ = false;  // and so it did before what has been collected
  uint64_t taken_blocks_ = 0;        // from the Context, so far
  trace::Counts collected_;          // of the Context's counters; `rep_halves` is whole iterations
  trace::Counts recorded_;
  std::vector<Handler> handlers_;
  std::optional<uint64_t> rest_;  // where the current block goes on, if it was left part-way
  bool resumes_ = false;
};

}  // namespace harness::native
