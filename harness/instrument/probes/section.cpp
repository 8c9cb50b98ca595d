#include "harness/instrument/probes/section.hpp"

#include <elf.h>

#include <cstring>
#include <vector>

#include "harness/instrument/code.hpp"

namespace harness::instrument {
namespace {

/// The table of sections and that of their names are written anew, after the contents.
template <typename Header, typename Entry>
void append_section(std::string& image, std::string_view name, std::string_view contents) {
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
  const std::string all_names =
      image.substr(names.sh_offset, names.sh_size) + std::string(name) + '\0';
  const Entry added = {.sh_name = static_cast<uint32_t>(names.sh_size),
                       .sh_type = SHT_PROGBITS,
                       .sh_offset = static_cast<Offset>(image.size()),
                       .sh_size = static_cast<Offset>(contents.size()),
                       .sh_addralign = 1};
  image += contents;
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

}  // namespace

void add_section(std::string& image, std::string_view name, std::string_view contents) {
  image.at(EI_CLASS) == ELFCLASS64 ? append_section<Elf64_Ehdr, Elf64_Shdr>(image, name, contents)
                                   : append_section<Elf32_Ehdr, Elf32_Shdr>(image, name, contents);
}

}  // namespace harness::instrument
