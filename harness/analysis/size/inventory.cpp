#include "harness/analysis/size/inventory.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "harness/analysis/size/layout.hpp"
#include "harness/analysis/size/libraries.hpp"
#include "harness/analysis/size/origins.hpp"
#include "harness/analysis/size/outside_areas.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/debug/debug_file.hpp"
#include "harness/binary/elf_input.hpp"

namespace harness {
namespace {

std::string machine_name(const ElfFile& elf) {
  static const std::map<unsigned, std::string> names = {
      {EM_X86_64, "x86_64"}, {EM_386, "i386"},      {EM_AARCH64, "aarch64"}, {EM_ARM, "arm"},
      {EM_AVR, "avr"},       {EM_MSP430, "msp430"}, {EM_XTENSA, "xtensa"}};
  if (elf.machine() == EM_RISCV) return fmt::format("riscv{}", elf.bits());
  return value_or(names, elf.machine(), fmt::format("ELF machine {}", elf.machine()));
}

std::string type_name(const ElfFile& elf) {
  if (elf.type() == ET_REL) return "object";
  const bool is_program = !elf.interpreter().empty() || (elf.entry() != 0 && elf.needs_linux());
  return elf.type() == ET_DYN && (!is_program || !elf.dynamic_strings(DT_SONAME).empty())
             ? "shared library"
             : "executable";
}

/// Stand-ins for the sections of a file that has lost their table.
std::vector<Section> sections_from_segments(const ElfFile& elf) {
  std::vector<Section> sections(1);
  const auto add = [&](std::string_view name, const Segment& segment, uint64_t skip,
                       uint64_t size) {
    if (size == 0 || segment.address + skip + size < segment.address) return;
    const bool stored = name != "[zeros]";
    sections.push_back(
        {.name = name,
         .index = static_cast<uint32_t>(sections.size()),
         .type = static_cast<uint32_t>(stored ? SHT_PROGBITS : SHT_NOBITS),
         .flags = static_cast<uint64_t>(SHF_ALLOC | (segment.writable || !stored ? SHF_WRITE : 0) |
                                        (segment.executable && stored ? SHF_EXECINSTR : 0)),
         .address = segment.address + skip,
         .load_address = segment.load_address + skip,
         .size = size,
         .bytes = stored ? elf.bytes_at(segment.address) : ""});
  };
  for (const Segment& segment : elf.segments()) {
    if (segment.type != PT_LOAD || segment.memory_size < segment.file_size) continue;
    add(segment.executable ? "[code]"
        : segment.writable ? "[data]"
                           : "[constants]",
        segment, 0, segment.file_size);
    add("[zeros]", segment, segment.file_size, segment.memory_size - segment.file_size);
  }
  return sections;
}

/// GNU size counts all that is read-only or executable as text, even if it has no contents.
SizeSection describe(const Section& section, bool is_linked) {
  const SizeColumn column = section.executable() || !section.writable() ? SizeColumn::Text
                            : section.has_contents()                    ? SizeColumn::Data
                                                                        : SizeColumn::Bss;
  const uint64_t address = is_linked ? section.address : 0;
  return {.name = std::string(section.name),
          .address = address,
          .load_address = is_linked && section.has_contents() ? section.load_address : address,
          .column = column,
          .code = section.executable(),
          .flash = section.has_contents(),
          .ram = section.writable(),
          .per_thread = section.per_thread()};
}

/// The name of the one source of an object; empty if it has none or was linked from several.
std::string_view only_source(const std::vector<Symbol>& symbols) {
  std::string_view source;
  for (const Symbol& symbol : symbols) {
    if (symbol.type != STT_FILE || symbol.name == source) continue;
    if (!source.empty()) return {};
    source = symbol.name;
  }
  return source;
}

/// An object's common symbols are in no section until they are linked, so they get one here.
void place_common_symbols(ObjectContents& contents) {
  Section common{.name = "COMMON",
                 .index = static_cast<uint32_t>(contents.sections.size()),
                 .type = SHT_NOBITS,
                 .flags = SHF_ALLOC | SHF_WRITE};
  for (Symbol& symbol : contents.symbols) {
    if (symbol.section != Symbol::kCommon || symbol.name.starts_with("__gnu_lto_") ||
        common.size + symbol.size < common.size) {
      continue;
    }
    symbol.section = common.index;
    symbol.address = std::exchange(common.size, common.size + symbol.size);
  }
  if (common.size > 0) contents.sections.push_back(common);
}

class Stocktaker {
 public:
  Stocktaker(const std::string& path, const InventoryOptions& options)
      : options_(options), detail_{.path = path, .regions = options.regions} {
    std::erase_if(contributions_, [](const Contribution& each) { return each.size == 0; });
    std::ranges::stable_sort(contributions_, {}, [](const Contribution& each) {
      return std::tie(each.section, each.address);
    });
  }

  void add(const std::string& member, const ElfFile& elf) {
    const bool is_program = member.empty() && elf.type() != ET_REL;
    detail_.type = member.empty() ? type_name(elf) : "archive";
    detail_.machine = machine_name(elf);
    const bool reads_dwarf =
        is_program && (options_.runtime_lines || !is_runtime_input(detail_.path));
    const std::optional<DebugInfo> debug =
        reads_dwarf ? DebugInfo::open(detail_.path) : std::nullopt;
    const std::optional<ElfFile> debug_file =
        is_program && elf.stripped() ? open_debug_file(detail_.path) : std::nullopt;
    std::optional<code::Code> code;
    if (code::Code::can_read(elf)) code.emplace(elf, debug_file ? &*debug_file : nullptr);
    const ObjectContents contents = read(elf, code ? &*code : nullptr, debug_file);

    const size_t first = detail_.items.size();
    partition(contents, contributions_, detail_.items, total_);
    is_counted_ = is_counted_ && code.has_value();
    const std::span<SizeItem> items = std::span(detail_.items).subspan(first);
    if (debug) attribute_by_dwarf(*debug, contents, options_.inlined, items, origins_);
    attribute_by_map(contributions_, contents, items, origins_);
    attribute_by_symbols(contents, items, origins_);
    if (!is_program || is_runtime_input(detail_.path)) {
      attribute_whole(member, is_program ? "" : only_source(contents.symbols), items);
    } else {
      attribute_by_calls(contents, items, origins_);
      guess_owners(contents,
                   !elf.dynamic_strings(DT_NEEDED).empty() || detail_.type == "shared library",
                   items, origins_);
      attribute_to_only_source(contents, items, origins_);
    }
    add_sections(contents, is_program, items);
    if (is_program) remark_on(contents);
  }

  SizeDetail finish(const std::vector<std::string>& other_members) && {
    if (detail_.type.empty() && !other_members.empty()) {
      throw Error(quote(detail_.path) + " is an archive with no ELF member",
                  "name an ELF program, library, object or archive");
    }
    if (detail_.type.empty()) detail_.type = "archive";
    detail_.instructions_guessed = total_.guessed || total_.undecodable_bytes > 0;
    if (is_counted_) detail_.padding_instructions = total_.padding_instructions;
    warn_if(!is_counted_, "the instructions of " + detail_.machine + " cannot be counted");
    warn_if(total_.undecodable_bytes > 0,
            plural(total_.undecodable_bytes, "byte") +
                " among the code could not be decoded, and count as no instructions");
    if (!other_members.empty()) {
      detail_.warnings.push_back(fmt::format("left out as not ELF: {}, such as {}",
                                             plural(other_members.size(), "member"),
                                             quote(other_members.front())));
    }
    if (is_linked(detail_)) assign_by_names(detail_);
    place_sections(detail_);
    return std::move(detail_);
  }

 private:
  void warn_if(bool condition, std::string warning) {
    if (condition) detail_.warnings.push_back(std::move(warning));
  }

  ObjectContents read(const ElfFile& elf, const code::Code* code,
                      const std::optional<ElfFile>& debug_file) {
    ObjectContents contents{elf, code, sections_of(elf), symbols_of(elf), {}};
    contents.with_fingerprints = options_.inlined;
    if (contents.sections.size() <= 1 && elf.type() != ET_REL) {
      contents.sections = sections_from_segments(elf);
      detail_.warnings.emplace_back(
          "the file has no table of sections, so its segments are measured, headers included");
    }
    const bool has_own_symbols = !debug_file || debug_file->stripped();
    if (!has_own_symbols) contents.symbols = symbols_of(*debug_file);
    detail_.stripped = elf.stripped() && has_own_symbols && elf.type() != ET_REL;
    if (elf.type() == ET_REL) {
      place_common_symbols(contents);
      return contents;
    }
    drop_borrowed_sources(contents.symbols);
    contents.reservations = find_reservations(contents.sections, contents.symbols);
    if (const Section* tls = find_first(contents.sections, &Section::per_thread))
      contents.thread_block = tls->address;
    return contents;
  }

  /// All of an object, an archive or a run-time library has one owner.
  void attribute_whole(const std::string& member, std::string_view source,
                       std::span<SizeItem> items) {
    const bool is_object = detail_.type == "object";
    const Owner owner = is_runtime_input(detail_.path) ? Owner::Runtime : Owner::User;
    std::map<uint32_t, uint32_t> indices;
    for (SizeItem& item : items) {
      const auto [found, is_new] = indices.try_emplace(item.origin);
      if (is_new) {
        SizeOrigin origin = origins_.of(item);
        if (!source.empty()) origin.file = source;
        if (is_object || !member.empty())
          origin.object = is_object ? file_name(detail_.path) : member;
        if (!is_object) origin.library = file_name(detail_.path);
        origin.owner = owner;
        found->second = origins_.index_of(origin);
      }
      item.origin = found->second;
    }
  }

  /// Also turns each item's section from the file's index into the inventory's.
  void add_sections(const ObjectContents& contents, bool is_program, std::span<SizeItem> items) {
    std::vector<uint32_t> indices(contents.sections.size());
    for (const Section& section : contents.sections) {
      if (!section.allocated() || section.size == 0 || section.type == SHT_NULL) continue;
      SizeSection described = describe(section, is_program);
      auto place = static_cast<uint32_t>(detail_.sections.size());
      if (!is_program) {
        place = merged_.try_emplace({described.name, described.column, described.flash}, place)
                    .first->second;
      }
      if (place == detail_.sections.size()) detail_.sections.push_back(std::move(described));
      detail_.sections[place].size += section.size;
      indices[section.index] = place;
    }
    for (SizeItem& item : items) item.section = indices[item.section];
  }

  void remark_on(const ObjectContents& contents) {
    count_outside_areas(contents.sections, contents.reservations, detail_);
    constexpr uint64_t kWorthSaving = 1024;
    for (const Section& section : contents.sections) {
      if (!section.allocated() || !section.writable() || section.bytes.size() < kWorthSaving ||
          section.load_address == section.address) {
        continue;
      }
      warn_if(
          section.bytes.find_first_not_of('\0') == std::string_view::npos,
          fmt::format("section {} stores {} zeros in flash; mark it (NOLOAD) in the linker script",
                      quote(section.name), with_commas(section.size)));
    }
  }

  const InventoryOptions& options_;
  std::vector<Contribution> contributions_ = options_.contributions;
  SizeDetail detail_;
  OriginTable origins_{detail_.origins};
  std::map<std::tuple<std::string, SizeColumn, bool>, uint32_t> merged_;
  CodeCounts total_;
  bool is_counted_ = true;
};

}  // namespace

SizeDetail take_inventory(const std::string& path, const InventoryOptions& options) {
  Stocktaker taker(path, options);
  const std::vector<std::string> others = for_each_object(
      path, [&](const std::string& member, const ElfFile& elf) { taker.add(member, elf); });
  return std::move(taker).finish(others);
}

}  // namespace harness
