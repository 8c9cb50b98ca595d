#include "harness/instrument/section.hpp"

#include <elf.h>

#include <cstring>
#include <vector>

#include "harness/instrument/code.hpp"

namespace harness::instrument {
namespace {

/// The table of sections and that of their names are written anew, after the contents.
template <typename Header, typename Entry>
void append_section(std::string& image, std::string_view name, const Elf64_Shdr& wanted) {
  using Offset = decltype(Entry::sh_offset);
  Header header{};
  std::memcpy(&header, image.data(), sizeof header);
  const size_t table_size = header.e_shnum * sizeof(Entry);
  if (header.e_shstrndx >= header.e_shnum || header.e_shnum + 1 >= SHN_LORESERVE ||
      header.e_shoff > image.size() || table_size > image.size() - header.e_shoff) {
    throw Unsafe("the file's section headers are damaged, or too many");
  }
  std::vector<Entry> table(header.e_shnum);
  std::memcpy(table.data(), &image[header.e_shoff], table_size);
  Entry& names = table[header.e_shstrndx];
  if (names.sh_offset > image.size()) throw Unsafe("the names of the file's sections are missing");
  const std::string all_names =
      image.substr(names.sh_offset, names.sh_size) + std::string(name) + '\0';
  const Entry added = {.sh_name = static_cast<uint32_t>(names.sh_size),
                       .sh_type = wanted.sh_type,
                       .sh_flags = static_cast<Offset>(wanted.sh_flags),
                       .sh_addr = static_cast<Offset>(wanted.sh_addr),
                       .sh_offset = static_cast<Offset>(wanted.sh_offset),
                       .sh_size = static_cast<Offset>(wanted.sh_size),
                       .sh_addralign = 1};
  names.sh_offset = static_cast<Offset>(image.size());
  names.sh_size = static_cast<Offset>(all_names.size());
  image += all_names;
  image.append(-image.size() % 8, '\0');
  table.push_back(added);
  header.e_shoff = static_cast<Offset>(image.size());
  ++header.e_shnum;
  image.append(reinterpret_cast<const char*>(table.data()), table.size() * sizeof(Entry));
  std::memcpy(image.data(), &header, sizeof header);
}

void describe_section(std::string& image, std::string_view name, const Elf64_Shdr& wanted) {
  image.at(EI_CLASS) == ELFCLASS64 ? append_section<Elf64_Ehdr, Elf64_Shdr>(image, name, wanted)
                                   : append_section<Elf32_Ehdr, Elf32_Shdr>(image, name, wanted);
}

}  // namespace

void add_section(std::string& image, std::string_view name, std::string_view contents) {
  const Elf64_Shdr wanted = {
      .sh_type = SHT_PROGBITS, .sh_offset = image.size(), .sh_size = contents.size()};
  image += contents;
  describe_section(image, name, wanted);
}

void add_loaded_section(std::string& image, std::string_view name, uint64_t address, uint64_t size,
                        std::optional<uint64_t> offset) {
  Elf64_Shdr wanted = {.sh_type = SHT_NOBITS,
                       .sh_flags = SHF_ALLOC | SHF_WRITE,
                       .sh_addr = address,
                       .sh_size = size};
  if (offset)
    wanted = {.sh_type = SHT_PROGBITS,
              .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
              .sh_addr = address,
              .sh_offset = *offset,
              .sh_size = size};
  describe_section(image, name, wanted);
}

void add_note_section(std::string& image, std::string_view name, uint64_t address, uint64_t size,
                      uint64_t offset) {
  describe_section(image, name,
                   {.sh_type = SHT_NOTE,
                    .sh_flags = SHF_ALLOC,
                    .sh_addr = address,
                    .sh_offset = offset,
                    .sh_size = size});
}

}  // namespace harness::instrument
