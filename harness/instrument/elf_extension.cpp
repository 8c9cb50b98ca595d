#include "harness/instrument/elf_extension.hpp"

#include <algorithm>
#include <cstring>

#include "harness/binary/word.hpp"
#include "harness/instrument/code.hpp"
#include "harness/instrument/header_room.hpp"

namespace harness::instrument {
namespace {

constexpr uint64_t kLargestPage = 0x10000;
constexpr uint64_t kMostPadding = uint64_t{64} << 20U;
constexpr const char* kDamaged = "the file's program headers are damaged";

uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

bool is_load(const Elf64_Phdr& entry) { return entry.p_type == PT_LOAD; }

template <typename To, typename From>
To convert(const From& from) {
  using Word = decltype(To::p_vaddr);
  To to{};
  to.p_type = from.p_type;
  to.p_flags = from.p_flags;
  to.p_offset = static_cast<Word>(from.p_offset);
  to.p_vaddr = static_cast<Word>(from.p_vaddr);
  to.p_paddr = static_cast<Word>(from.p_paddr);
  to.p_filesz = static_cast<Word>(from.p_filesz);
  to.p_memsz = static_cast<Word>(from.p_memsz);
  to.p_align = static_cast<Word>(from.p_align);
  return to;
}

template <typename Record>
Record record_at(std::string_view image, uint64_t offset) {
  Record record;
  if (offset > image.size() || image.size() - offset < sizeof record) throw Unsafe(kDamaged);
  std::memcpy(&record, &image[static_cast<size_t>(offset)], sizeof record);
  return record;
}

}  // namespace

template <typename Header, typename Entry>
void ElfExtension::read_table() {
  const auto header = record_at<Header>(image_, 0);
  if (header.e_phentsize != sizeof(Entry)) throw Unsafe(kDamaged);
  header_ = {
      .e_machine = header.e_machine,
      .e_entry = header.e_entry,
      .e_phoff = header.e_phoff,
      .e_phentsize = header.e_phentsize,
  };
  capacity_ = header.e_phnum;
  for (size_t index = 0; index < capacity_; ++index) {
    table_.push_back(
        convert<Elf64_Phdr>(record_at<Entry>(image_, header_.e_phoff + index * sizeof(Entry))));
  }
}

template <typename Header, typename Entry>
void ElfExtension::write_table() {
  auto header = record_at<Header>(image_, 0);
  header.e_phoff = static_cast<decltype(header.e_phoff)>(header_.e_phoff);
  header.e_entry = static_cast<decltype(header.e_entry)>(header_.e_entry);
  header.e_phnum = static_cast<uint16_t>(table_.size());
  std::memcpy(image_.data(), &header, sizeof header);
  for (size_t index = 0; index < table_.size(); ++index) {
    const auto entry = convert<Entry>(table_[index]);
    std::memcpy(&image_[header.e_phoff + index * sizeof entry], &entry, sizeof entry);
  }
}

template <typename Header, typename Entry>
void ElfExtension::move_sections(uint64_t start, uint64_t end) {
  using Word = decltype(Entry::sh_addr);
  const auto header = record_at<Header>(image_, 0);
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const uint64_t place = header.e_shoff + index * sizeof(Entry);
    auto section = record_at<Entry>(image_, place);
    if (section.sh_offset < start || section.sh_offset >= end) continue;
    const uint64_t within = moved_.size() - (end - section.sh_offset);
    section.sh_addr = static_cast<Word>(address_ + within);
    section.sh_offset = static_cast<Word>(offset_ + within);
    std::memcpy(&image_[static_cast<size_t>(place)], &section, sizeof section);
  }
}

ElfExtension::ElfExtension(const ElfFile& elf, uint32_t wanted, uint64_t zeroed)
    : image_(elf.image()), wanted_(wanted), wide_(elf.bits() == 64) {
  wide_ ? read_table<Elf64_Ehdr, Elf64_Phdr>() : read_table<Elf32_Ehdr, Elf32_Phdr>();
  std::erase_if(table_, [](const Elf64_Phdr& entry) { return entry.p_type == PT_NULL; });
  if (zeroed != 0) extend_bss(zeroed);
  place_segment();
  make_room(elf);
  moved_.append(-moved_.size() % 16, '\0');
}

void ElfExtension::extend_bss(uint64_t size) {
  const auto last = std::find_if(table_.rbegin(), table_.rend(), is_load);
  if (last == table_.rend() || (last->p_flags & PF_W) == 0) {
    throw Unsafe("the file's last segment is not its data");
  }
  zeroed_address_ = round_up(last->p_vaddr + last->p_memsz, 64);
  last->p_memsz = zeroed_address_ + size - last->p_vaddr;
}

/// QEMU 7.2 takes the least difference of a segment's address and offset for the base, so the new
/// one's must be no less.
void ElfExtension::place_segment() {
  const auto first = std::ranges::find_if(table_, is_load);
  if (first == table_.end()) throw Unsafe(kDamaged);
  base_ = first->p_vaddr - first->p_offset;
  const uint64_t limit = wide_ ? uint64_t{1} << 47U : 0xf0000000;
  uint64_t top = 0;
  for (const Elf64_Phdr& entry : table_) {
    if (!is_load(entry)) continue;
    if (entry.p_filesz > image_.size() - std::min<uint64_t>(entry.p_offset, image_.size())) {
      throw Unsafe(kDamaged);
    }
    if (entry.p_vaddr > limit || entry.p_memsz > limit - entry.p_vaddr) {
      throw Unsafe("there is no room for more code above the file's segments");
    }
    top = std::max(top, entry.p_vaddr + entry.p_memsz);
    if (entry.p_align > kPage) alignment_ = kLargestPage;
  }
  offset_ = round_up(image_.size(), alignment_);
  address_ = round_up(std::max(top, base_ + offset_), alignment_);
}

bool ElfExtension::grow_table(const ElfFile& elf, size_t entries) {
  if (entries <= capacity_) return true;
  const uint64_t start = header_.e_phoff + capacity_ * header_.e_phentsize;
  const uint64_t size = (entries - capacity_) * header_.e_phentsize;
  const std::optional<uint64_t> end = room_for_headers(elf, start, size);
  if (!end) return false;
  capacity_ = entries;
  // Notes keep their alignment.
  if (*end != start) moved_.assign(start % 16, '\0');
  moved_.append(image_, static_cast<size_t>(start), static_cast<size_t>(*end - start));
  // Each of harness's own starts with the distance from itself to some code.
  for (const Note& note : elf.notes("harness")) {
    const uint64_t offset = note.address - base_;
    if (offset < start || offset + 4 > *end || note.content.size() < 4) continue;
    const auto within = static_cast<size_t>(moved_.size() - (*end - offset));
    CodeBuffer distance(0);
    distance.put32(word_in<uint32_t>(note.content, 0) + note.address - (address_ + within));
    moved_.replace(within, 4, distance.bytes());
  }
  for (Elf64_Phdr& entry : table_) {
    if (is_load(entry) && entry.p_offset == 0 && entry.p_filesz < start + size)
      entry.p_filesz = entry.p_memsz = start + size;
    if (entry.p_offset < start || entry.p_offset >= *end) continue;
    const uint64_t within = moved_.size() - (*end - entry.p_offset);
    entry.p_vaddr = entry.p_paddr = address_ + within;
    entry.p_offset = offset_ + within;
  }
  wide_ ? move_sections<Elf64_Ehdr, Elf64_Shdr>(start, *end)
        : move_sections<Elf32_Ehdr, Elf32_Shdr>(start, *end);
  return true;
}

/// QEMU 7.2 and Linux before 5.18 tell a program that its headers are at the base plus their
/// offset. So a table can move only if the file is padded to the size that it has in memory.
void ElfExtension::make_room(const ElfFile& elf) {
  const bool has_wanted =
      wanted_ == PT_NULL || std::ranges::count(table_, wanted_, &Elf64_Phdr::p_type) != 0;
  const size_t entries = table_.size() + (has_wanted ? 1 : 2);
  if (grow_table(elf, entries)) return;
  if (address_ - base_ - offset_ > kMostPadding) {
    if (grow_table(elf, table_.size() + 1)) return;
    throw Unsafe("the file has no spare program header, and too much .bss to move their table");
  }
  capacity_ = entries;
  header_.e_phoff = offset_ = address_ - base_;
  moved_.assign(capacity_ * header_.e_phentsize, '\0');
  for (Elf64_Phdr& entry : table_) {
    if (entry.p_type == PT_PHDR) entry = part(PT_PHDR, {address_, address_});
  }
}

void ElfExtension::overwrite(uint64_t address, std::string_view bytes) {
  for (const Elf64_Phdr& entry : table_) {
    if (!is_load(entry) || address - entry.p_vaddr >= entry.p_filesz) continue;
    image_.replace(static_cast<size_t>(entry.p_offset + address - entry.p_vaddr), bytes.size(),
                   bytes);
    return;
  }
}

Elf64_Phdr ElfExtension::part(uint32_t type, AddressRange range) const {
  const uint64_t size = range.end - range.start;
  return {type, PF_R, offset_ + range.start - address_, range.start, range.start, size, size, 4};
}

void ElfExtension::describe(AddressRange range) {
  const auto entry = std::ranges::find(table_, wanted_, &Elf64_Phdr::p_type);
  if (entry != table_.end()) {
    *entry = part(wanted_, range);
  } else if (table_.size() + 2 <= capacity_) {
    table_.push_back(part(wanted_, range));
  }
}

std::string ElfExtension::finish(std::string_view contents) && {
  Elf64_Phdr added = part(PT_LOAD, {address_, address() + contents.size()});
  added.p_flags = PF_R | PF_X;
  added.p_align = alignment_;
  table_.insert(std::find_if(table_.rbegin(), table_.rend(), is_load).base(), added);
  table_.resize(capacity_);
  for (Elf64_Phdr& entry : table_) {
    if (entry.p_type == PT_PHDR) entry.p_filesz = entry.p_memsz = capacity_ * header_.e_phentsize;
  }
  image_.resize(static_cast<size_t>(offset_));
  image_ += moved_;
  image_ += contents;
  wide_ ? write_table<Elf64_Ehdr, Elf64_Phdr>() : write_table<Elf32_Ehdr, Elf32_Phdr>();
  return std::move(image_);
}

}  // namespace harness::instrument
