#include "harness/binary/elf_tables.hpp"

#include <gelf.h>

#include <algorithm>

#include "harness/isa/instruction_set.hpp"

namespace harness {
namespace {

std::string_view string_at(Elf* elf, size_t table, size_t offset) {
  const char* const text = elf_strptr(elf, table, offset);
  return text != nullptr ? text : "";
}

bool lies_within(uint64_t start, uint64_t size, uint64_t outer_start, uint64_t outer_size) {
  return start - outer_start <= outer_size && size <= outer_size - (start - outer_start);
}

/// Overlays share a run address, so what has contents is found by its place in the file.
uint64_t load_address_of(const Section& section, const std::vector<Segment>& segments) {
  if (!section.allocated()) return section.address;
  for (const Segment& segment : segments) {
    if (segment.type != PT_LOAD ||
        !lies_within(section.address, section.size, segment.address, segment.memory_size)) {
      continue;
    }
    if (!section.has_contents()) return segment.load_address + (section.address - segment.address);
    if (lies_within(section.offset, section.size, segment.offset, segment.file_size)) {
      return segment.load_address + (section.offset - segment.offset);
    }
  }
  // armlink makes one segment of all that is stored together, wherever its parts run.
  for (const Segment& segment : segments) {
    if (segment.type == PT_LOAD && section.has_contents() && section.size > 0 &&
        lies_within(section.offset, section.size, segment.offset, segment.file_size)) {
      return segment.load_address + (section.offset - segment.offset);
    }
  }
  return section.address;
}

/// The first section of a type, and if `link` is not 0, one that links to that.
Elf_Scn* find_section(Elf* elf, uint32_t type, size_t link, GElf_Shdr& header) {
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
       section = elf_nextscn(elf, section)) {
    if (gelf_getshdr(section, &header) != nullptr && header.sh_type == type &&
        (link == 0 || header.sh_link == link)) {
      return section;
    }
  }
  return nullptr;
}

/// RISC-V's `$x` may be followed by the name of an instruction set.
char mapping_of(std::string_view name, uint16_t machine) {
  if (name.size() < 2 || name[0] != '$') return 0;
  const std::optional<InstructionSet> set = isa::set_of_machine(machine);
  const std::string_view kinds = set ? isa::architecture(*set).mapping_symbols : "";
  const bool ends = name.size() == 2 || name[2] == '.' || name.starts_with("$xrv");
  return ends && kinds.find(name[1]) != std::string_view::npos ? name[1] : '\0';
}

uint32_t section_index(const GElf_Sym& raw, uint32_t extended, uint16_t machine) {
  constexpr uint16_t kLargeCommon = 0xff02;  // SHN_X86_64_LCOMMON
  if (machine == EM_X86_64 && raw.st_shndx == kLargeCommon) return Symbol::kCommon;
  if (raw.st_shndx == SHN_XINDEX) return extended;
  if (raw.st_shndx < SHN_LORESERVE) return raw.st_shndx;
  return raw.st_shndx == SHN_COMMON ? Symbol::kCommon : Symbol::kAbsolute;
}

Symbol symbol_from(const GElf_Sym& raw, std::string_view name, uint16_t machine) {
  Symbol symbol;
  symbol.type = GELF_ST_TYPE(raw.st_info);
  symbol.binding = GELF_ST_BIND(raw.st_info);
  symbol.visibility = GELF_ST_VISIBILITY(raw.st_other);
  symbol.name = symbol.type == STT_FILE ? name : name.substr(0, name.find('@', 1));
  symbol.thumb = machine == EM_ARM && (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC) &&
                 (raw.st_value & 1U) != 0;
  symbol.address = raw.st_value - (symbol.thumb ? 1 : 0);
  symbol.size = raw.st_size;
  if (symbol.binding == STB_LOCAL) symbol.mapping = mapping_of(name, machine);
  return symbol;
}

std::vector<Symbol> read_symbols(const ElfFile& file, uint32_t type) {
  Elf* const elf = file.handle();
  GElf_Shdr header{};
  GElf_Shdr index_header{};
  Elf_Scn* const table = find_section(elf, type, 0, header);
  Elf_Data* const data = elf_getdata(table, nullptr);
  if (data == nullptr) return {};
  Elf_Data* const indexes =
      elf_getdata(find_section(elf, SHT_SYMTAB_SHNDX, elf_ndxscn(table), index_header), nullptr);

  std::vector<Symbol> symbols;
  symbols.reserve(data->d_size / gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT));
  std::string_view source;
  GElf_Sym raw;
  Elf32_Word extended = 0;
  for (int index = 0; gelf_getsymshndx(data, indexes, index, &raw, &extended) != nullptr; ++index) {
    Symbol symbol = symbol_from(raw, string_at(elf, header.sh_link, raw.st_name), file.machine());
    symbol.section = section_index(raw, extended, file.machine());
    if (symbol.type == STT_FILE) source = symbol.name;
    if (symbol.binding == STB_LOCAL) symbol.file = source;
    symbols.push_back(symbol);
  }
  return symbols;
}

}  // namespace

bool Section::allocated() const { return (flags & SHF_ALLOC) != 0; }
bool Section::executable() const { return (flags & SHF_EXECINSTR) != 0; }
bool Section::writable() const { return (flags & SHF_WRITE) != 0; }
bool Section::per_thread() const { return (flags & SHF_TLS) != 0; }
bool Section::has_contents() const { return type != SHT_NOBITS && type != SHT_NULL; }

std::vector<Section> sections_of(const ElfFile& elf) {
  size_t names = 0;
  if (elf_getshdrstrndx(elf.handle(), &names) != 0) names = 0;
  std::vector<Section> sections;
  GElf_Shdr header;
  for (uint32_t index = 0; gelf_getshdr(elf_getscn(elf.handle(), index), &header) != nullptr;
       ++index) {
    Section section{.name = string_at(elf.handle(), names, header.sh_name),
                    .index = index,
                    .type = header.sh_type,
                    .flags = header.sh_flags,
                    .address = header.sh_addr,
                    .offset = header.sh_offset,
                    .size = header.sh_size,
                    .alignment = header.sh_addralign,
                    .link = header.sh_link,
                    .info = header.sh_info,
                    .bytes = {}};
    if (section.has_contents() && section.offset <= elf.image().size()) {
      const std::string_view rest = elf.image().substr(static_cast<size_t>(section.offset));
      section.bytes =
          rest.substr(0, static_cast<size_t>(std::min<uint64_t>(section.size, rest.size())));
    }
    section.load_address = load_address_of(section, elf.segments());
    sections.push_back(section);
  }
  return sections;
}

std::vector<Symbol> symbols_of(const ElfFile& elf) {
  std::vector<Symbol> symbols = read_symbols(elf, SHT_SYMTAB);
  return symbols.empty() ? dynamic_symbols_of(elf) : std::move(symbols);
}

std::vector<Symbol> dynamic_symbols_of(const ElfFile& elf) { return read_symbols(elf, SHT_DYNSYM); }

std::vector<Relocation> relocations_in(const ElfFile& elf, const Section& table) {
  std::vector<Relocation> relocations;
  if (table.type != SHT_REL && table.type != SHT_RELA) return relocations;
  Elf_Data* const data = elf_getdata(elf_getscn(elf.handle(), table.index), nullptr);
  const auto add = [&](uint64_t offset, uint64_t info, int64_t addend) {
    relocations.push_back({offset, static_cast<uint32_t>(GELF_R_TYPE(info)),
                           static_cast<uint32_t>(GELF_R_SYM(info)), addend,
                           table.type == SHT_RELA});
  };
  if (table.type == SHT_RELA) {
    GElf_Rela entry;
    for (int index = 0; gelf_getrela(data, index, &entry) != nullptr; ++index) {
      add(entry.r_offset, entry.r_info, entry.r_addend);
    }
  } else {
    GElf_Rel entry;
    for (int index = 0; gelf_getrel(data, index, &entry) != nullptr; ++index) {
      add(entry.r_offset, entry.r_info, 0);
    }
  }
  return relocations;
}

}  // namespace harness
