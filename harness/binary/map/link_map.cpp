#include "harness/binary/map/link_map.hpp"

#include <array>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"
#include "harness/binary/map/map_builder.hpp"

namespace harness {
namespace {

constexpr const char* kRemedy = "link with -Wl,-Map=FILE and GNU ld or lld";

struct Foreign {
  std::string_view mark;  ///< with which a line starts, after spaces
  std::string_view linker;
};

constexpr auto kForeign = std::to_array<Foreign>({
    {"Archive member included because of file", "gold"},
    {"** file header", "gold"},
    {"# IAR ", "IAR's linker"},
    {"*** PLACEMENT SUMMARY", "IAR's linker"},
    {"Memory Map of the image", "armlink"},
    {"Image Symbol Table", "armlink"},
    {"Image component sizes", "armlink"},
    {"Section Cross References", "armlink"},
    {"SECTION ALLOCATION MAP", "TI's linker"},
    {"Preferred load address is", "Microsoft's linker"},
    {"# Object files:", "Apple's linker"},
});

struct Dialect {
  std::optional<LinkMap::Linker> linker;
  std::string_view foreign;
};

/// gold starts a map as GNU ld does, and so did GNU ld itself before 2.25, so only a line that is
/// GNU ld's alone ends the search.
Dialect dialect_of(std::string_view text) {
  Dialect dialect;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.starts_with("*default* ") || line.starts_with("OUTPUT("))
      return {LinkMap::Linker::Gnu};
    if (is_lld_map_line(line)) return {LinkMap::Linker::Lld};
    if (is_gnu_map_line(line)) dialect.linker = LinkMap::Linker::Gnu;
    const std::string_view words = trim(line);
    if (line == "Memory map") dialect.foreign = "gold";
    for (const Foreign& foreign : kForeign) {
      if (words.starts_with(foreign.mark)) dialect.foreign = foreign.linker;
    }
  }
  return dialect;
}

std::string_view keep(LinkMap& map, std::string text) {
  return *map.text.emplace_back(std::make_shared<const std::string>(std::move(text)));
}

}  // namespace

bool is_link_map(std::string_view text) {
  const Dialect dialect = dialect_of(text);
  return dialect.linker || !dialect.foreign.empty();
}

LinkMap parse_link_map(std::string text, const std::string& path) {
  const Dialect dialect = dialect_of(text);
  if (!dialect.foreign.empty()) {
    throw Error(quote(path) + " is a map of " + std::string(dialect.foreign) +
                    ", which harness does not read",
                std::string("give the ELF file without it, or ") + kRemedy);
  }
  if (!dialect.linker) throw Error(quote(path) + " is not a map of GNU ld or lld", kRemedy);
  LinkMap map{.path = path, .linker = *dialect.linker};
  MapBuilder builder(map);
  const auto read = map.linker == LinkMap::Linker::Gnu ? read_gnu_map : read_lld_map;
  if (!read(keep(map, std::move(text)), builder) || map.sections.empty()) {
    throw Error("the map " + quote(path) + " is cut short", "link again, or copy the whole file");
  }
  if (map.format.starts_with("pe")) {
    throw Error(quote(path) + " is the map of a Windows program", "give that of an ELF file");
  }
  builder.finish();
  return map;
}

LinkMap read_link_map(const std::string& path) {
  return parse_link_map(read_text_file(path, kRemedy), path);
}

void read_why_extract(LinkMap& map, const std::string& path) {
  const std::string remedy = "link with lld and -Wl,--why-extract=FILE";
  std::string_view text = keep(map, read_text_file(path, remedy));
  size_t number = 0;
  for (std::string_view line; line != "reference\textracted\tsymbol"; ++number) {
    if (text.empty()) throw Error(quote(path) + " is not what lld's --why-extract writes", remedy);
    line = take_line(text);
  }
  MapBuilder builder(map);
  map.inclusions.clear();
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    ++number;
    if (line.empty()) continue;
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.size() != 3) {
      throw Error("line " + std::to_string(number) + " of " + quote(path) +
                      " is not a file, a member and a symbol with tabs between them",
                  remedy);
    }
    // An option, such as --entry, may stand in the place of a file.
    const ObjectId from = cells[0].starts_with("--") ? kLinkerObject : builder.object(cells[0]);
    map.inclusions.push_back({from, builder.object(cells[1]), cells[2]});
  }
}

std::string short_name(const MapObject& object) {
  if (object.archive.empty()) return std::string(object.member);
  return std::string(object.path.substr(object.archive.find_last_of("/\\") + 1));
}

}  // namespace harness
