#pragma once

#include <elf.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "harness/binary/unwind_index.hpp"

namespace harness::instrument {

/// A copy of a little-endian program or shared library, with one more segment of code above all
/// that it loads. Its other segments, its sections and its symbols stay where they are.
class ElfExtension {
 public:
  static constexpr uint64_t kPage = 4096;

  /// `wanted` is the type of a program header that `describe` will be asked for, or PT_NULL.
  /// Throws Unsafe if no segment can be added.
  ElfExtension(std::string image, uint32_t wanted, uint64_t zeroed = 0);

  /// Where the `zeroed` bytes are that it has added to the end of the file's .bss.
  [[nodiscard]] uint64_t zeroed_address() const { return zeroed_address_; }

  void set_entry(uint64_t address) { header_.e_entry = address; }

  /// Where the new contents will be, as linked.
  [[nodiscard]] uint64_t address() const { return address_ + moved_table_size_; }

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

  void place_segment();
  void extend_bss(uint64_t size);
  void make_room();
  void drop_spare_entries(size_t most);
  [[nodiscard]] Elf64_Phdr part(uint32_t type, AddressRange range) const;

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
  uint64_t moved_table_size_ = 0;  ///< at the start of that, if the table outgrew its place
};

}  // namespace harness::instrument
