// GNU ld translates its headings, so the parts of a map are told apart by their shape alone.
#include <utility>

#include "harness/base/text.hpp"
#include "harness/binary/map/map_builder.hpp"

namespace harness {
namespace {

std::optional<uint64_t> hex(std::string_view word) {
  return word.starts_with("0x") ? parse_number<uint64_t>(word.substr(2), 16) : std::nullopt;
}

/// "0xADDRESS 0xSIZE REST".
struct Extent {
  uint64_t address;
  uint64_t size;
  std::string_view rest;
};

std::optional<Extent> extent_of(std::string_view text) {
  const std::optional<uint64_t> address = hex(take_word(text));
  const std::optional<uint64_t> size = hex(take_word(text));
  if (!address || !size) return std::nullopt;
  return Extent{*address, *size, trim(text)};
}

/// The map shows what the linker generates as a part of the first object that it read.
bool is_generated(std::string_view input) {
  const std::string_view family = input.substr(0, input.find('.', 1));
  return is_among(input, {".interp", ".hash", ".gnu.hash", ".dynsym", ".dynstr", ".dynamic",
                          ".dynbss", ".iplt", ".eh_frame_hdr", ".note.gnu.build-id",
                          ".note.gnu.property", ".tdata.dyn"}) ||
         is_among(family, {".plt", ".got", ".igot", ".rel", ".rela", ".relr"}) ||
         input.starts_with(".gnu.version");
}

bool is_data_statement(std::string_view text) {
  const std::string_view word = take_word(text);
  return !text.empty() && (is_among(word, {"BYTE", "SHORT", "LONG", "QUAD", "SQUAD"}));
}

class GnuReader {
 public:
  explicit GnuReader(MapBuilder& builder) : builder_(builder), map_(builder.map()) {}

  void read(std::string_view line) {
    if (line.empty()) return;
    if (in_cross_references_) return builder_.add_cross_reference(line);
    const std::string_view before = std::exchange(wrapped_, {});
    if (line[0] != ' ') return read_outer(line);
    if (line[1] != ' ') return read_input(line);
    read_indented(before, trim(line));
  }

 private:
  void read_outer(std::string_view line) {
    if (line.starts_with("LOAD ")) {
      if (!line.ends_with(".a")) builder_.object(line.substr(line.find(' ') + 1));
      return;
    }
    if (line.starts_with("OUTPUT(") && line.ends_with(')')) {
      line.remove_suffix(1);
      map_.format = line.substr(line.rfind(' ') + 1);
      return;
    }
    is_open_ = false;
    std::string_view rest = line;
    const std::string_view name = take_word(rest);
    const size_t gap = line.find("  ");
    if (const std::optional<Extent> extent = extent_of(rest)) {
      add_section(name, *extent);
    } else if (gap == std::string_view::npos) {
      wrapped_ = line;
    } else if (map_.sections.empty()) {
      add_inclusion(line.substr(0, gap), trim(line.substr(gap)));
    } else {
      in_cross_references_ = true;  // these are the headings of its two columns
    }
  }

  void read_input(std::string_view line) {
    std::string_view rest = line;
    const std::string_view name = take_word(rest);
    if (const std::optional<Extent> extent = extent_of(rest)) {
      add_input(name, *extent);
    } else if (rest.empty()) {
      wrapped_ = line;
    }
  }

  /// `before` is the line above, if it may be a name that was too long for its column.
  void read_indented(std::string_view before, std::string_view text) {
    if (const std::optional<Extent> extent = extent_of(text)) {
      if (is_data_statement(extent->rest)) {
        add_input("", {extent->address, extent->size, ""});
      } else if (before.starts_with(' ')) {
        add_input(trim(before), *extent);
      } else if (!before.empty()) {
        add_section(before, *extent);
      }
      return;
    }
    std::string_view rest = text;
    if (const std::optional<uint64_t> address = hex(take_word(rest))) {
      add_symbol(trim(rest), *address);
    } else if (map_.sections.empty() && !before.empty()) {
      add_inclusion(before, text);
    }
  }

  void add_section(std::string_view name, const Extent& extent) {
    // Regions look like sections, up to the one that ends their table.
    if (name == "*default*") {
      map_.regions = std::move(candidates_);
      candidates_.clear();
      map_.sections.clear();
      return;
    }
    candidates_.push_back({name, extent.address, extent.size, extent.rest});
    const std::optional<uint64_t> load = hex(extent.rest.substr(extent.rest.rfind(' ') + 1));
    map_.sections.push_back({name, extent.address, load.value_or(extent.address), extent.size});
    is_open_ = name != "/DISCARD/";
  }

  void add_input(std::string_view name, const Extent& extent) {
    MapInput input{name, extent.address, extent.size};
    if (name != kFill && !is_generated(name)) input.object = builder_.object(extent.rest);
    if (is_open_) {
      builder_.add_input(std::move(input));
    } else if (input.size != 0) {
      map_.discarded.push_back(std::move(input));
    }
  }

  void add_symbol(std::string_view text, uint64_t address) {
    // "(size before relaxing)" follows a size, and the linker's assertions a value.
    if (text.empty() || text.starts_with("ASSERT ") || text.starts_with(". ")) return;
    if (text.starts_with('(') && !contains(text, "::")) return;
    if (const size_t equals = text.find(" = "); equals != std::string_view::npos) {
      const std::string_view left = text.substr(0, equals);
      map_.script_symbols.push_back({left.substr(left.rfind('(') + 1), address});
    } else if (is_open_ && !map_.sections.back().inputs.empty()) {
      map_.sections.back().inputs.back().symbols.push_back({text, address});
    }
  }

  /// `cause` is "FILE (SYMBOL)", or "(SYMBOL)" for what the command line or the script asked for.
  void add_inclusion(std::string_view member, std::string_view cause) {
    const size_t open = cause.ends_with(')') ? last_parenthesis(cause) : std::string_view::npos;
    if (open == std::string_view::npos || (open != 0 && cause[open - 1] != ' ')) return;
    map_.inclusions.push_back({.from = builder_.object(trim(cause.substr(0, open))),
                               .to = builder_.object(member),
                               .symbol = cause.substr(open + 1, cause.size() - open - 2)});
  }

  MapBuilder& builder_;
  LinkMap& map_;
  std::vector<MapRegion> candidates_;
  std::string_view wrapped_;
  bool is_open_ = false;  ///< whether inputs belong to the last section
  bool in_cross_references_ = false;
};

}  // namespace

bool read_gnu_map(std::string_view text, MapBuilder& builder) {
  GnuReader reader(builder);
  while (!text.empty()) reader.read(take_line(text));
  return !builder.map().format.empty();
}

bool is_gnu_map_line(std::string_view line) {
  if (line.starts_with("Archive member included")) return true;
  const bool is_indented = line.starts_with(' ');
  const std::string_view name = take_word(line);
  return (name == "*default*" || (is_indented && name.starts_with('.'))) && extent_of(line);
}

}  // namespace harness
