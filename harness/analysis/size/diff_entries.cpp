#include "harness/analysis/size/diff_entries.hpp"

#include <algorithm>
#include <tuple>

#include "harness/analysis/size/breakdown.hpp"
#include "harness/analysis/size/diff_names.hpp"
#include "harness/analysis/size/inventory.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;

std::string library_of(const SizeOrigin& origin) {
  if (!origin.library.empty()) return origin.library;
  if (origin.owner == Owner::Unknown) return "";
  return origin.owner == Owner::User ? "[your code]" : "[other run-time code]";
}

/// The row of an item that has none to itself.
std::string sum_name(const SizeItem& item, const SizeDetail& detail, const std::string& by) {
  const std::string& section = detail.sections.at(item.section).name;
  if (by == "section") return section;
  const std::string kind(to_string(item.kind));
  if (!is_symbol(item) && item.kind != Kind::Unattributed) return name_of({.kind = item.kind});
  if (by == "file" || by == "library") {
    const SizeOrigin& origin = detail.origins.at(item.origin);
    const std::string name = by == "file" ? file_of(origin) : library_of(origin);
    return name.empty() ? "[unknown " + by + "]" : name;
  }
  if (item.kind == Kind::Unattributed) return "[unattributed in " + section + "]";
  return "[" + kind + (by.empty() || by == kind ? "s without a symbol]" : "s]");
}

void merge(DiffEntry& entry, const DiffEntry& part) {
  entry.amount += part.amount;
  entry.is_local = entry.is_local && part.is_local;
  entry.has_parent = entry.has_parent || part.has_parent;
  entry.items.insert(entry.items.end(), part.items.begin(), part.items.end());
  entry.aliases.insert(entry.aliases.end(), part.aliases.begin(), part.aliases.end());
}

DiffEntry entry_of(const SizeItem& item, const SizeDetail& detail, const DiffOptions& options) {
  const bool has_row = is_symbol(item) && !item.symbol.empty() &&
                       (options.by.empty() || options.by == to_string(item.kind));
  if (!has_row) {
    return {.name = sum_name(item, detail, options.by), .amount = {item.size, item.instructions}};
  }
  const SizeOrigin& origin = detail.origins.at(item.origin);
  const std::string whole = demangle(item.symbol);
  DiffEntry entry{.name = row_name(item.symbol, options),
                  .file = file_of(origin),
                  .kind = item.kind,
                  .is_local = item.local,
                  .has_parent = item.kind == Kind::Variable || folded_name(item.symbol) == whole,
                  .amount = {item.size, item.instructions, 1, item.guessed},
                  .items = {&item}};
  entry.is_file_sure = !entry.file.empty() && !origin.guessed;
  if (options.group_templates && entry.name != folded_name(item.symbol) && entry.name != whole) {
    entry.file.clear();  // instances come from all over the program
  }
  for (const std::string& alias : item.aliases) {
    if (std::string name = row_name(alias, options); name != entry.name) {
      entry.aliases.push_back(std::move(name));
    }
  }
  return entry;
}

/// Without DWARF a clone, which is local, has a file and its global parent has none. But a static
/// function may also live on only as a clone, and is then no part of a namesake.
void adopt_clones(std::vector<DiffEntry>& namesakes) {
  const auto is_parent = [](const DiffEntry& entry) {
    return entry.kind == Kind::Function && entry.has_parent && !entry.is_local;
  };
  const auto parent = std::find_if(namesakes.begin(), namesakes.end(), is_parent);
  if (parent == namesakes.end()) return;
  for (DiffEntry& entry : namesakes) {
    if (entry.kind != Kind::Function || entry.has_parent ||
        (entry.is_file_sure && parent->is_file_sure)) {
      continue;
    }
    merge(*parent, entry);
    entry.amount.symbols = 0;
  }
  std::erase_if(namesakes, [](const DiffEntry& entry) {
    return entry.kind == Kind::Function && entry.amount.symbols == 0;
  });
}

}  // namespace

std::string row_name(std::string_view symbol, const DiffOptions& options) {
  const std::string name = options.keep_clones ? demangle(symbol) : folded_name(symbol);
  return options.group_templates ? template_name(name) : name;
}

DiffEntries entries_of(const SizeDetail& detail, const DiffOptions& options, const SizeDiff& diff) {
  DiffEntries entries;
  std::map<std::tuple<const void*, Kind, std::string>, size_t> indices;
  for (const SizeItem& item : detail.items) {
    if (diff.is_functions_only && item.kind != Kind::Function) continue;
    DiffEntry entry = diff.has_list && item.kind != Kind::Function
                          ? DiffEntry{.name = kind_label(item.kind), .amount = {item.size}}
                          : entry_of(item, detail, options);
    std::vector<DiffEntry>& namesakes = entries[entry.name];
    const auto [found, is_new] =
        indices.try_emplace({&namesakes, entry.kind, entry.file}, namesakes.size());
    if (is_new) {
      namesakes.push_back(std::move(entry));
    } else {
      merge(namesakes[found->second], entry);
    }
  }
  for (auto& [name, namesakes] : entries) adopt_clones(namesakes);
  return entries;
}

}  // namespace harness
