#include "harness/analysis/size/origins.hpp"

#include <elf.h>

#include <algorithm>
#include <set>
#include <utility>

#include "harness/analysis/size/libraries.hpp"
#include "harness/analysis/size/runtime_names.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;

/// A local symbol, whose file the symbol table gives.
struct Anchor {
  uint32_t section = 0;
  uint64_t address = 0;
  bool is_sized = false;
  bool is_mapping = false;
  std::string_view file;

  [[nodiscard]] auto key() const { return std::tuple(section, address, is_sized); }
};

std::vector<Anchor> anchors_of(const ObjectContents& contents) {
  std::vector<Anchor> anchors;
  for (const Symbol& symbol : contents.symbols) {
    const bool is_mapping = symbol.mapping != 0;
    // The linkers of IAR and Arm keep a named symbol for each input section.
    const bool starts_input = symbol.type == STT_SECTION && !symbol.name.empty();
    if (symbol.binding != STB_LOCAL ||
        (symbol.size == 0 && !is_mapping && !starts_input && symbol.type != STT_FUNC) ||
        (symbol.file.empty() && !is_mapping)) {
      continue;
    }
    anchors.push_back(
        {symbol.section, contents.address_of(symbol), symbol.size > 0, is_mapping, symbol.file});
  }
  std::ranges::stable_sort(anchors, {}, &Anchor::key);
  return anchors;
}

/// Whether the linker is seen to have kept the order of its inputs, which those of IAR and Arm do
/// not. If it has not, a file's code may lie between two symbols of another.
bool keeps_input_order(const ObjectContents& contents) {
  std::vector<uint64_t> ends;  // of each file's static functions, in the order of the files
  size_t sources = 0;
  size_t last_source = 0;
  for (const Symbol& symbol : contents.symbols) {
    if (symbol.type == STT_FILE && !symbol.name.empty()) ++sources;
    if (symbol.type != STT_FUNC || symbol.file.empty()) continue;
    if (std::exchange(last_source, sources) != sources || ends.empty()) ends.push_back(0);
    ends.back() = std::max(ends.back(), symbol.address);
  }
  size_t rising = 0;
  for (size_t index = 1; index < ends.size(); ++index) {
    if (ends[index] > ends[index - 1]) ++rising;
  }
  return sources <= 1 || (rising > 0 && 3 * rising >= 2 * (ends.size() - 1));
}

/// What may be concluded from an item's neighbours.
struct Inference {
  bool follows = false;   ///< each input section of code starts with an anchor
  bool encloses = false;  ///< what lies between two symbols of a file is of that file
};

/// Each input section of ARM or RISC-V code starts with a mapping symbol, so what follows one is of
/// its file. Elsewhere an item is a file's if it lies between two of that file's symbols.
std::string_view file_near(const std::vector<Anchor>& anchors, const SizeItem& item,
                           Inference inference) {
  const auto after = std::ranges::upper_bound(anchors, std::tuple(item.section, item.address, true),
                                              {}, &Anchor::key);
  if (after == anchors.begin() || after[-1].section != item.section) return {};
  const Anchor& before = after[-1];
  const bool is_enclosed =
      after != anchors.end() && after->section == item.section && after->file == before.file &&
      runtime_library_of_file(before.file).empty();  // crtstuff.c is both first and last
  const bool follows = inference.follows && item.kind == Kind::Function;
  return before.address == item.address || (inference.encloses && is_enclosed) || follows
             ? before.file
             : "";
}

constexpr std::string_view kUnnamedSource = "<unnamed>";

/// Link-time optimisation makes up the others.
bool is_real_file(std::string_view name) {
  return !name.empty() && name != "<artificial>" && name != "ld-temp.o" && name != kUnnamedSource;
}

/// The sources that are known so far, by the name that a symbol table would give them; nothing for
/// a name that several have.
std::map<std::string, std::optional<SizeOrigin>> sources_by_name(const OriginTable& origins) {
  std::map<std::string, std::optional<SizeOrigin>> sources;
  for (const SizeOrigin& origin : origins.all()) {
    const auto [source, is_new] = sources.try_emplace(file_name(origin.file), origin);
    if (!is_new && source->second && source->second->file != origin.file) source->second.reset();
  }
  return sources;
}

/// An object with one source is all of that source, its string literals too.
void spread_within_objects(std::span<SizeItem> items, OriginTable& origins) {
  std::set<uint32_t> used;
  for (const SizeItem& item : items) used.insert(item.origin);
  std::map<std::pair<std::string, std::string>, std::set<std::string>> sources;
  for (const uint32_t index : used) {
    const SizeOrigin& origin = origins.all()[index];
    const std::string extension = lower_case(origin.file.substr(origin.file.rfind('.') + 1));
    if (!origin.object.empty() && (extension.starts_with('c') || extension == "s")) {
      sources[{origin.library, origin.object}].insert(origin.file);
    }
  }
  std::map<uint32_t, uint32_t> better;
  for (const uint32_t index : used) {
    SizeOrigin origin = origins.all()[index];
    const std::set<std::string>& files = sources[{origin.library, origin.object}];
    if (origin.file.empty() && files.size() == 1) origin.file = *files.begin();
    better[index] = origins.index_of(origin);
  }
  for (SizeItem& item : items) item.origin = better[item.origin];
}

/// `run` is the symbols under one source. An object's hidden symbols follow its static ones, so a
/// static one after them is of another object. The first of those may lie earlier, where the
/// C library's names begin.
void drop_borrowed_source(std::span<Symbol> run) {
  const auto border = std::adjacent_find(run.begin(), run.end(), [](auto& one, auto& next) {
    return one.visibility == STV_HIDDEN && next.visibility == STV_DEFAULT;
  });
  if (border == run.end()) return;
  const auto first = std::find_if(run.begin(), border + 1, [](const Symbol& symbol) {
    return symbol.visibility == STV_DEFAULT && !symbol.name.starts_with("_Z") &&
           class_of_name(symbol.name) == NameClass::Reserved;
  });
  for (Symbol& symbol : std::span(first, run.end())) symbol.file = kUnnamedSource;
}

bool calls_any(const code::Code& code, const SizeItem& item, const std::set<uint64_t>& starts) {
  const std::optional<size_t> function = code.function_at(item.address);
  if (!function) return false;
  return std::ranges::any_of(code.body(*function).calls, [&](const code::Call& call) {
    return call.callee && call.kind != code::Call::Kind::FallThrough &&
           starts.contains(call.target);
  });
}

}  // namespace

void drop_borrowed_sources(std::span<Symbol> symbols) {
  for (auto first = symbols.begin(); first != symbols.end();) {
    const auto last = std::find_if(first + 1, symbols.end(), [](const Symbol& symbol) {
      return symbol.type == STT_FILE || symbol.binding != STB_LOCAL;
    });
    if (first->type == STT_FILE && !first->name.empty()) drop_borrowed_source({first + 1, last});
    first = last;
  }
}

uint32_t OriginTable::index_of(const SizeOrigin& origin) {
  const auto [found, is_new] = indices_.try_emplace(origin, static_cast<uint32_t>(origins_.size()));
  if (is_new) origins_.push_back(origin);
  return found->second;
}

void attribute_by_map(std::span<const Contribution> contributions, const ObjectContents& contents,
                      std::span<SizeItem> items, OriginTable& origins) {
  if (contributions.empty()) return;
  std::map<std::string_view, Library> libraries;
  for (SizeItem& item : items) {
    if (!is_symbol(item) && item.kind != Kind::Unattributed) continue;
    const auto own = contributions_to(contributions, contents.sections[item.section].name);
    const auto after = std::ranges::upper_bound(own, item.address, {}, &Contribution::address);
    if (after == own.begin()) continue;
    const Contribution& from = after[-1];
    if (item.address - from.address >= from.size || from.object.empty()) continue;
    SizeOrigin origin = origins.of(item);
    origin.object = from.object;
    const std::string& input = from.library.empty() ? from.object : from.library;
    const auto [known, is_new] = libraries.try_emplace(input);
    if (is_new) known->second = library_of_input(input);
    const Library& library = known->second;
    // DWARF has the path of the source, which tells better than that of an object.
    if (origin.owner == Owner::Unknown || library.owner == Owner::Runtime) {
      origin.owner = library.owner;
      origin.library = library.name;
    }
    if (!from.library.empty()) origin.library = file_name(from.library);
    item.origin = origins.index_of(origin);
  }
}

void attribute_by_symbols(const ObjectContents& contents, std::span<SizeItem> items,
                          OriginTable& origins) {
  const std::vector<Anchor> anchors = anchors_of(contents);
  const Inference inference = {std::ranges::any_of(anchors, &Anchor::is_mapping),
                               keeps_input_order(contents)};
  const std::map<std::string, std::optional<SizeOrigin>> known =
      contents.elf.type() != ET_REL ? sources_by_name(origins) : decltype(known)();
  for (SizeItem& item : items) {
    if (!is_symbol(item) || !origins.of(item).file.empty() || contains(item.symbol, "@")) continue;
    SizeOrigin origin = origins.of(item);
    std::string file(file_near(anchors, item, origin.object.empty() ? inference : Inference{}));
    std::ranges::replace(file, '\\', '/');
    if (!is_real_file(file)) continue;
    const auto source = known.find(file_name(file));
    const bool is_known = source != known.end() && source->second &&
                          (!contains(file, "/") || file.ends_with(source->second->file));
    if (is_known && origin.owner == Owner::Unknown) {
      origin = *source->second;
    } else if (!file.ends_with(".o")) {
      origin.file = is_known ? source->second->file : file;
    } else if (origin.object.empty()) {
      origin.object = file;  // which GNU ld gives for an object that does not name its source
    }
    item.origin = origins.index_of(origin);
  }
  spread_within_objects(items, origins);
}

void attribute_by_calls(const ObjectContents& contents, std::span<SizeItem> items,
                        OriginTable& origins) {
  constexpr size_t kFarthest = 8;  // functions in a row that call no static one
  if (contents.code == nullptr) return;
  std::map<uint32_t, std::set<uint64_t>> statics;  // by origin
  for (const SizeItem& item : items) {
    if (item.kind == Kind::Function && item.local && !origins.of(item).file.empty()) {
      statics[item.origin].insert(item.address);
    }
  }
  auto source = statics.end();
  std::vector<SizeItem*> open;
  for (SizeItem& item : items) {
    if (item.kind != Kind::Function) continue;
    if (item.origin != 0 || item.local) {
      source = statics.find(item.origin);
      open.clear();
    } else if (source != statics.end() && open.size() < kFarthest) {
      open.push_back(&item);
      if (!calls_any(*contents.code, item, source->second)) continue;
      for (SizeItem* each : std::exchange(open, {})) each->origin = source->first;
    }
  }
}

void attribute_to_only_source(const ObjectContents& contents, std::span<SizeItem> items,
                              OriginTable& origins) {
  std::set<std::string_view> sources;
  for (const Symbol& symbol : contents.symbols) {
    if (symbol.type == STT_FILE && !symbol.name.empty() && !symbol.name.ends_with(".o") &&
        runtime_library_of_file(symbol.name).empty()) {
      sources.insert(symbol.name);
    }
  }
  if (sources.size() != 1 || !is_real_file(*sources.begin())) return;
  for (SizeItem& item : items) {
    SizeOrigin origin = origins.of(item);
    if (origin.owner != Owner::User || !origin.file.empty() || !origin.object.empty()) continue;
    origin.file = *sources.begin();
    item.origin = origins.index_of(origin);
  }
}

}  // namespace harness
