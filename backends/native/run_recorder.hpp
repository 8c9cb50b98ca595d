#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/native/cache/code_cache.hpp"
#include "harness/trace/block_table.hpp"
#include "harness/trace/code_map.hpp"
#include "harness/trace/thread_counter.hpp"

namespace harness::native {

/// What a run records beyond its totals and regions.
struct RecorderOptions {
  std::string function;  ///< to watch; empty for none
  bool edges = false;
  bool calls = false;

  /// Whether the order of blocks matters, so that threads must log them.
  [[nodiscard]] bool needs_block_log() const { return !function.empty() || edges; }
};

class ThreadRecorder;

/// The state that the recorders of all threads of a run share.
class RunRecorder {
 public:
  RunRecorder(exact::SharedCounters& shared, RecorderOptions recording);

  [[nodiscard]] exact::SharedCounters& shared() const { return shared_; }
  [[nodiscard]] const RecorderOptions& recording() const { return recording_; }

  /// The recorders of the live threads.
  [[nodiscard]] std::set<ThreadRecorder*>& threads() { return threads_; }

  /// The block in the terms that all exact engines share.
  const trace::Block& describe(const LoggedBlock& block);

  /// An edge recorder is large, and a used one has cached its edges, so threads reuse them.
  std::unique_ptr<trace::EdgeRecorder> take_recorder();
  void release(std::unique_ptr<trace::EdgeRecorder> recorder);

 private:
  exact::SharedCounters& shared_;
  RecorderOptions recording_;
  std::set<ThreadRecorder*> threads_;
  trace::BlockTable blocks_;
  trace::CodeMap code_;
  CodeArea::Extent mapped_;  // the last that was mapped in code_
  std::vector<std::unique_ptr<trace::EdgeRecorder>> idle_recorders_;
};

}  // namespace harness::native
