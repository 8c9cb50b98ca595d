#include "harness/binary/debug/entries.hpp"

namespace harness::dwarf {
namespace {

constexpr int kLongestChain = 16;

std::string_view text_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return view(dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute)));
}

}  // namespace

std::string_view view(const char* text) { return text != nullptr ? text : ""; }

std::optional<Dwarf_Word> number_of(Dwarf_Attribute* attribute) {
  Dwarf_Word number = 0;
  return dwarf_formudata(attribute, &number) == 0 ? std::optional(number) : std::nullopt;
}

std::string_view symbol_of(Dwarf_Die& die) {
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (const std::string_view text = text_of(die, name); !text.empty()) return text;
  }
  return {};
}

SourcePath path_of(Dwarf_Die& unit) {
  return {text_of(unit, DW_AT_name), text_of(unit, DW_AT_comp_dir)};
}

SourcePath home_of(Dwarf_Die die, const SourcePath& unit) {
  if (!unit.name.ends_with("<artificial>")) return unit;
  Dwarf_Attribute attribute;
  for (int step = 0; step < kLongestChain; ++step) {
    if (dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &die) == nullptr)
      break;
  }
  Dwarf_Die home;
  if (dwarf_diecu(&die, &home, nullptr, nullptr) == nullptr) return unit;
  return path_of(home).name.empty() ? unit : path_of(home);
}

SourcePath file_of(Dwarf_Attribute* attribute, const SourcePath& otherwise) {
  const std::optional<Dwarf_Word> number = number_of(attribute);
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (!number ||
      dwarf_cu_die(attribute->cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) ==
          nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return otherwise;
  }
  const std::string_view name = view(dwarf_filesrc(files, *number, nullptr, nullptr));
  if (name.empty() || name == "???" || name.ends_with("<built-in>")) return otherwise;
  return {name, text_of(unit, DW_AT_comp_dir)};
}

}  // namespace harness::dwarf
