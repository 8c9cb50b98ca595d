#include "harness/binary/map/map_builder.hpp"

#include <algorithm>
#include <cctype>

#include "harness/base/text.hpp"

namespace harness {
namespace {

/// GCC calls an object that it compiles and links in one step ccXXXXXX.o, and Clang NAME-xxxxxx.o.
bool is_temporary(std::string_view path) {
  const std::string folder = lower_case(path.substr(0, path.size() - path_tail(path).size()));
  if (!contains_any(folder, {"tmp", "temp", "/var/folders/"})) return false;
  const std::string_view stem = path_tail(path).substr(0, path_tail(path).rfind('.'));
  constexpr size_t kRandom = 6;
  if (stem.size() <= kRandom) return false;
  const std::string_view lead = stem.substr(0, stem.size() - kRandom);
  if (lead != "cc")
    return lead.ends_with('-') && parse_number<uint32_t>(stem.substr(lead.size()), 16);
  return std::ranges::all_of(stem, [](unsigned char each) { return std::isalnum(each); });
}

/// What harness compiles itself lies in TMPDIR/harness-XXXXXX/1______, which is gone afterwards.
bool is_in_workspace(std::string_view path) {
  const std::vector<std::string_view> parts = split(path, '/');
  if (parts.size() < 3) return false;
  const std::string_view workspace = parts[parts.size() - 3];
  const std::string_view folder = parts[parts.size() - 2];
  return workspace.starts_with("harness-") && workspace.size() == sizeof "harness-XXXXXX" - 1 &&
         parse_number<unsigned>(folder.substr(0, folder.find('_')));
}

MapObject object_at(std::string_view path) {
  MapObject object{.path = path, .member = path};
  if (const size_t open = path.rfind('(');
      path.ends_with(')') && open != std::string_view::npos && open != 0) {
    object.archive = path.substr(0, open);
    object.member = path.substr(open + 1, path.size() - open - 2);
    return object;
  }
  const std::string_view name = path_tail(path);
  object.is_lto = contains(name, ".ltrans") || name.starts_with("lto.tmp") ||
                  name.starts_with("lto-llvm-") || name.ends_with(".lto.o");
  object.is_temporary = is_temporary(path);
  if (is_in_workspace(path)) object.member = name;
  return object;
}

/// A string section that was merged away keeps its old size in the map, though what follows it
/// starts at the same address. So an input ends where the next one starts, at the latest.
void finish_section(MapSection& section) {
  std::vector<MapInput>& inputs = section.inputs;
  std::erase_if(inputs, [&](const MapInput& input) {
    return input.size == 0 || input.address - section.address >= section.size;
  });
  std::ranges::stable_sort(inputs, {}, &MapInput::address);
  uint64_t end = section.size;
  for (size_t index = inputs.size(); index-- > 0;) {
    MapInput& input = inputs[index];
    const uint64_t start = input.address - section.address;
    input.size = std::min(input.size, end - start);
    end = start;
    if (input.symbols.size() > 1) std::ranges::stable_sort(input.symbols, {}, &MapSymbol::address);
  }
  std::erase_if(inputs,
                [](const MapInput& input) { return input.size == 0 || input.name == kFill; });
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(word.size());
  return word;
}

MapBuilder::MapBuilder(LinkMap& map) : map_(map) {
  if (map.objects.empty()) map.objects.push_back({.path = "[linker]", .member = "[linker]"});
  for (ObjectId id = 0; id < map.objects.size(); ++id) ids_.emplace(map.objects[id].path, id);
}

ObjectId MapBuilder::object(std::string_view path) {
  // GNU ld names an object thus before link-time optimisation has compiled it.
  constexpr std::string_view kPlugin = " (symbol from plugin)";
  if (path.ends_with(kPlugin)) path.remove_suffix(kPlugin.size());
  if (path.empty() || path == "linker stubs" || path == "<internal>") return kLinkerObject;
  const auto [place, is_new] = ids_.try_emplace(path, static_cast<ObjectId>(map_.objects.size()));
  if (is_new) map_.objects.push_back(object_at(path));
  return place->second;
}

void MapBuilder::add_input(MapInput input) {
  MapSection& section = map_.sections.back();
  if (input.address == section.address && !section.inputs.empty() &&
      section.inputs.front().address == section.address &&
      section.inputs.back().address > section.address) {
    input = {.address = section.inputs.back().address};
  }
  section.inputs.push_back(std::move(input));
}

/// Files stand in column 50, or one space after a longer symbol. Either may hold spaces.
size_t MapBuilder::file_column(std::string_view line) const {
  constexpr size_t kColumn = 50;
  constexpr size_t kLongestPath = 4096;
  if (const size_t gap = line.find("  "); gap < kColumn) return gap;
  const size_t first = std::max(kColumn - 1, line.size() - std::min(line.size(), kLongestPath));
  for (size_t space = line.find(' ', first); space != std::string_view::npos;
       space = line.find(' ', space + 1)) {
    if (ids_.contains(line.substr(space + 1))) return space;
  }
  return line.rfind(' ');
}

void MapBuilder::add_cross_reference(std::string_view line) {
  if (line.starts_with(' ')) {
    defined_.from = object(trim(line));
    if (!defined_.symbol.empty()) map_.references.push_back(defined_);
  } else if (const size_t column = file_column(line); column != std::string_view::npos) {
    defined_ = {.to = object(trim(line.substr(column))), .symbol = line.substr(0, column)};
  }
}

void MapBuilder::finish() {
  for (MapSection& section : map_.sections) finish_section(section);
}

}  // namespace harness
