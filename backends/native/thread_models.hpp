#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "backends/native/cache/code_cache.hpp"
#include "harness/trace/model_replay.hpp"

namespace harness::native {

/// What the models of a run assume.
struct ModelOptions {
  Core core;
  uint32_t state_components = 0;  ///< of XSAVE, that the CPU model has

  [[nodiscard]] bool needs_accesses() const { return core.caches.data.size != 0; }
};

/// Hands one thread's log of accesses to its models.
class ThreadModels {
 public:
  using BlockOf = std::function<const trace::Block&(uint32_t id)>;

  /// An AccessLog follows the Context if the options need one.
  ThreadModels(const ModelOptions& options, Context& context, const CodeCache& cache,
               trace::ThreadCounter& counter, HelperThread& helper, const BlockOf& block_of);

  /// Makes the log cover just what has run, for a thread that leaves the cache in that state.
  void stop_at(const PcMapEntry& state, const Registers& registers);

  /// Takes the log of a stopped thread, which goes on in the other half.
  void collect();

  /// Starts on what has been collected, and the blocks that came with it.
  void begin(std::span<const uint32_t> blocks, const trace::Block* from);

  [[nodiscard]] trace::ModelReplay& replay() { return replay_; }

 private:
  [[nodiscard]] uint64_t start_of(size_t half) const;
  [[nodiscard]] std::span<uint64_t> written() const;

  Context& context_;
  AccessLog* log_;
  size_t half_ = 0;
  std::span<const uint64_t> collected_;
  trace::ModelReplay replay_;
};

}  // namespace harness::native
