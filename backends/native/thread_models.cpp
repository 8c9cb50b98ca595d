#include "backends/native/thread_models.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "backends/native/cache/access_log.hpp"

namespace harness::native {
namespace {

std::vector<uint8_t> words_by_instruction(std::string_view code, bool logs_accesses) {
  std::vector<uint8_t> words;
  while (!code.empty()) {
    const x86::Encoding next = x86::split(code);
    const unsigned count = logs_accesses ? words_of(accesses_of(next, look_up(next))) : 0;
    words.push_back(static_cast<uint8_t>(count));
    code.remove_prefix(next.bytes.size());
  }
  return words;
}

}  // namespace

ThreadModels::ThreadModels(const ModelOptions& options, Context& context, const CodeCache& cache,
                           trace::ThreadCounter& counter, HelperThread& helper,
                           const BlockOf& block_of)
    : context_(context),
      log_(options.needs_accesses() ? reinterpret_cast<AccessLog*>(&context + 1) : nullptr),
      replay_(
          options.core, counter,
          [this, &cache, block_of](uint32_t id) -> trace::ModelReplay::Description {
            return {block_of(id),
                    words_by_instruction(cache.logged_blocks()[id].bytes, log_ != nullptr)};
          },
          [components = options.state_components](auto words, auto& replay) {
            return expand_escape(words, components, replay);
          },
          &helper) {
  if (log_ == nullptr) return;
  context_.access_cursor = start_of(half_);
  log_->is_full_at.fill(1);
  for (const size_t half : {0U, 1U}) {
    std::fill_n(&log_->is_full_at.at(start_of(half) / AccessLog::kGranule),
                AccessLog::kUsualBytes / AccessLog::kGranule, 0);
  }
}

uint64_t ThreadModels::start_of(size_t half) const {
  return sizeof(Context) + offsetof(AccessLog, halves) + half * sizeof log_->halves[0];
}

// The program could write to its Context, so the cursor is not trusted.
std::span<uint64_t> ThreadModels::written() const {
  const std::span<uint64_t> half = log_->halves[half_];
  const uint64_t words = (context_.access_cursor - start_of(half_)) / sizeof(uint64_t);
  return half.first(std::min<uint64_t>(words, half.size()));
}

void ThreadModels::stop_at(const PcMapEntry& state, const Registers& registers) {
  if (log_ == nullptr) return;
  if (state.has(PcMapEntry::InRep)) return finish_repeat(written(), registers);
  context_.access_cursor += static_cast<uint64_t>(state.words) * sizeof(uint64_t);
}

void ThreadModels::collect() {
  if (log_ == nullptr) return;
  collected_ = written();
  half_ = 1 - half_;
  context_.access_cursor = start_of(half_);
}

void ThreadModels::begin(std::span<const uint32_t> blocks, const trace::Block* from) {
  replay_.begin(blocks, std::exchange(collected_, {}), from);
}

}  // namespace harness::native
