#pragma once

#include "backends/qemu/plugin/translation.hpp"
#include "harness/isa/bulk_stores.hpp"
#include "harness/trace/edge_recorder.hpp"

namespace harness::qemu {

/// Shows the cache model the stores of memset's DC ZVA, which QEMU does not report. `EdgeProfile`
/// gives the running thread's recorder. QEMU translates one block at a time.
template <trace::EdgeRecorder& (*EdgeProfile)()>
void instrument_zeroing(Translation& translation, const trace::Block& block) {
  static auto& loops = *new isa::ZeroingLoops;  // never freed
  if (block.set != InstructionSet::Aarch64) return;
  const std::optional<isa::ZeroingLoops::Loop> loop = loops.find(translation.instructions());
  if (!loop) return;
  if (loop->first_store) {
    translation.call_on_access(*loop->first_store, [](unsigned, uint32_t, uint64_t address, void*) {
      EdgeProfile().start_zeroing(address);
    });
  }
  translation.call_before(
      loop->zeroing, [](unsigned, void*) { EdgeProfile().zero_next_block(); }, nullptr);
}

}  // namespace harness::qemu
