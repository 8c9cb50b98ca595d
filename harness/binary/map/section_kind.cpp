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
     "__libc_freeres_ptrs"},
    {MapKind::Data,
     ".data .data1 .sdata .tdata .ldata .got .igot .dynamic .init_array .fini_array .preinit_array "
     ".ctors .dtors .jcr .tm_clone_table __libc_subfreeres __libc_atexit __libc_IO_vtables"},
    {MapKind::Code,
     ".text .init .fini .plt .iplt .glue_7 .glue_7t .vfp11_veneer .v4_bx .ramfunc .RamFunc "
     "__libc_freeres_fn"},
    {MapKind::Constants,
     ".rodata .rodata1 .srodata .lrodata .eh_frame .gcc_except_table .ARM.exidx .ARM.extab .note "
     ".interp .hash .gnu.hash .gnu.version .dynsym .dynstr .rel .rela .relr .sframe .isr_vector "
     ".vectors .stapsdt"},
});

bool is_in_family(std::string_view name, std::string_view head) {
  return name.starts_with(head) &&
         (name.size() == head.size() || name[head.size()] == '.' || name[head.size()] == '_');
}

const MapRegion* region_at(const LinkMap& map, uint64_t address) {
  const auto found = std::find_if(map.regions.begin(), map.regions.end(), [&](const auto& region) {
    return address - region.origin < region.length;
  });
  return found == map.regions.end() ? nullptr : &*found;
}

bool is_writable(const MapRegion* region) {
  return region != nullptr &&
         contains(region->attributes.substr(0, region->attributes.find('!')), "w");
}

/// A section has the flags of all its inputs together, and GNU size counts any code as text.
std::optional<MapKind> kind_by_inputs(const MapSection& section) {
  std::array<bool, kFamilies.size()> has{};
  for (const MapInput& input : section.inputs) {
    if (const auto kind = kind_by_name(input.name)) has.at(static_cast<size_t>(*kind)) = true;
  }
  const auto holds = [&](MapKind kind) { return has.at(static_cast<size_t>(kind)); };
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

InferredKind kind_of(const LinkMap& map, size_t index) {
  const MapSection& section = map.sections[index];
  const std::optional<MapKind> named = kind_by_name(section.name);
  if (named == MapKind::Unloaded && section.address == 0) return {MapKind::Unloaded};
  // The notes of markers are loaded only on Linux.
  if (section.name == ".note.harness" && section.address == 0) return {MapKind::Unloaded};
  if (named == MapKind::Zeroed || takes_no_image(map, index)) return {MapKind::Zeroed};
  if (const std::optional<MapKind> kind = kind_by_inputs(section)) return {*kind};
  const std::string name = lower_case(section.name);
  if (section.inputs.empty() || contains(name, "stack") || contains(name, "heap")) {
    // lld 14 writes such a section into the image unless it is NOLOAD, which its map does not show.
    return {MapKind::Zeroed, map.linker == LinkMap::Linker::Lld || !section.inputs.empty()};
  }
  if (named && named != MapKind::Unloaded) return {*named};
  if (contains(name, "bss") || contains(name, "noinit") || contains(name, "noload")) {
    return {MapKind::Zeroed, true};
  }
  const bool is_data =
      section.load_address != section.address || is_writable(region_at(map, section.address));
  return {is_data ? MapKind::Data : MapKind::Constants, true};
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
  return std::nullopt;
}

std::vector<InferredKind> infer_kinds(const LinkMap& map) {
  // What is not loaded has address 0, but so may one section that is.
  bool is_zero_free = map.regions.empty() || region_at(map, 0) != nullptr;
  std::vector<InferredKind> kinds;
  for (size_t index = 0; index < map.sections.size(); ++index) {
    const MapSection& section = map.sections[index];
    InferredKind kind = kind_of(map, index);
    if (section.address == 0 && section.load_address == 0 && section.size != 0) {
      if (!is_zero_free && kind.is_guess) kind.kind = MapKind::Unloaded;
      if (kind.kind != MapKind::Unloaded) is_zero_free = false;
    } else if (section.size != 0 && map.regions.empty()) {
      is_zero_free = false;
    }
    kinds.push_back(kind);
  }
  return kinds;
}

}  // namespace harness
