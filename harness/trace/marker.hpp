#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "harness/binary/elf_file.hpp"
#include "harness/core/marker.h"
#include "harness/trace/transfer.hpp"

/// An engine's side of the marker ABI (docs/markers.md).
namespace harness::trace {

enum class MarkerKind : uint8_t {
  Pause = HARNESS_MARKER_PAUSE,
  Begin = HARNESS_MARKER_BEGIN,
  End = HARNESS_MARKER_END,
  Resume = HARNESS_MARKER_RESUME,
  Scope = HARNESS_MARKER_SCOPE,
};

struct MarkerNote {
  MarkerKind kind = MarkerKind::Pause;
  std::string name;
};

/// Whether an instruction is the no-op that markers use. It is a marker only if a note names it.
bool looks_like_marker(Isa isa, std::span<const uint8_t> bytes);

/// The markers of a file, by their link-time address.
std::map<uint64_t, MarkerNote> read_marker_notes(const ElfFile& elf);

/// Whether the region runtime is linked into the file.
bool has_region_runtime(const ElfFile& elf);

}  // namespace harness::trace
