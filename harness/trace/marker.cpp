#include "harness/trace/marker.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "harness/base/text.hpp"
#include "harness/isa/bits.hpp"

namespace harness::trace {
namespace {

constexpr std::string_view kOwner = "harness";
constexpr uint32_t kBoardNote = 17;

uint32_t kind_of(const Note& note) { return note.type & ~uint32_t{HARNESS_NOTE_ABSOLUTE}; }

bool is_absolute(const Note& note) { return (note.type & HARNESS_NOTE_ABSOLUTE) != 0; }

size_t size_of_place(const Note& note, const ElfFile& elf) {
  return is_absolute(note) ? elf.bits() / 8 : sizeof(uint32_t);
}

std::optional<uint64_t> place_of(const Note& note, const ElfFile& elf) {
  const size_t size = size_of_place(note, elf);
  if (note.content.size() < size) return std::nullopt;
  uint64_t place = 0;
  std::memcpy(&place, note.content.data(), size);
  return is_absolute(note) ? place : isa::displace(note.address, static_cast<uint32_t>(place), 32);
}

MarkerNote marker_of(MarkerKind kind, std::string_view name) {
  if (kind == MarkerKind::Items) return {kind, "", parse_number<uint32_t>(name).value_or(0)};
  if (kind != MarkerKind::Bits) return {kind, std::string(name)};
  const std::string highest_first = "1" + std::string(name.rbegin(), name.rend());
  return {kind, "", parse_number<uint32_t>(highest_first, 2).value_or(0)};
}

}  // namespace

bool looks_like_marker(InstructionSet isa, std::span<const uint8_t> bytes) {
  constexpr std::array<uint8_t, 7> kX86 = {0x0f, 0x1f, 0x80, 0x48, 0x52, 0x4e, 0x53};
  const auto is = [&](size_t size, uint32_t value) {
    return bytes.size() == size && isa::little_endian(bytes) == value;
  };
  switch (isa) {
    case InstructionSet::X86_64:
      return std::equal(bytes.begin(), bytes.end(), kX86.begin(), kX86.end());
    case InstructionSet::Aarch64:
      return is(4, 0xd2890a5f);
    case InstructionSet::Arm:
    case InstructionSet::Thumb:
      return is(4, 0xe1a09009) || is(2, 0x46c9);
    case InstructionSet::Riscv64:
      return is(4, 0x48502013);
  }
  return false;
}

std::map<uint64_t, MarkerNote> read_marker_notes(const ElfFile& elf) {
  std::map<uint64_t, MarkerNote> markers;
  for (const Note& note : elf.notes(kOwner)) {
    const uint32_t kind = kind_of(note);
    const std::optional<uint64_t> place = place_of(note, elf);
    if (kind < HARNESS_MARKER_PAUSE || kind > HARNESS_MARKER_CLOSE || !place) continue;
    if (kind == HARNESS_MARKER_TASK) continue;
    const std::string_view name = note.content.substr(size_of_place(note, elf));
    markers[*place] = marker_of(static_cast<MarkerKind>(kind), name.substr(0, name.find('\0')));
  }
  return markers;
}

TaskNotes read_task_notes(const ElfFile& elf) {
  TaskNotes tasks;
  for (const Note& note : elf.notes(kOwner)) {
    const std::optional<uint64_t> place = place_of(note, elf);
    if (place && kind_of(note) == HARNESS_NOTE_MAIN_TASK) tasks.main_task = *place;
    if (place && kind_of(note) == HARNESS_MARKER_TASK) {
      tasks.loads.insert(*place + (elf.bytes_at(*place).starts_with("\xc9\x46") ? 2 : 4));
    }
  }
  return tasks;
}

std::string read_board_note(const ElfFile& elf) {
  for (const Note& note : elf.notes(kOwner)) {
    if (note.type == kBoardNote)
      return std::string(note.content.substr(0, note.content.find('\0')));
  }
  return "";
}

bool has_region_runtime(const ElfFile& elf) {
  const std::vector<Note> notes = elf.notes(kOwner);
  return std::any_of(notes.begin(), notes.end(),
                     [](const Note& note) { return note.type == HARNESS_NOTE_RUNTIME; });
}

}  // namespace harness::trace
