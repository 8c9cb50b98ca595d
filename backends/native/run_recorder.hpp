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

/// What the threads of a run count in, and what they share to do so.
class RunRecorder {
 public:
  RunRecorder(exact::SharedCounters& shared, RecorderOptions recording);

  [[nodiscard]] exact::SharedCounters& shared() const { return shared_; }
  [[nodiscard]] const RecorderOptions& recording() const { return recording_; }

  /// Those that are alive.
  [[nodiscard]] std::set<ThreadRecorder*>& threads() { return threads_; }

  /// The block in the terms that all exact engines share.
  const trace::Block& describe(const LoggedBlock& block);

  /// Recorders are large, and a used one knows its steps, so threads hand them on.
  std::unique_ptr<trace::EdgeRecorder> take_recorder();
  void release(std::unique_ptr<trace::EdgeRecorder> recorder);

 private:
  exact::SharedCounters& shared_;
  RecorderOptions recording_;
  std::set<ThreadRecorder*> threads_;
  trace::BlockTable blocks_;
  trace::CodeMap code_;
  CodeArea::Extent mapped_;  // what code_ was told of last
  std::vector<std::unique_ptr<trace::EdgeRecorder>> idle_recorders_;
};

}  // namespace harness::native
