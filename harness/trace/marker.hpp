#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>

#include "harness/binary/elf_file.hpp"
#include "harness/core/marker.h"
#include "harness/isa/transfer.hpp"

/// An engine's side of the marker ABI (docs/reference/formats.md).
namespace harness::trace {

enum class MarkerKind : uint8_t {
  Pause = HARNESS_MARKER_PAUSE,
  Begin = HARNESS_MARKER_BEGIN,
  End = HARNESS_MARKER_END,
  Resume = HARNESS_MARKER_RESUME,
  Scope = HARNESS_MARKER_SCOPE,
  Bits = HARNESS_MARKER_BITS,
  Name = HARNESS_MARKER_NAME,
  Start = HARNESS_MARKER_START,
  Stop = HARNESS_MARKER_STOP,
  Items = HARNESS_MARKER_ITEMS,
  Next = HARNESS_MARKER_NEXT,
  Open = HARNESS_MARKER_OPEN,
  Close = HARNESS_MARKER_CLOSE,
};

struct MarkerNote {
  MarkerKind kind = MarkerKind::Pause;
  std::string name;    ///< of a region
  uint32_t value = 0;  ///< a number of items, or bits as Message::append takes them
};

/// Whether an instruction is the no-op that markers use. It is a marker only if a note names it.
bool looks_like_marker(InstructionSet isa, std::span<const uint8_t> bytes);

/// The markers of a file, by their link-time address.
std::map<uint64_t, MarkerNote> read_marker_notes(const ElfFile& elf);

/// How firmware shows its switches of tasks.
struct TaskNotes {
  std::set<uint64_t> loads;  ///< each reads from the address that stands for the next task
  uint64_t main_task = 0;    ///< the address that stands for the one that runs from reset
};
TaskNotes read_task_notes(const ElfFile& elf);

/// The target of the board that is linked into firmware; empty if it has none of harness's.
std::string read_board_note(const ElfFile& elf);

/// Whether the region runtime is linked into the file.
bool has_region_runtime(const ElfFile& elf);

}  // namespace harness::trace
