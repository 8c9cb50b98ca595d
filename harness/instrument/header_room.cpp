#include "harness/instrument/header_room.hpp"

#include <elf.h>

#include <algorithm>

#include "harness/binary/elf_tables.hpp"

namespace harness::instrument {
namespace {

bool is_movable_segment(const Segment& segment) {
  return segment.type == PT_INTERP || segment.type == PT_NOTE || segment.type == PT_GNU_PROPERTY;
}

bool is_movable_section(const Section& section) {
  return section.name == ".interp" || section.name.starts_with(".note.gnu.") ||
         section.name == ".note.ABI-tag" || section.name == ".note.package" ||
         section.name == ".note.harness";
}

}  // namespace

std::optional<uint64_t> room_for_headers(const ElfFile& elf, uint64_t start, uint64_t size) {
  constexpr uint64_t kFirstPage = 4096;
  uint64_t moved_end = start;
  const auto is_in_the_way = [&](uint64_t offset, uint64_t length) {
    return length != 0 && offset < std::max(moved_end, start + size) && offset + length > start;
  };
  for (const Segment& segment : elf.segments()) {
    if (is_movable_segment(segment) && is_in_the_way(segment.offset, segment.file_size))
      moved_end = std::max(moved_end, segment.offset + segment.file_size);
  }
  const auto moves = [&](uint64_t offset, uint64_t length) {
    return offset >= start && offset + length <= moved_end;
  };
  std::optional<uint64_t> base;
  for (const Segment& segment : elf.segments()) {
    if (segment.type == PT_LOAD && segment.offset == 0 && segment.file_size >= start &&
        segment.memory_size == segment.file_size) {
      base = segment.address;
    } else if (is_in_the_way(segment.offset, segment.file_size) &&
               !(is_movable_segment(segment) && moves(segment.offset, segment.file_size))) {
      return std::nullopt;
    }
  }
  const std::vector<Section> sections = sections_of(elf);
  const auto stays = [&](const Section& section) {
    return section.has_contents() && is_in_the_way(section.offset, section.size) &&
           !(is_movable_section(section) && moves(section.offset, section.size));
  };
  // A linker script may give a program the address of its build ID.
  const auto is_referred_to = [&](const Symbol& symbol) {
    return symbol.binding != STB_LOCAL && symbol.section != 0 && symbol.type != STT_TLS &&
           moves(symbol.address - base.value_or(0), 1);
  };
  if (!base || sections.empty() || start + size > kFirstPage ||
      std::max(moved_end, start + size) > elf.image().size() ||
      std::ranges::any_of(sections, stays) || std::ranges::any_of(symbols_of(elf), is_referred_to))
    return std::nullopt;
  return moved_end;
}

}  // namespace harness::instrument
