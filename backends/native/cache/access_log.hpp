#pragma once

// The words that translated code logs for an instruction's data accesses.

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/native/cache/pc_map.hpp"
#include "harness/isa/x86/accesses.hpp"
#include "harness/trace/data_replay.hpp"

namespace harness::native {

/// An access of any shape but Whole and Table is an escape, which this word begins. Its address
/// comes next, and then by its shape:
///
///     Masked, Compressed   the mask
///     Gathered             the mask and the indices
///     Bit                  the number of the bit
///     Compared             the other address
///     Repeated             RDI, or RSI for LODS, before the instruction and after it
///     Components           RAX
uint64_t escape_for(const x86::Access& access);

unsigned words_of(const x86::Access& access);
unsigned words_of(const x86::Accesses& accesses);

/// Completes the last words of a log, which are those of a `rep` instruction that was interrupted.
void finish_repeat(std::span<uint64_t> log, const Registers& registers);

/// A trace::DataReplay::Expand. `components` are those of XSAVE that the CPU model has.
size_t expand_escape(std::span<const uint64_t> words, uint32_t components,
                     trace::DataReplay& replay);

}  // namespace harness::native
