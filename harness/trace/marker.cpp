#include "harness/trace/marker.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "harness/trace/bits.hpp"

namespace harness::trace {
namespace {

constexpr std::string_view kOwner = "harness";

}  // namespace

bool looks_like_marker(Isa isa, std::span<const uint8_t> bytes) {
  constexpr std::array<uint8_t, 7> kX86 = {0x0f, 0x1f, 0x80, 0x48, 0x52, 0x4e, 0x53};
  const auto is = [&](size_t size, uint32_t value) {
    return bytes.size() == size && little_endian(bytes) == value;
  };
  switch (isa) {
    case Isa::X86_64:
      return std::equal(bytes.begin(), bytes.end(), kX86.begin(), kX86.end());
    case Isa::Aarch64:
      return is(4, 0xd2890a5f);
    case Isa::Arm:
      return is(4, 0xe1a09009) || is(2, 0x46c9);
    case Isa::Riscv64:
      return is(4, 0x48502013);
  }
  return false;
}

std::map<uint64_t, MarkerNote> read_marker_notes(const ElfFile& elf) {
  std::map<uint64_t, MarkerNote> markers;
  for (const Note& note : elf.notes(kOwner)) {
    const bool absolute = (note.type & HARNESS_NOTE_ABSOLUTE) != 0;
    const uint32_t kind = note.type & ~uint32_t{HARNESS_NOTE_ABSOLUTE};
    const size_t size = absolute ? elf.bits() / 8 : sizeof(uint32_t);
    if (kind < HARNESS_MARKER_PAUSE || kind > HARNESS_MARKER_SCOPE || note.content.size() < size) {
      continue;
    }
    uint64_t place = 0;
    std::memcpy(&place, note.content.data(), size);
    if (!absolute) place = displace(note.address, static_cast<uint32_t>(place), 32);
    const std::string_view name = note.content.substr(size);
    markers[place] = {static_cast<MarkerKind>(kind), std::string(name.substr(0, name.find('\0')))};
  }
  return markers;
}

bool has_region_runtime(const ElfFile& elf) {
  const std::vector<Note> notes = elf.notes(kOwner);
  return std::any_of(notes.begin(), notes.end(),
                     [](const Note& note) { return note.type == HARNESS_NOTE_RUNTIME; });
}

}  // namespace harness::trace
