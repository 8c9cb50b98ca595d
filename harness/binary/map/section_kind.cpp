#include "harness/binary/map/section_kind.hpp"

#include <algorithm>
#include <array>

#include "harness/base/text.hpp"

namespace harness {
namespace {

struct Family {
  MapKind kind;
  std::string_view names;  ///< each also stands for NAME.ANYTHING and NAME_ANYTHING
};

/// The first that matches counts.
constexpr auto kFamilies = std::to_array<Family>({
    {MapKind::Unloaded,
     ".debug .zdebug .comment .stab .stabstr .symtab .strtab .shstrtab .line .ARM.attributes "
     ".riscv.attributes .gnu.attributes .gnu.build.attributes .gnu_debuglink .gnu.warning "
     ".note.stapsdt .note.GNU-stack .GCC.command.line .llvm_addrsig .gdb_index .xtensa.info .xt "
     ".mdebug .pdr .group"},
    {MapKind::Zeroed,
     ".bss .sbss .tbss .lbss .dynbss .noinit COMMON .scommon .tcommon .relro_padding "
     "__libc_freeres_ptrs .rtc_reserved .rtc_slow_reserved"},
    {MapKind::Data,
     ".data .data1 .sdata .tdata .ldata .got .igot .dynamic .init_array .fini_array .preinit_array "
     ".ctors .dtors .jcr .tm_clone_table __libc_subfreeres __libc_atexit __libc_IO_vtables .eeprom "
     ".fuse .rtc.force_fast .rtc.force_slow .rtc.data"},
    {MapKind::Code,
     ".text .init .fini .plt .iplt .glue_7 .glue_7t .vfp11_veneer .v4_bx .ramfunc .RamFunc "
     "__libc_freeres_fn"},
    {MapKind::Constants,
     ".rodata .rodata1 .srodata .lrodata .eh_frame .gcc_except_table .ARM.exidx .ARM.extab .note "
     ".interp .hash .gnu.hash .gnu.version .dynsym .dynstr .rel .rela .relr .sframe .isr_vector "
     ".vectors .stapsdt .progmem"},
});

bool is_in_family(std::string_view name, std::string_view head) {
  return name.starts_with(head) &&
         (name.size() == head.size() || name[head.size()] == '.' || name[head.size()] == '_');
}

const MapRegion* region_at(const LinkMap& map, uint64_t address) {
  return find_first(map.regions, [&](auto& each) { return address - each.origin < each.length; });
}

bool is_writable(const MapRegion* region) { return region != nullptr && region->allows('w'); }

/// Scripts call external flash writable too, so only the name is sure.
bool is_ram(const MapRegion* region) {
  return region != nullptr &&
         contains_any(lower_case(region->name), {"ram", "ccm", "tcm", "ddr"}) &&
         (region->attributes.empty() || is_writable(region));
}

/// A section has the flags of all its inputs together, and GNU size counts any code as text.
std::optional<MapKind> kind_by_inputs(const MapSection& section) {
  const auto kinds =
      transformed(section.inputs, [](auto& input) { return kind_by_name(input.name); });
  const auto holds = [&](MapKind kind) { return is_among(kind, kinds); };
  if (holds(MapKind::Code)) return MapKind::Code;
  if (holds(MapKind::Data)) return MapKind::Data;
  if (holds(MapKind::Zeroed)) return holds(MapKind::Constants) ? MapKind::Data : MapKind::Zeroed;
  return holds(MapKind::Constants) ? std::optional(MapKind::Constants) : std::nullopt;
}

/// A section that is not in the image does not move the load address on.
bool takes_no_image(const LinkMap& map, size_t index) {
  const MapSection& section = map.sections[index];
  return map.linker == LinkMap::Linker::Gnu && section.load_address != section.address &&
         index + 1 < map.sections.size() &&
         map.sections[index + 1].load_address == section.load_address;
}

/// Something is stored right after its image.
bool has_image(const LinkMap& map, const MapSection& section) {
  constexpr uint64_t kMostAlignment = 64;
  return section.load_address != section.address &&
         std::ranges::any_of(map.sections, [&](const MapSection& other) {
           return other.load_address - (section.load_address + section.size) < kMostAlignment;
         });
}

/// Whether a section lies in the memory of one of this kind. Without regions, distance tells.
bool lies_with(const LinkMap& map, const MapSection& section, MapKind kind) {
  constexpr uint64_t kNear = 256 * 1024;
  const MapRegion* const region = region_at(map, section.address);
  return std::ranges::any_of(map.sections, [&](const MapSection& other) {
    const bool is_near = region != nullptr
                             ? region_at(map, other.address) == region
                             : section.address + section.size + kNear > other.address &&
                                   other.address + other.size + kNear > section.address;
    return is_near && &other != &section && kind_by_inputs(other) == kind &&
           (kind != MapKind::Code || other.load_address == other.address);
  });
}

/// Whether all that is stored lies in flash, from where start-up code copies it. Otherwise a boot
/// loader or a debugger puts sections straight into RAM.
bool stores_only_in_flash(const LinkMap& map) {
  bool is_loaded_into_ram = false;
  for (const MapSection& section : map.sections) {
    const std::optional<MapKind> kind = kind_by_inputs(section);
    if (kind != MapKind::Code && kind != MapKind::Data) continue;
    if (section.load_address != section.address) return true;
    is_loaded_into_ram = is_loaded_into_ram || is_ram(region_at(map, section.address));
  }
  return !is_loaded_into_ram;
}

/// It runs in RAM and names no other place to be stored in, so it is NOLOAD.
bool is_never_stored(const LinkMap& map, const MapSection& section, bool only_flash) {
  return only_flash && section.load_address == section.address &&
         is_ram(region_at(map, section.address)) && !kind_by_name(section.name) &&
         kind_by_inputs(section) != MapKind::Code && !lies_with(map, section, MapKind::Code);
}

bool is_reservation(const MapSection& section) {
  return contains_any(lower_case(section.name), {"stack", "heap"});
}

/// CMSIS's scripts mark these COPY, so that they take no addresses and both start at one.
bool is_only_measured(const LinkMap& map, const MapSection& section) {
  return std::ranges::any_of(map.sections, [&](const MapSection& other) {
    return &other != &section && other.address == section.address && other.size != 0 &&
           is_reservation(other);
  });
}

InferredKind kind_of_reservation(const LinkMap& map, const MapSection& section) {
  if (is_only_measured(map, section)) return {MapKind::Unloaded};
  // lld 14 writes such a section into the image unless it is NOLOAD, which its map does not show.
  if (map.linker == LinkMap::Linker::Lld) return {MapKind::Zeroed, Doubt::Column};
  const bool may_be_copy = !section.inputs.empty() && section.load_address == section.address;
  return {MapKind::Zeroed, may_be_copy ? Doubt::Ram : Doubt::None};
}

/// A section that no well-known name explains goes by where it lies.
InferredKind kind_by_place(const LinkMap& map, const MapSection& section) {
  if (section.load_address != section.address) {
    return {MapKind::Data, has_image(map, section) ? Doubt::Column : Doubt::Flash};
  }
  const MapRegion* const region = region_at(map, section.address);
  const bool is_with_variables = lies_with(map, section, MapKind::Zeroed);
  if (!is_with_variables && lies_with(map, section, MapKind::Code))
    return {MapKind::Constants, Doubt::Column};
  if (is_writable(region) || is_ram(region))
    return {MapKind::Data, is_ram(region) || is_with_variables ? Doubt::Flash : Doubt::FlashAndRam};
  const bool is_read_only = region != nullptr && region->allows('r');
  return {MapKind::Constants, is_read_only ? Doubt::Flash : Doubt::FlashAndRam};
}

InferredKind kind_of(const LinkMap& map, size_t index, bool only_flash) {
  const MapSection& section = map.sections[index];
  const std::optional<MapKind> named = kind_by_name(section.name);
  const std::string name = lower_case(section.name);
  if (named == MapKind::Unloaded && section.address == 0) return {MapKind::Unloaded};
  if (named == MapKind::Zeroed || name.ends_with("noload") || takes_no_image(map, index))
    return {MapKind::Zeroed};
  if (const std::optional<MapKind> kind = kind_by_inputs(section)) {
    const bool is_noload = kind != MapKind::Zeroed && is_never_stored(map, section, only_flash);
    return is_noload ? InferredKind{MapKind::Zeroed, Doubt::Column} : InferredKind{*kind};
  }
  if (is_reservation(section)) return kind_of_reservation(map, section);
  if (section.inputs.empty()) {
    return {MapKind::Zeroed, map.linker == LinkMap::Linker::Lld ? Doubt::Column : Doubt::None};
  }
  if (named && named != MapKind::Unloaded) return {*named};
  if (contains(name, "bss") || contains(name, "noinit") || contains(name, "noload") ||
      is_never_stored(map, section, only_flash)) {
    return {MapKind::Zeroed, Doubt::Column};
  }
  return kind_by_place(map, section);
}

}  // namespace

std::optional<MapKind> kind_by_name(std::string_view name) {
  static const auto heads = [] {
    std::vector<Family> all;
    for (const Family& family : kFamilies) {
      for (const std::string_view head : split(family.names, ' '))
        all.push_back({family.kind, head});
    }
    return all;
  }();
  for (const Family& head : heads) {
    if (is_in_family(name, head.names)) return head.kind;
  }
  // Xtensa's tools put the kind last: .UserExceptionVector.text
  return name.ends_with(".text") || name.ends_with(".literal") ? std::optional(MapKind::Code)
                                                               : std::nullopt;
}

std::vector<InferredKind> infer_kinds(const LinkMap& map) {
  // What is not loaded has address 0, but so may one section that is, before all of those.
  const bool has_zero = map.regions.empty() || region_at(map, 0) != nullptr;
  const bool only_flash = stores_only_in_flash(map);
  bool is_zero_free = has_zero;
  bool is_first = true;
  std::vector<InferredKind> kinds;
  for (size_t index = 0; index < map.sections.size(); ++index) {
    const MapSection& section = map.sections[index];
    InferredKind& kind = kinds.emplace_back(kind_of(map, index, only_flash));
    if (section.size == 0) continue;
    const bool is_at_zero = section.address == 0 && section.load_address == 0;
    if (is_at_zero) {
      const bool is_note = section.name.starts_with(".note");
      const bool is_unloaded = kind.doubt != Doubt::None ? !is_zero_free
                               : is_note                 ? !is_first || !has_zero
                                                         : !has_zero && kind.kind != MapKind::Code;
      if (is_unloaded) kind = {MapKind::Unloaded};
    }
    const bool is_loaded = kind.kind != MapKind::Unloaded;
    if (is_loaded ? is_at_zero || map.regions.empty() : !is_first) is_zero_free = false;
    is_first = is_first && !is_loaded;
  }
  return kinds;
}

}  // namespace harness
