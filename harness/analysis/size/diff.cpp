#include "harness/analysis/size/diff.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include "harness/analysis/size/diff_names.hpp"
#include "harness/analysis/size/diff_pairs.hpp"
#include "harness/analysis/size/function_list.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;
using Names = std::set<std::string>;

constexpr size_t kMaxNames = 3;

Names only_in(const Names& names, const Names& others) {
  Names rest;
  std::ranges::set_difference(names, others, std::inserter(rest, rest.end()));
  return rest;
}

/// What one build's functions and names have to do with one another.
class Relations {
 public:
  Relations(const DiffEntries& entries, const DiffOptions& options) {
    for (const auto& [name, namesakes] : entries) {
      for (const DiffEntry& entry : namesakes) {
        for (const std::string& alias : entry.aliases) bearers_[alias].insert(name);
        for (const SizeItem* item : entry.items) {
          for (const SizeItem::Inlined& inlined : item->inlined) {
            add(entry, row_name(inlined.symbol, options));
          }
        }
      }
    }
  }

  [[nodiscard]] const Names& guests_of(const DiffEntry* entry) const { return at(guests_, entry); }
  [[nodiscard]] const Names& bearers_of(const std::string& alias) const {
    return at(bearers_, alias);
  }

  /// A static function can have been inlined only in its own file, short of link-time optimisation.
  [[nodiscard]] const Names& hosts_of(const DiffEntry& guest) const {
    // DWARF names a static C++ function without its parameters.
    const std::string name =
        hosts_.contains(guest.name) ? guest.name : guest.name.substr(0, guest.name.find('('));
    const Names& near = at(hosts_in_file_, {name, path_tail(guest.file)});
    return guest.is_local && !near.empty() ? near : at(hosts_, name);
  }

 private:
  template <typename Key>
  static const Names& at(const std::map<Key, Names>& map, const Key& key) {
    static const Names none;
    const auto found = map.find(key);
    return found == map.end() ? none : found->second;
  }

  void add(const DiffEntry& host, const std::string& guest) {
    if (guest == host.name) return;
    guests_[&host].insert(guest);
    hosts_[guest].insert(host.name);
    if (!host.file.empty()) hosts_in_file_[{guest, path_tail(host.file)}].insert(host.name);
  }

  std::map<const DiffEntry*, Names> guests_;
  std::map<std::string, Names> hosts_;
  std::map<std::pair<std::string, std::string_view>, Names> hosts_in_file_;
  std::map<std::string, Names> bearers_;
};

void remark(DiffRow& row, const std::string& lead, const Names& names) {
  if (!names.empty())
    row.remarks.push_back(lead + " " + some_of({names.begin(), names.end()}, kMaxNames));
}

struct Context {
  Relations before;
  Relations after;
  bool has_debug_information;  ///< on both sides
};

void remark_on_change(DiffRow& row, const DiffEntry& before, const DiffEntry& after,
                      const Context& context) {
  if (before.name != after.name) remark(row, "was", {before.name});
  if (before.is_file_sure && after.is_file_sure && before.is_local && after.is_local &&
      common_tail(before.file, after.file) == 0) {
    remark(row, "was in", {before.file});
  }
  if (const uint64_t count = after.amount.symbols; count != before.amount.symbols) {
    row.remarks.push_back(plural(count, "symbol") + ", was " + with_commas(before.amount.symbols));
  }
  if (row.growth() == 0 || !context.has_debug_information) return;
  const Names& had = context.before.guests_of(&before);
  const Names& has = context.after.guests_of(&after);
  remark(row, "now inlines", only_in(has, had));
  remark(row, "no longer inlines", only_in(had, has));
}

void remark_on(DiffRow& row, const DiffPair& pair, const Context& context) {
  if (pair.before != nullptr && pair.after != nullptr) {
    remark_on_change(row, *pair.before, *pair.after, context);
  } else if (pair.before != nullptr) {
    if (row.is_function) remark(row, "inlined into", context.after.hosts_of(*pair.before));
    remark(row, "now an alias of", context.after.bearers_of(row.name));
  } else if (pair.after != nullptr) {
    if (row.is_function) remark(row, "was inlined into", context.before.hosts_of(*pair.after));
    remark(row, "was an alias of", context.before.bearers_of(row.name));
  }
}

DiffRow row_of(const DiffPair& pair, const Context& context) {
  DiffRow row;
  for (const DiffEntry* entry : {pair.before, pair.after}) {
    if (entry == nullptr) continue;
    row.name = entry->name;
    if (!entry->file.empty()) row.file = entry->file;
    row.is_function = entry->kind == Kind::Function;
    row.is_symbol = !entry->items.empty();
    (entry == pair.before ? row.before : row.after) = entry->amount;
    row.other_names.insert(row.other_names.end(), entry->aliases.begin(), entry->aliases.end());
    for (const SizeItem* item : entry->items) row.other_names.push_back(item->symbol);
  }
  if (row.is_symbol) remark_on(row, pair, context);
  return row;
}

bool has_lines(const SizeDetail& detail) {
  return std::any_of(detail.items.begin(), detail.items.end(),
                     [](const SizeItem& item) { return item.line != 0 || !item.inlined.empty(); });
}

std::vector<std::string> warnings_of(const SizeDetail& before, const SizeDetail& after) {
  std::vector<std::string> warnings;
  if (!before.machine.empty() && !after.machine.empty() && before.machine != after.machine) {
    warnings.push_back("the old file is for " + before.machine + " and the new one for " +
                       after.machine);
  }
  for (const auto& [one, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    const std::string name = quote(one->path);
    if (has_only_functions(*one) && !has_only_functions(*other)) {
      warnings.push_back(name + " lists only functions, so only the functions of " +
                         quote(other->path) + " are compared");
    } else if (one->stripped && !other->stripped) {
      warnings.push_back(name + " is stripped, so most of its bytes have no name to be paired by");
    } else if (one->type == "map" && other->type != "map" && !is_function_list(*other)) {
      warnings.push_back(name + " is a map, which names and measures symbols less exactly than " +
                         "an ELF file: a row may change though its bytes did not");
    }
  }
  return warnings;
}

}  // namespace

SizeDiff diff_of(const SizeDetail& before, const SizeDetail& after, const DiffOptions& options) {
  SizeDiff diff{.has_list = is_function_list(before) || is_function_list(after),
                .is_functions_only = has_only_functions(before) || has_only_functions(after),
                .warnings = warnings_of(before, after)};
  if (diff.has_list) check_division(is_function_list(before) ? before : after, options.by);
  const DiffEntries old_entries = entries_of(before, options, diff);
  const DiffEntries new_entries = entries_of(after, options, diff);
  const Context context{
      {old_entries, options}, {new_entries, options}, has_lines(before) && has_lines(after)};
  for (const DiffPair& pair : pair_entries(old_entries, new_entries, options.by == "file")) {
    diff.rows.push_back(row_of(pair, context));
  }
  std::ranges::stable_sort(diff.rows, {}, [](const DiffRow& row) {
    return std::tuple(~row.growth(), std::string_view(row.name), std::string_view(row.file));
  });
  return diff;
}

}  // namespace harness
