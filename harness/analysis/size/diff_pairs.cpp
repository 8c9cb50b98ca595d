#include "harness/analysis/size/diff_pairs.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include "harness/analysis/size/diff_names.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

using Entries = std::vector<const DiffEntry*>;

/// The candidates of two sides that are still to be paired.
struct Rivals {
  Entries before;
  Entries after;
};

/// What a source, its object and a member made of it have in common: "puts" for "stdio/puts.c",
/// "puts.c.obj" and "libc.a(lib_a-puts.o)".
std::string_view object_stem(std::string_view path) {
  path.remove_prefix(path.find_last_of("/\\(") + 1);
  if (const size_t prefix = path.find("_a-"); prefix != std::string_view::npos) {
    path.remove_prefix(prefix + 3);
  }
  return path.substr(0, path.find('.'));
}

/// The same for paths of one stem whose last `parts` names are the same; nothing if it has fewer.
std::optional<std::string> ending_of(std::string_view path, size_t parts) {
  std::string ending(object_stem(path));
  for (; parts > 0; --parts) {
    if (path.empty()) return std::nullopt;
    ending.append("/").append(path_tail(path));
    path.remove_suffix(std::min(path_tail(path).size() + 1, path.size()));
  }
  return ending;
}

class Matcher {
 public:
  explicit Matcher(const DiffEntries& after) {
    for (const auto& [name, namesakes] : after) {
      for (const DiffEntry& entry : namesakes) new_stems_.insert(object_stem(entry.file));
    }
  }

  /// Namesakes are told apart by their files, which may have moved with the build's folder.
  void pair_namesakes(Rivals rivals) {
    const bool is_unique = rivals.before.size() == 1 && rivals.after.size() == 1;
    if (!is_unique) {
      pair_paths(rivals, &DiffEntry::file);
      pair_unique(rivals, [](const DiffEntry& entry) { return entry.is_local ? "" : "global"; });
    }
    // A static of another file is another thing, unless its file has only changed its name.
    if (rivals.before.size() == 1 && rivals.after.size() == 1 &&
        (is_unique || rivals.before[0]->file.empty() || rivals.after[0]->file.empty() ||
         !new_stems_.contains(object_stem(rivals.before[0]->file)))) {
      return take(rivals.before[0], rivals.after[0]);
    }
    left_.before.insert(left_.before.end(), rivals.before.begin(), rivals.before.end());
    left_.after.insert(left_.after.end(), rivals.after.begin(), rivals.after.end());
  }

  /// Of the names at one address, the two builds need not have chosen the same.
  void pair_aliases() {
    std::multimap<std::string_view, const DiffEntry**> added;
    for (const DiffEntry*& entry : left_.after) {
      added.emplace(entry->name, &entry);
      for (const std::string& alias : entry->aliases) added.emplace(alias, &entry);
    }
    for (const DiffEntry*& entry : left_.before) {
      std::vector<std::string_view> names(entry->aliases.begin(), entry->aliases.end());
      names.insert(names.begin(), entry->name);
      for (const std::string_view name : names) {
        for (auto [each, end] = added.equal_range(name); each != end && entry != nullptr; ++each) {
          const DiffEntry*& other = *each->second;
          if (other != nullptr && other->kind == entry->kind && other->name != entry->name) {
            take(entry, other);
          }
        }
      }
    }
    drop_taken(left_);
  }

  /// Clang puts the function's name before that of its static variable, and GCC does not.
  void pair_statics() {
    pair_unique(left_, [](const DiffEntry& entry) {
      if (entry.kind != SizeItem::Kind::Variable || !entry.is_local) return std::string();
      return entry.name.substr(entry.name.rfind('.') + 1)
          .append("/")
          .append(object_stem(entry.file));
    });
  }

  /// A function that was renamed has the same code. The shortest ones are too much alike.
  void pair_by_code() {
    constexpr uint64_t kShortest = 8;
    pair_unique(left_, [](const DiffEntry& entry) {
      std::string key;
      for (const SizeItem* item : entry.items) {
        if (item->fingerprint == 0 || entry.amount.size < kShortest) return std::string();
        key += std::to_string(item->fingerprint) + "/" + std::to_string(item->size) + " ";
      }
      return key;
    });
  }

  void pair_names_as_paths() { pair_paths(left_, &DiffEntry::name); }

  std::vector<DiffPair> finish() {
    for (const DiffEntry* entry : left_.before) pairs_.push_back({entry, nullptr});
    for (const DiffEntry* entry : left_.after) pairs_.push_back({nullptr, entry});
    return std::move(pairs_);
  }

 private:
  void take(const DiffEntry*& before, const DiffEntry*& after) {
    pairs_.push_back({before, after});
    before = after = nullptr;
  }

  static void drop_taken(Rivals& rivals) {
    std::erase(rivals.before, nullptr);
    std::erase(rivals.after, nullptr);
  }

  /// Pairs where one on each side has a key; an empty key is none. Namesakes that were left over
  /// stay apart.
  void pair_unique(Rivals& rivals, auto key_of) {
    std::map<std::string, std::array<std::vector<const DiffEntry**>, 2>> groups;
    for (const DiffEntry*& entry : rivals.before) groups[key_of(*entry)][0].push_back(&entry);
    for (const DiffEntry*& entry : rivals.after) groups[key_of(*entry)][1].push_back(&entry);
    for (const auto& [key, sides] : groups) {
      if (key.empty() || sides[0].size() != 1 || sides[1].size() != 1) continue;
      if (&rivals != &left_ || (*sides[0][0])->name != (*sides[1][0])->name)
        take(*sides[0][0], *sides[1][0]);
    }
    drop_taken(rivals);
  }

  /// Among paths of one stem, the same first, and then those that end most alike.
  void pair_paths(Rivals& rivals, std::string DiffEntry::* path) {
    pair_equals(rivals, [&](const DiffEntry& entry) { return std::optional(entry.*path); });
    size_t most = 0;
    for (const DiffEntry* entry : rivals.before) {
      most = std::max(most, common_tail(entry->*path, entry->*path));
    }
    for (size_t parts = most + 1; parts-- > 0;) {
      pair_equals(rivals, [&](const DiffEntry& entry) { return ending_of(entry.*path, parts); });
    }
  }

  /// Pairs those that have the same key, in their order. An entry may have none.
  template <typename KeyOf>
  void pair_equals(Rivals& rivals, KeyOf key_of) {
    std::multimap<std::string, const DiffEntry**> waiting;
    for (const DiffEntry*& entry : rivals.after) {
      if (auto key = key_of(*entry)) waiting.emplace(std::move(*key), &entry);
    }
    for (const DiffEntry*& entry : rivals.before) {
      const std::optional<std::string> key = key_of(*entry);
      if (!key) continue;
      const auto first = waiting.lower_bound(*key);
      if (first == waiting.end() || first->first != *key) continue;
      take(entry, *first->second);
      waiting.erase(first);
    }
    drop_taken(rivals);
  }

  std::set<std::string_view> new_stems_;
  Rivals left_;
  std::vector<DiffPair> pairs_;
};

}  // namespace

std::vector<DiffPair> pair_entries(const DiffEntries& before, const DiffEntries& after,
                                   bool names_are_paths) {
  std::map<std::pair<std::string_view, SizeItem::Kind>, Rivals> by_name;
  for (const auto& [name, namesakes] : before) {
    for (const DiffEntry& entry : namesakes) by_name[{name, entry.kind}].before.push_back(&entry);
  }
  for (const auto& [name, namesakes] : after) {
    for (const DiffEntry& entry : namesakes) by_name[{name, entry.kind}].after.push_back(&entry);
  }
  Matcher matcher(after);
  for (auto& [name, rivals] : by_name) matcher.pair_namesakes(std::move(rivals));
  if (names_are_paths) {
    matcher.pair_names_as_paths();
  } else {
    matcher.pair_aliases();
    matcher.pair_statics();
    matcher.pair_by_code();
  }
  return matcher.finish();
}

}  // namespace harness
