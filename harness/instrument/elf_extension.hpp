#pragma once

#include <elf.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/binary/elf_file.hpp"
#include "harness/binary/unwind_index.hpp"

namespace harness::instrument {

/// A copy of a little-endian program or shared library, with one more segment of code above all
/// that it loads. It keeps every program header. Its sections and symbols stay where they are, but
/// for the loader's name and the notes, which may move to make room for the new header.
class ElfExtension {
 public:
  /// `wanted` is the type of a program header that `describe` will be asked for, or PT_NULL.
  /// Throws Unsafe if no segment can be added.
  ElfExtension(const ElfFile& elf, uint32_t wanted, uint64_t zeroed = 0);

  /// Where the `zeroed` bytes are that it has added to the end of the file's .bss.
  [[nodiscard]] uint64_t zeroed_address() const { return zeroed_address_; }

  void set_entry(uint64_t address) { header_.e_entry = address; }

  /// Where the new contents will be, as linked.
  [[nodiscard]] uint64_t address() const { return address_ + moved_.size(); }

  /// The largest page that the file allows for.
  [[nodiscard]] uint64_t page_size() const { return alignment_; }

  /// If so, GNU strip would break the new file.
  [[nodiscard]] bool has_moved_table() const { return header_.e_phoff == offset_; }

  /// Changes bytes that the file loads.
  void overwrite(uint64_t address, std::string_view bytes);

  /// Points the wanted header at part of the new contents, unless there was no room for it.
  void describe(AddressRange range);

  /// The new file.
  std::string finish(std::string_view contents) &&;

 private:
  template <typename Header, typename Entry>
  void read_table();
  template <typename Header, typename Entry>
  void write_table();
  template <typename Header, typename Entry>
  void move_sections(uint64_t start, uint64_t end);

  void place_segment();
  void extend_bss(uint64_t size);
  void make_room(const ElfFile& elf);
  bool grow_table(const ElfFile& elf, size_t entries);
  [[nodiscard]] Elf64_Phdr part(uint32_t type, AddressRange range) const;

  static constexpr uint64_t kPage = 4096;

  std::string image_;
  uint32_t wanted_;
  bool wide_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Phdr> table_;
  size_t capacity_ = 0;  ///< of the table, in entries
  uint64_t base_ = 0;    ///< the address of the file's first byte
  uint64_t alignment_ = kPage;
  uint64_t offset_ = 0;  ///< of the new segment
  uint64_t address_ = 0;
  uint64_t zeroed_address_ = 0;
  std::string moved_;  ///< starts the new segment: room for the table, or what was in its way
};

}  // namespace harness::instrument
