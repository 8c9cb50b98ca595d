#include "harness/binary/debug/debug_info.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "harness/binary/debug/compressed_sections.hpp"
#include "harness/binary/debug/debug_file.hpp"
#include "harness/binary/debug/definitions.hpp"
#include "harness/binary/debug/entries.hpp"

namespace harness {
namespace {

DebugInfo::Frame frame_of(Dwarf_Line* line, const SourcePath& unit) {
  int number = 0;
  dwarf_lineno(line, &number);
  return {{},
          {dwarf::view(dwarf_linesrc(line, nullptr, nullptr)), unit.folder},
          static_cast<uint32_t>(number)};
}

}  // namespace

struct DebugInfo::Parts {
  ElfFile file;
  InflatedSections sections;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf;  // null if the file has only symbols
  std::vector<UnitRange> ranges;
  std::vector<std::pair<Dwarf_Die, Dwarf_Die>> units;  // each with its entries
};

DebugInfo::DebugInfo(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
DebugInfo::DebugInfo(DebugInfo&& other) noexcept = default;
DebugInfo& DebugInfo::operator=(DebugInfo&& other) noexcept = default;
DebugInfo::~DebugInfo() = default;

std::optional<DebugInfo> DebugInfo::open(const std::string& path) {
  std::optional<ElfFile> file = open_debug_file(path);
  if (!file || file->type() == ET_REL) return std::nullopt;
  InflatedSections sections = inflate_debug_sections(*file);
  Dwarf* const handle = dwarf_begin_elf(file->handle(), DWARF_C_READ, nullptr);
  auto parts = std::make_unique<Parts>(
      Parts{std::move(*file), std::move(sections), {handle, dwarf_end}, {}, {}});
  dwarf::for_each_unit(handle, [&](Dwarf_Die& unit, Dwarf_Die& entries) {
    const SourcePath source = dwarf::path_of(entries);
    dwarf::for_each_range(unit, [&](uint64_t start, uint64_t end) {
      if (start > 1) parts->ranges.push_back({start, end, source, parts->units.size()});
    });
    parts->units.emplace_back(unit, entries);
  });
  std::vector<UnitRange>& ranges = parts->ranges;
  std::ranges::stable_sort(ranges, {}, &UnitRange::start);
  ranges.erase(std::ranges::unique(ranges, {}, &UnitRange::start).begin(), ranges.end());
  // With a section for each function, a unit has as many ranges, which mostly touch.
  size_t kept = 0;
  for (const UnitRange& range : ranges) {
    UnitRange* const last = kept != 0 ? &ranges[kept - 1] : nullptr;
    if (last != nullptr && last->number == range.number && last->end == range.start) {
      last->end = range.end;
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
  ranges.shrink_to_fit();
  return DebugInfo(std::move(parts));
}

const ElfFile& DebugInfo::file() const { return parts_->file; }

const DebugInfo::UnitRange* DebugInfo::unit_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(parts_->ranges, address, {}, &UnitRange::start);
  return after != parts_->ranges.begin() && address < after[-1].end ? &after[-1] : nullptr;
}

void DebugInfo::for_each_definition(bool with_inlined,
                                    const std::function<void(const Definition&)>& visit) const {
  dwarf::for_each_unit(parts_->dwarf.get(), [&](Dwarf_Die& lines, Dwarf_Die& entries) {
    const SourcePath unit = dwarf::path_of(entries);
    auto look = [&](Dwarf_Die& die) {
      const int tag = dwarf_tag(&die);
      Definition definition;
      if (tag == DW_TAG_variable && dwarf::locate(die, definition)) {
        dwarf::describe(die, unit, definition);
        visit(definition);
      } else if (tag == DW_TAG_subprogram) {
        dwarf::for_each_range(die, [&](uint64_t start, uint64_t end) {
          definition.address = start;
          dwarf::describe(die, unit, definition);
          dwarf::prefer_body(lines, definition);
          if (with_inlined) definition.inlined = dwarf::inlined_in(die, start, end);
          visit(definition);
        });
      }
      return tag != DW_TAG_enumeration_type && dwarf_hasattr(&die, DW_AT_declaration) == 0;
    };
    dwarf::walk(entries, look);
  });
}

DebugInfo::Frame DebugInfo::line_at(uint64_t address) const {
  const UnitRange* const range = unit_at(address);
  if (range == nullptr) return {};
  return frame_of(dwarf_getsrc_die(&parts_->units.at(range->number).first, address), range->unit);
}

std::pair<std::string, uint32_t> DebugInfo::own_line_at(uint64_t address) const {
  const std::vector<Frame> frames = frames_at(address);
  if (frames.empty()) return {};
  return {frames.back().file.full(), frames.back().line};
}

DebugInfo::Frame DebugInfo::first_line_at(uint64_t address) const {
  const UnitRange* const range = unit_at(address);
  Dwarf_Lines* lines = nullptr;
  size_t count = 0;
  if (range == nullptr ||
      dwarf_getsrclines(&parts_->units.at(range->number).first, &lines, &count) != 0)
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
    Dwarf_Die entries = parts_->units.at(range->number).second;
    std::vector<std::string_view> around;
    if (seen.insert(entries.addr).second) dwarf::visit_inlined(entries, range->unit, around, visit);
  }
}

std::vector<DebugInfo::Frame> DebugInfo::frames_at(uint64_t address) const {
  const UnitRange* const range = unit_at(address);
  if (range == nullptr) return {};
  auto [unit, entries] = parts_->units.at(range->number);
  std::vector<Dwarf_Die> scopes;  // from the outermost
  auto look = [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) return true;
    bool holds = false;
    dwarf::for_each_range(die, [&](uint64_t start, uint64_t end) {
      holds = holds || (start > 1 && start <= address && address < end);
    });
    if (holds && tag == DW_TAG_subprogram) scopes.clear();
    if (holds) scopes.push_back(die);
    return holds || tag == DW_TAG_subprogram;  // which may have a lambda in it
  };
  dwarf::walk(entries, look);

  std::vector<Frame> frames = {line_at(address)};
  for (; !scopes.empty(); scopes.pop_back()) {
    Dwarf_Die& scope = scopes.back();
    frames.back().symbol = dwarf::symbol_of(scope);
    if (scopes.size() == 1) break;
    Dwarf_Attribute attribute;
    const SourcePath file =
        dwarf::file_of(dwarf_attr(&scope, DW_AT_call_file, &attribute), range->unit);
    const Dwarf_Word call =
        dwarf::number_of(dwarf_attr(&scope, DW_AT_call_line, &attribute)).value_or(0);
    frames.push_back({{}, file, static_cast<uint32_t>(call)});
  }
  return frames;
}

}  // namespace harness
