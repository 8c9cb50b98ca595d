// Tells the user's code from the run-time library where neither DWARF nor a map does. Names give
// most of it. The linker keeps the order of its inputs, the user's first, which gives the rest.

#include <elf.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "harness/analysis/size/libraries.hpp"
#include "harness/analysis/size/origins.hpp"
#include "harness/analysis/size/runtime_names.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

struct Vote {
  SizeItem* item = nullptr;
  Owner owner = Owner::Unknown;
  bool is_sure = false;
  std::string_view library;

  [[nodiscard]] bool is_start_up() const { return library == kStartUpLibrary; }

  /// harness/firmware.h defines this variable in assembly, so that -g does not describe it.
  [[nodiscard]] bool is_main_task() const { return item->symbol == "harness_main_task"; }

  /// The last function of crtbegin.o, after which the user's objects are linked.
  [[nodiscard]] bool precedes_user() const { return item->symbol == "frame_dummy"; }
};

/// Every object that needs an inline function of C++ has a weak copy, and the first one is kept.
std::unordered_set<std::string_view> inline_names(const ObjectContents& contents) {
  std::unordered_set<std::string_view> names;
  for (const Symbol& symbol : contents.symbols) {
    if (symbol.binding == STB_WEAK && symbol.type == STT_FUNC && symbol.name.starts_with("_Z")) {
      names.insert(symbol.name);
    }
  }
  return names;
}

Vote vote_of(SizeItem& item, const SizeOrigin& origin, bool is_dynamic, bool is_inline) {
  if (origin.owner != Owner::Unknown) {
    // An SDK and harness's runtime are linked among the user's objects.
    if (origin.owner == Owner::Vendor || origin.library == kHarnessLibrary)
      return {&item, Owner::User, true};
    return {&item, origin.owner, true, origin.library == kStartUpLibrary ? kStartUpLibrary : ""};
  }
  if (parent_symbol(item.symbol) == "main") return {&item, Owner::User, true};
  if (const std::string_view library = runtime_library_of_file(source_or_object(origin));
      !library.empty()) {
    return {&item, Owner::Runtime, true, library};
  }
  // The symbol tables of IAR and Arm give the paths of their libraries' sources.
  if (contains(origin.file, "/")) {
    const Library library = library_of_source(origin.file);
    if (library.owner == Owner::Runtime) return {&item, library.owner, true, library.name};
  }
  if (item.symbol.ends_with("@plt") || item.symbol.starts_with('.')) {
    return {&item, Owner::Runtime, true, kStartUpLibrary};
  }
  NameClass kind = class_of_name(item.symbol);
  for (const std::string& alias : item.aliases) {
    if (kind == NameClass::Ordinary) kind = class_of_name(alias);
  }
  if (kind == NameClass::StartUp) return {&item, Owner::Runtime, true, kStartUpLibrary};
  if (is_dynamic) {
    // The compiler's helpers are linked in, and the library's variables that the program names.
    const bool is_copy = item.kind == SizeItem::Kind::Variable && !item.local &&
                         (kind == NameClass::Standard || kind == NameClass::Reserved);
    const bool is_helper = kind == NameClass::Reserved && item.symbol.starts_with("__");
    return {&item, is_copy || is_helper ? Owner::Runtime : Owner::User};
  }
  if (kind == NameClass::Ordinary) return {&item, item.local ? Owner::Unknown : Owner::User};
  // The C++ library's headers also put statics into each source, such as std::__ioinit.
  const bool may_be_of_header =
      is_inline || (item.local && item.symbol.starts_with("_Z") && !origin.file.empty());
  const bool is_open = kind == NameClass::Either || may_be_of_header;
  return {&item, is_open ? Owner::Unknown : Owner::Runtime};
}

/// One or two ordinary names in the midst of the library are names of it that no list has, and one
/// or two of its names in the midst of the user's are the user's. So are a few more, far from any
/// other.
void absorb_islands(std::span<Vote> votes) {
  constexpr size_t kLargestIsland = 2;
  constexpr size_t kMinShore = 3;
  constexpr size_t kLargestFarIsland = 8;
  constexpr size_t kFar = 100;
  std::vector<std::vector<Vote*>> runs;
  bool is_first_input = false;
  const Vote* first_of_user = nullptr;
  for (Vote& vote : votes) {
    is_first_input = is_first_input || vote.precedes_user();
    if (vote.owner == Owner::Unknown || vote.is_start_up()) continue;
    if (std::exchange(is_first_input, false) && vote.owner == Owner::User) first_of_user = &vote;
    if (runs.empty() || runs.back().back()->owner != vote.owner) runs.emplace_back();
    runs.back().push_back(&vote);
  }
  size_t behind = runs.empty() ? 0 : runs.front().size();
  for (size_t index = 1; index + 1 < runs.size(); ++index) {
    const std::vector<Vote*>& run = runs[index];
    const std::vector<Vote*>& next = runs[index + 1];
    const bool is_far = std::min(behind, next.size()) >= kFar;
    const auto stays = [&](const Vote* vote) { return vote->is_sure || vote == first_of_user; };
    if (run.size() > (is_far ? kLargestFarIsland : kLargestIsland) || behind < kMinShore ||
        behind + next.size() < 2 * kMinShore || std::ranges::any_of(run, stays)) {
      behind = run.size();
      continue;
    }
    for (Vote* vote : run) vote->owner = next.front()->owner;
    behind += run.size() + next.size();
    ++index;
  }
}

/// All of a file has one owner: that of `main` if it is there, else that of the majority.
/// A tie in a source goes to the user, who may begin a name with an underscore too.
void agree_within_files(std::vector<Vote>& votes, const OriginTable& origins) {
  constexpr int64_t kSure = 1000;
  std::map<std::string_view, int64_t> for_user;
  for (const Vote& vote : votes) {
    if (vote.owner == Owner::Unknown) continue;
    for_user[source_or_object(origins.of(*vote.item))] +=
        (vote.owner == Owner::User ? 1 : -1) * (vote.is_sure ? kSure : 1);
  }
  for (Vote& vote : votes) {
    const SizeOrigin& origin = origins.of(*vote.item);
    const auto found = for_user.find(source_or_object(origin));
    if (vote.is_sure || found == for_user.end() || found->first.empty()) continue;
    if (found->second == 0 && origin.file.empty()) continue;
    vote.owner = found->second >= 0 ? Owner::User : Owner::Runtime;
  }
}

/// What is still open goes with its neighbours. Where they differ, a file that is known only as an
/// object is the library's, since the user's compiler names its sources.
void follow_neighbours(std::span<Vote> votes, const OriginTable& origins) {
  const auto is_telling = [](const Vote& vote) {
    return vote.owner != Owner::Unknown && !vote.is_start_up();
  };
  Owner before = Owner::User;
  for (auto open = votes.begin(); open != votes.end();) {
    const auto next = std::find_if(open, votes.end(), is_telling);
    const Owner after = next != votes.end() ? next->owner : before;
    for (; open != next; ++open) {
      if (open->precedes_user()) before = Owner::User;
      if (open->owner != Owner::Unknown) continue;
      const bool is_object = !origins.of(*open->item).object.empty();
      open->owner = before == after ? before : is_object ? Owner::Runtime : Owner::User;
    }
    before = after;
    if (open != votes.end()) ++open;
  }
}

template <typename Visit>
void for_each_section(std::vector<Vote>& votes, Visit visit) {
  for (auto first = votes.begin(); first != votes.end();) {
    const auto last = std::find_if(first, votes.end(), [&](const Vote& vote) {
      return vote.item->section != first->item->section;
    });
    visit(std::span(first, last));
    first = last;
  }
}

}  // namespace

void guess_owners(const ObjectContents& contents, bool is_dynamic, std::span<SizeItem> items,
                  OriginTable& origins) {
  const auto inlines = is_dynamic ? std::unordered_set<std::string_view>() : inline_names(contents);
  std::vector<Vote> votes;
  for (SizeItem& item : items) {
    if (item.symbol.empty()) continue;
    votes.push_back(vote_of(item, origins.of(item), is_dynamic, inlines.contains(item.symbol)));
    if (contents.sections[item.section].name.starts_with("__libc_"))
      votes.back().owner = Owner::Runtime;
  }
  if (!is_dynamic) for_each_section(votes, absorb_islands);
  agree_within_files(votes, origins);
  for_each_section(votes, [&](std::span<Vote> some) { follow_neighbours(some, origins); });
  for (const Vote& vote : votes) {
    if (origins.of(*vote.item).owner != Owner::Unknown) continue;
    SizeOrigin origin = origins.of(*vote.item);
    origin.owner = vote.is_main_task() ? Owner::User : vote.owner;
    origin.library = vote.library;
    origin.guessed = !vote.is_start_up() && !vote.is_main_task();
    vote.item->origin = origins.index_of(origin);
  }
}

}  // namespace harness
