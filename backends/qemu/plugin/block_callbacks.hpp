#pragma once

#include "backends/qemu/plugin/translation.hpp"
#include "harness/isa/aarch64/bulk_access.hpp"
#include "harness/trace/thread_counter.hpp"

/// The callbacks within a block that are the same for a process and for a whole machine. `Counter`
/// gives that of the running thread or task. QEMU translates one block at a time.
namespace harness::qemu {

/// Has `on_access` called for each access of the instruction, with what tells it from the others.
inline void instrument_accesses(const Translation& translation, size_t index,
                                abi::OnAccess* on_access) {
  translation.call_on_access(index, on_access,
                             reinterpret_cast<void*>(trace::EdgeRecorder::instruction_at(index)));
}

/// Shows the cache model the stores of memset's DC ZVA, which QEMU does not report.
template <trace::ThreadCounter& (*Counter)(), void (*Store)(uint64_t address, uint32_t size)>
void instrument_zeroing(Translation& translation, const trace::Block& block) {
  static auto& loops = *new isa::aarch64::ZeroingLoops;  // never freed
  if (block.set != InstructionSet::Aarch64) return;
  const std::optional<isa::aarch64::ZeroingLoops::Loop> loop =
      loops.find(translation.instructions());
  if (!loop) return;
  if (loop->first_store) {
    translation.call_on_access(*loop->first_store, [](unsigned, uint32_t, uint64_t address, void*) {
      Counter().edges()->start_zeroing(address);
    });
  }
  const auto on_zeroing = [](unsigned, void*) {
    Store(Counter().edges()->zero_next_block(), isa::aarch64::ZeroingLoops::kBlockSize);
  };
  translation.call_before(loop->zeroing, on_zeroing, nullptr);
}

/// Tells the counter of the block's markers, and of where inlined copies begin and end in it.
template <trace::ThreadCounter& (*Counter)(), trace::RegionTable& (*Regions)()>
void instrument_scopes(const Translation& translation, const trace::Block& block) {
  const auto on_edge = [](unsigned, void* data) {
    Counter().cross_inlined_edge(*static_cast<const uint32_t*>(data));
  };
  const auto on_marker = [](unsigned, void* data) {
    Counter().mark(*static_cast<const trace::Marker*>(data), Regions());
  };
  for (const uint32_t& edge : block.place.inlined_edges) {
    if (block.id != EdgeCount::kNoBlock) translation.call_before(edge, on_edge, &edge);
  }
  for (const trace::Marker& marker : block.place.markers) {
    translation.call_before(marker.index, on_marker, &marker);
  }
}

}  // namespace harness::qemu
