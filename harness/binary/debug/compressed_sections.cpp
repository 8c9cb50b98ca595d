#include "harness/binary/debug/compressed_sections.hpp"

#include <gelf.h>
#include <libdeflate.h>

#include "harness/base/lists.hpp"
#include "harness/binary/elf_tables.hpp"

namespace harness {
namespace {

/// Null if the section is not a whole stream of zlib.
std::unique_ptr<char[]> inflate_section(const ElfFile& file, Elf_Scn* section) {
  constexpr uint64_t kBestRatio = 1032;  // of DEFLATE
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  GElf_Chdr header;
  Elf_Data* const raw = elf_rawdata(section, nullptr);
  if (!decompressor || raw == nullptr || gelf_getchdr(section, &header) == nullptr ||
      header.ch_type != ELFCOMPRESS_ZLIB || header.ch_size / kBestRatio > raw->d_size) {
    return nullptr;
  }
  const size_t start = gelf_fsize(file.handle(), ELF_T_CHDR, 1, EV_CURRENT);
  const auto size = static_cast<size_t>(header.ch_size);
  auto bytes = std::make_unique_for_overwrite<char[]>(size);
  if (libdeflate_zlib_decompress(decompressor.get(), static_cast<char*>(raw->d_buf) + start,
                                 raw->d_size - start, bytes.get(), size,
                                 nullptr) != LIBDEFLATE_SUCCESS) {
    return nullptr;
  }
  // Versions of libdw differ in which of the two they read.
  for (Elf_Data* const data : {raw, elf_getdata(section, nullptr)}) {
    data->d_buf = bytes.get();
    data->d_size = size;
    data->d_type = ELF_T_BYTE;
  }
  return bytes;
}

}  // namespace

InflatedSections inflate_debug_sections(const ElfFile& file) {
  InflatedSections inflated;
  for (const Section& section : sections_of(file)) {
    Elf_Scn* const handle = elf_getscn(file.handle(), section.index);
    GElf_Shdr header;
    if (gelf_getshdr(handle, &header) == nullptr || (header.sh_flags & SHF_COMPRESSED) == 0 ||
        !section.name.starts_with(".debug_")) {
      continue;
    }
    if (is_among(section.name, {".debug_loc", ".debug_loclists", ".debug_macro"})) {
      header.sh_type = SHT_NOBITS;
    } else if (inflated.emplace_back(inflate_section(file, handle))) {
      header.sh_flags &= ~uint64_t{SHF_COMPRESSED};
    }
    gelf_update_shdr(handle, &header);
  }
  return inflated;
}

}  // namespace harness
