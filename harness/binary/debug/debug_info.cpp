#include "harness/binary/debug/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "harness/binary/debug/debug_file.hpp"

namespace harness {
namespace {

constexpr int kDeepest = 200;  // of nested entries, which a damaged file may make endless
constexpr int kLongestChain = 16;

std::string_view view(const char* text) { return text != nullptr ? text : ""; }

std::string_view text_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return view(dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute)));
}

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

/// GCC's link-time optimiser makes units of its own, whose entries refer to those of the sources.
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

/// The file that an attribute numbers, in the table of the attribute's own unit.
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

template <typename Visit>
void for_each_range(Dwarf_Die& die, Visit visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    if (start < end) visit(start, end);
  }
}

/// Visits the entries below `parent`, and those below each for which `visit` returns true.
template <typename Visit>
void walk(Dwarf_Die& parent, Visit& visit, int depth = 0) {  // NOLINT(misc-no-recursion)
  Dwarf_Die die;
  if (depth > kDeepest || dwarf_child(&parent, &die) != 0) return;
  do {
    if (visit(die) && dwarf_haschildren(&die) > 0) walk(die, visit, depth + 1);
  } while (dwarf_siblingof(&die, &die) == 0);
}

/// Calls `visit(unit, entries)`; the two differ if the entries are in a `.dwo` file.
template <typename Visit>
void for_each_unit(Dwarf* dwarf, Visit visit) {
  Dwarf_Die unit;
  Dwarf_Die split;
  uint8_t type = 0;
  for (Dwarf_CU* each = nullptr;
       dwarf_get_units(dwarf, each, &each, nullptr, &type, &unit, &split) == 0;) {
    if (type == DW_UT_compile) visit(unit, unit);
    if (type == DW_UT_skeleton) visit(unit, split.addr != nullptr ? split : unit);
  }
}

/// Sets the place of a variable that has a fixed one.
bool locate(Dwarf_Die& die, DebugInfo::Definition& variable) {
  Dwarf_Attribute location;
  Dwarf_Block block;
  if (dwarf_formblock(dwarf_attr(&die, DW_AT_location, &location), &block) != 0 ||
      block.length == 0) {
    return false;
  }
  const uint8_t first = block.data[0];
  const bool is_indexed = first == DW_OP_addrx || first == DW_OP_GNU_addr_index;
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if ((first != DW_OP_addr && first != DW_OP_const4u && first != DW_OP_const8u && !is_indexed) ||
      dwarf_getlocation(&location, &steps, &count) != 0 || count == 0 || count > 2) {
    return false;
  }
  variable.address = steps[0].number;
  Dwarf_Attribute indexed;
  if (is_indexed && (dwarf_getlocation_attr(&location, steps, &indexed) != 0 ||
                     dwarf_formaddr(&indexed, &variable.address) != 0)) {
    return false;
  }
  if (count == 1) return first == DW_OP_addr || is_indexed;
  const uint8_t second = steps[1].atom;
  variable.per_thread = second == DW_OP_form_tls_address || second == DW_OP_GNU_push_tls_address;
  if (second == DW_OP_plus_uconst) variable.address += steps[1].number;  // Clang's merged globals
  return variable.per_thread || second == DW_OP_plus_uconst;
}

/// A function that was inlined into itself, at any depth, is counted where it is outermost.
std::vector<DebugInfo::Definition::Inlined> inlined_in(Dwarf_Die& function, uint64_t low,
                                                       uint64_t high) {
  std::map<std::string_view, std::map<uint64_t, uint64_t>> ranges;
  auto visit = [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag != DW_TAG_inlined_subroutine) return tag == DW_TAG_lexical_block;
    const std::string_view symbol = symbol_of(die);
    for_each_range(die, [&](uint64_t start, uint64_t end) {
      if (symbol.empty() || start < low || end > high) return;
      uint64_t& known = ranges[symbol][start];
      known = std::max(known, end);
    });
    return true;
  };
  walk(function, visit);
  std::vector<DebugInfo::Definition::Inlined> list;
  for (const auto& [symbol, pieces] : ranges) {
    uint64_t size = 0;
    uint64_t reached = 0;
    for (const auto& [start, end] : pieces) {
      size += std::max(end, reached) - std::max(start, reached);
      reached = std::max(end, reached);
    }
    list.push_back({symbol, size});
  }
  return list;
}

void describe(Dwarf_Die& die, const SourcePath& unit, DebugInfo::Definition& definition) {
  Dwarf_Attribute attribute;
  definition.symbol = symbol_of(die);
  definition.unit = home_of(die, unit);
  definition.file =
      file_of(dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute), definition.unit);
  definition.line = static_cast<uint32_t>(
      number_of(dwarf_attr_integrate(&die, DW_AT_decl_line, &attribute)).value_or(0));
}

/// GCC gives a C function the place of its prototype if that is repeated after it.
void prefer_body(Dwarf_Die& unit, DebugInfo::Definition& function) {
  if (!function.file.name.ends_with(".h") || function.symbol.starts_with("_Z")) return;
  Dwarf_Line* const line = dwarf_getsrc_die(&unit, function.address);
  const std::string_view name = view(dwarf_linesrc(line, nullptr, nullptr));
  int number = 0;
  if (!name.ends_with(".c") || dwarf_lineno(line, &number) != 0) return;
  function.file.name = name;
  function.line = static_cast<uint32_t>(number);
}

DebugInfo::Frame frame_of(Dwarf_Line* line, const SourcePath& unit) {
  int number = 0;
  dwarf_lineno(line, &number);
  return {{},
          {view(dwarf_linesrc(line, nullptr, nullptr)), unit.folder},
          static_cast<uint32_t>(number)};
}

void visit_inlined(Dwarf_Die& parent, const SourcePath& unit, std::vector<std::string_view>& around,
                   const std::function<void(const DebugInfo::InlinedCopy&)>& visit) {
  auto look = [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag != DW_TAG_inlined_subroutine) {
      return tag != DW_TAG_enumeration_type && tag != DW_TAG_call_site &&
             dwarf_hasattr(&die, DW_AT_declaration) == 0;
    }
    DebugInfo::Definition own;
    describe(die, unit, own);
    if (own.symbol.empty() || around.size() > kDeepest) return false;
    for_each_range(die, [&](uint64_t start, uint64_t end) {
      visit({start, end, own.symbol, own.file, own.line, around.empty() ? "" : around.back(),
             std::ranges::find(around, own.symbol) != around.end()});
    });
    around.push_back(own.symbol);
    visit_inlined(die, unit, around, visit);
    around.pop_back();
    return false;
  };
  walk(parent, look);
}

}  // namespace

struct DebugInfo::Parts {
  ElfFile file;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf;  // null if the file has only symbols
  std::vector<UnitRange> ranges;
  std::map<uint64_t, std::pair<Dwarf_Die, Dwarf_Die>> units;  // by the start of each range
};

DebugInfo::DebugInfo(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
DebugInfo::DebugInfo(DebugInfo&& other) noexcept = default;
DebugInfo& DebugInfo::operator=(DebugInfo&& other) noexcept = default;
DebugInfo::~DebugInfo() = default;

std::optional<DebugInfo> DebugInfo::open(const std::string& path) {
  std::optional<ElfFile> file = open_debug_file(path);
  if (!file || file->type() == ET_REL) return std::nullopt;
  Dwarf* const dwarf = dwarf_begin_elf(file->handle(), DWARF_C_READ, nullptr);
  auto parts = std::make_unique<Parts>(Parts{std::move(*file), {dwarf, dwarf_end}, {}, {}});
  for_each_unit(dwarf, [&](Dwarf_Die& unit, Dwarf_Die& entries) {
    const SourcePath source = path_of(entries);
    for_each_range(unit, [&](uint64_t start, uint64_t end) {
      if (start > 1 && parts->units.try_emplace(start, unit, entries).second) {
        parts->ranges.push_back({start, end, source});
      }
    });
  });
  std::sort(parts->ranges.begin(), parts->ranges.end(),
            [](const UnitRange& a, const UnitRange& b) { return a.start < b.start; });
  return DebugInfo(std::move(parts));
}

const ElfFile& DebugInfo::file() const { return parts_->file; }

const DebugInfo::UnitRange* DebugInfo::unit_at(uint64_t address) const {
  const auto after =
      std::partition_point(parts_->ranges.begin(), parts_->ranges.end(),
                           [&](const UnitRange& range) { return range.start <= address; });
  return after != parts_->ranges.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

void DebugInfo::for_each_definition(bool with_inlined,
                                    const std::function<void(const Definition&)>& visit) const {
  for_each_unit(parts_->dwarf.get(), [&](Dwarf_Die& lines, Dwarf_Die& entries) {
    const SourcePath unit = path_of(entries);
    auto look = [&](Dwarf_Die& die) {
      const int tag = dwarf_tag(&die);
      Definition definition;
      if (tag == DW_TAG_variable && locate(die, definition)) {
        describe(die, unit, definition);
        visit(definition);
      } else if (tag == DW_TAG_subprogram) {
        for_each_range(die, [&](uint64_t start, uint64_t end) {
          definition.address = start;
          describe(die, unit, definition);
          prefer_body(lines, definition);
          if (with_inlined) definition.inlined = inlined_in(die, start, end);
          visit(definition);
        });
      }
      return tag != DW_TAG_enumeration_type && dwarf_hasattr(&die, DW_AT_declaration) == 0;
    };
    walk(entries, look);
  });
}

DebugInfo::Frame DebugInfo::line_at(uint64_t address) const {
  const UnitRange* const range = unit_at(address);
  if (range == nullptr) return {};
  return frame_of(dwarf_getsrc_die(&parts_->units.at(range->start).first, address), range->unit);
}

DebugInfo::Frame DebugInfo::first_line_at(uint64_t address) const {
  const UnitRange* const range = unit_at(address);
  Dwarf_Lines* lines = nullptr;
  size_t count = 0;
  if (range == nullptr ||
      dwarf_getsrclines(&parts_->units.at(range->start).first, &lines, &count) != 0)
    return {};
  const auto address_of = [&](size_t index) {
    Dwarf_Addr own = 0;
    dwarf_lineaddr(dwarf_onesrcline(lines, index), &own);
    return own;
  };
  size_t first = 0;
  for (size_t last = count; first < last;) {
    const size_t middle = first + (last - first) / 2;
    address_of(middle) < address ? first = middle + 1 : last = middle;
  }
  // Rows that are no statements may be left there by the function before.
  for (; first < count && address_of(first) == address; ++first) {
    Dwarf_Line* const line = dwarf_onesrcline(lines, first);
    bool ends = false;
    bool is_statement = false;
    dwarf_lineendsequence(line, &ends);
    dwarf_linebeginstatement(line, &is_statement);
    if (!ends && is_statement) return frame_of(line, range->unit);
  }
  return line_at(address);
}

void DebugInfo::for_each_inlined(const std::vector<uint64_t>& addresses,
                                 const std::function<void(const InlinedCopy&)>& visit) const {
  std::set<const void*> seen;
  const UnitRange* last = nullptr;
  for (const uint64_t address : addresses) {
    const UnitRange* const range = unit_at(address);
    if (range == nullptr || std::exchange(last, range) == range) continue;
    Dwarf_Die entries = parts_->units.at(range->start).second;
    std::vector<std::string_view> around;
    if (seen.insert(entries.addr).second) visit_inlined(entries, range->unit, around, visit);
  }
}

std::vector<DebugInfo::Frame> DebugInfo::frames_at(uint64_t address) const {
  const UnitRange* const range = unit_at(address);
  if (range == nullptr) return {};
  auto [unit, entries] = parts_->units.at(range->start);
  std::vector<Dwarf_Die> scopes;  // from the outermost
  auto look = [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) return true;
    bool holds = false;
    for_each_range(die, [&](uint64_t start, uint64_t end) {
      holds = holds || (start > 1 && start <= address && address < end);
    });
    if (holds && tag == DW_TAG_subprogram) scopes.clear();
    if (holds) scopes.push_back(die);
    return holds || tag == DW_TAG_subprogram;  // which may have a lambda in it
  };
  walk(entries, look);

  std::vector<Frame> frames = {line_at(address)};
  for (; !scopes.empty(); scopes.pop_back()) {
    Dwarf_Die& scope = scopes.back();
    frames.back().symbol = symbol_of(scope);
    if (scopes.size() == 1) break;
    Dwarf_Attribute attribute;
    const SourcePath file = file_of(dwarf_attr(&scope, DW_AT_call_file, &attribute), range->unit);
    const Dwarf_Word call = number_of(dwarf_attr(&scope, DW_AT_call_line, &attribute)).value_or(0);
    frames.push_back({{}, file, static_cast<uint32_t>(call)});
  }
  return frames;
}

}  // namespace harness
