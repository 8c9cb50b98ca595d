#include "harness/binary/elf_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>

#include <algorithm>

#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

/// Calls `visit(header, data)` for each section of a type.
template <typename Visit>
void for_each_section(Elf* elf, uint32_t type, Visit visit) {
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
       section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != type) continue;
    if (Elf_Data* data = elf_getdata(section, nullptr)) visit(header, data);
  }
}

/// Calls `visit(symbol, name)` for each named symbol in the tables of a type.
template <typename Visit>
void for_each_symbol(Elf* elf, uint32_t type, Visit visit) {
  for_each_section(elf, type, [&](const GElf_Shdr& header, Elf_Data* data) {
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      const char* const text = elf_strptr(elf, header.sh_link, symbol.st_name);
      const std::string_view name = text != nullptr ? text : "";
      if (!name.empty()) visit(symbol, name.substr(0, name.find('@')));
    }
  });
}

/// An untyped symbol inside executable code, as assembly without `.type` leaves it.
bool is_code_label(Elf* elf, const GElf_Sym& symbol, std::string_view name) {
  if (GELF_ST_TYPE(symbol.st_info) != STT_NOTYPE) return false;
  if (name.starts_with('$')) return false;
  GElf_Shdr section;
  return gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &section) != nullptr &&
         (section.sh_flags & SHF_EXECINSTR) != 0 &&
         symbol.st_value - section.sh_addr < section.sh_size;
}

}  // namespace

void ElfFile::Closer::operator()(Elf* elf) const { elf_end(elf); }

std::optional<ElfFile> ElfFile::open(const std::string& path) {
  elf_version(EV_CURRENT);
  Descriptor descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!descriptor) return std::nullopt;
  std::optional<ElfFile> file = adopt(elf_begin(descriptor.get(), ELF_C_READ_MMAP, nullptr));
  if (file) file->file_ = std::move(descriptor);
  return file;
}

std::optional<ElfFile> ElfFile::adopt(Elf* elf) {
  ElfFile file;
  file.elf_.reset(elf);
  GElf_Ehdr header;
  if (elf_kind(elf) != ELF_K_ELF || gelf_getehdr(elf, &header) == nullptr) return std::nullopt;

  size_t size = 0;
  const char* const image = elf_rawfile(elf, &size);
  if (image == nullptr) return std::nullopt;
  file.image_ = {image, size};
  file.machine_ = header.e_machine;
  file.type_ = header.e_type;
  file.flags_ = header.e_flags;
  file.bits_ = header.e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32;
  file.big_endian_ = header.e_ident[EI_DATA] == ELFDATA2MSB;
  file.entry_ = header.e_entry;
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
    file.segments_.push_back({segment.p_type, (segment.p_flags & PF_X) != 0, segment.p_offset,
                              segment.p_vaddr, segment.p_filesz, segment.p_memsz, segment.p_paddr,
                              (segment.p_flags & PF_W) != 0});
  }
  return file;
}

std::string_view ElfFile::contents(const Segment& segment) const {
  if (segment.offset > image_.size()) return {};
  const std::string_view rest = image_.substr(static_cast<size_t>(segment.offset));
  return rest.substr(0, static_cast<size_t>(std::min<uint64_t>(segment.file_size, rest.size())));
}

std::string_view ElfFile::bytes_at(uint64_t address) const {
  for (const Segment& segment : segments_) {
    const std::string_view bytes = contents(segment);
    if (segment.type == PT_LOAD && address - segment.address < bytes.size()) {
      return bytes.substr(static_cast<size_t>(address - segment.address));
    }
  }
  return {};
}

std::optional<uint64_t> ElfFile::address_of(uint64_t offset) const {
  for (const Segment& segment : segments_) {
    if (segment.type == PT_LOAD && offset - segment.offset < segment.file_size)
      return segment.address + (offset - segment.offset);
  }
  return std::nullopt;
}

bool ElfFile::truncated() const {
  return segments_.empty() || std::ranges::any_of(segments_, [&](const Segment& segment) {
           return segment.type == PT_LOAD && contents(segment).size() < segment.file_size;
         });
}

std::string ElfFile::interpreter() const {
  for (const Segment& segment : segments_) {
    if (segment.type != PT_INTERP) continue;
    const std::string_view path = contents(segment);
    return std::string(path.substr(0, path.find('\0')));
  }
  return "";
}

std::vector<Note> ElfFile::notes(std::string_view owner) const {
  std::vector<Note> found;
  bool has_sections = false;
  const auto add = [&](uint64_t address, Elf_Data* data) {
    const std::string_view bytes(static_cast<const char*>(data->d_buf), data->d_size);
    GElf_Nhdr note;
    size_t name = 0;
    size_t content = 0;
    for (size_t next = 0; (next = gelf_getnote(data, next, &note, &name, &content)) != 0;) {
      const std::string_view padded = bytes.substr(name, note.n_namesz);
      if (padded.substr(0, padded.find('\0')) != owner) continue;
      found.push_back({note.n_type, address + content, bytes.substr(content, note.n_descsz)});
    }
  };
  for_each_section(elf_.get(), SHT_NOTE, [&](const GElf_Shdr& header, Elf_Data* data) {
    has_sections = true;
    add(header.sh_addr, data);
  });
  for (const Segment& segment : segments_) {
    if (has_sections || segment.type != PT_NOTE) continue;
    Elf_Data* const data = elf_getdata_rawchunk(elf_.get(), static_cast<int64_t>(segment.offset),
                                                contents(segment).size(), ELF_T_NHDR);
    if (data != nullptr) add(segment.address, data);
  }
  return found;
}

bool ElfFile::needs_linux() const {
  const std::vector<Note> all = notes(ELF_NOTE_GNU);
  const auto is_tag = [](const Note& note) { return note.type == NT_GNU_ABI_TAG; };
  return !interpreter().empty() || std::ranges::any_of(all, is_tag);
}

std::string ElfFile::build_id() const {
  std::string id;
  for (const Note& note : notes(ELF_NOTE_GNU)) {
    if (note.type != NT_GNU_BUILD_ID) continue;
    for (const char byte : note.content) id += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  }
  return id;
}

std::vector<std::string> ElfFile::dynamic_strings(int64_t tag) const {
  std::vector<std::string> strings;
  for_each_section(elf_.get(), SHT_DYNAMIC, [&](const GElf_Shdr& header, Elf_Data* data) {
    GElf_Dyn entry;
    for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
      if (entry.d_tag != tag) continue;
      const auto offset = static_cast<size_t>(entry.d_un.d_val);
      if (const char* text = elf_strptr(elf_.get(), header.sh_link, offset)) {
        strings.emplace_back(text);
      }
    }
  });
  return strings;
}

std::vector<CodeSymbol> ElfFile::code_symbols() const {
  std::vector<CodeSymbol> symbols;
  const auto add = [&](const GElf_Sym& symbol, std::string_view name) {
    const unsigned type = GELF_ST_TYPE(symbol.st_info);
    const bool function = type == STT_FUNC || type == STT_GNU_IFUNC;
    if (symbol.st_shndx == SHN_UNDEF || !(function || is_code_label(elf_.get(), symbol, name))) {
      return;
    }
    if (symbol.st_size == 0 && is_compiler_label(name)) return;
    const uint64_t thumb_bit = machine_ == EM_ARM ? symbol.st_value & 1U : 0;
    symbols.push_back({std::string(name), symbol.st_value - thumb_bit, symbol.st_size,
                       type == STT_GNU_IFUNC, GELF_ST_BIND(symbol.st_info) == STB_WEAK});
  };
  for_each_symbol(elf_.get(), SHT_SYMTAB, add);
  for_each_symbol(elf_.get(), SHT_DYNSYM, add);
  return symbols;
}

std::vector<std::string> ElfFile::imports() const {
  std::vector<std::string> names;
  for_each_symbol(elf_.get(), SHT_DYNSYM, [&](const GElf_Sym& symbol, std::string_view name) {
    if (symbol.st_shndx == SHN_UNDEF) names.emplace_back(name);
  });
  return names;
}

std::string_view ElfFile::section_of_type(uint32_t type) const {
  std::string_view bytes;
  for_each_section(elf_.get(), type, [&](const GElf_Shdr&, Elf_Data* data) {
    if (bytes.empty() && data->d_buf != nullptr)
      bytes = {static_cast<const char*>(data->d_buf), data->d_size};
  });
  return bytes;
}

bool ElfFile::stripped() const {
  bool found = false;
  for_each_section(elf_.get(), SHT_SYMTAB, [&](const GElf_Shdr&, Elf_Data*) { found = true; });
  return !found;
}

}  // namespace harness
