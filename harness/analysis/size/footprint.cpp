#include "harness/analysis/size/footprint.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/analysis/code/reach.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/debug/debug_file.hpp"
#include "harness/binary/elf_input.hpp"
#include "harness/binary/elf_tables.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

using Items = std::set<const SizeItem*>;

bool answers_to(const SizeItem& item, const std::string& name) {
  const auto fits = [&](const std::string& symbol) { return names_symbol(name, symbol); };
  return item.kind == SizeItem::Kind::Function &&
         (fits(item.symbol) || std::any_of(item.aliases.begin(), item.aliases.end(), fits));
}

[[noreturn]] void reject(const SizeDetail& detail, const std::string& name) {
  const std::string cause = "there is no function " + quote(name) + " in " + quote(detail.path);
  std::set<std::string> known;
  for (const SizeItem& item : detail.items) {
    if (item.symbol.empty()) continue;
    for (const SizeItem::Inlined& inlined : item.inlined) {
      if (!names_symbol(name, inlined.symbol)) continue;
      throw Error(cause + ": it was inlined into " + quote(plain_name(item.symbol)),
                  "name that, or mark it __attribute__((noinline))");
    }
    if (item.kind == SizeItem::Kind::Function) {
      known.insert(plain_name(item.symbol));
    } else if (item.symbol == name) {
      throw Error(quote(name) + " is a variable", "see --by variable");
    }
  }
  const std::string guess = did_you_mean(near_names(name, {known.begin(), known.end()}));
  throw Error(cause, !guess.empty() ? guess
                     : detail.stripped
                         ? "the file is stripped; name the one that it was made from"
                         : "it may have been inlined or discarded; see --by function");
}

bool holds_constants(const SizeSection& section) {
  return section.flash &&
         (section.column == SizeColumn::Text || !section.ram || contains(section.name, ".rel.ro"));
}

/// Follows calls within each object, and from one member of an archive to another by name.
class Tracer {
 public:
  explicit Tracer(const SizeDetail& detail) : detail_(detail) {
    for (const SizeItem& item : detail.items) {
      const SizeSection& section = detail.sections[item.section];
      if (item.kind != SizeItem::Kind::Function && !holds_constants(section)) continue;
      indices_.emplace(Place(member_of(item), section.name, item.address), &item);
      if (detail.type != "archive" || item.local || item.symbol.empty()) continue;
      globals_.emplace(item.symbol, &item);
      for (const std::string& alias : item.aliases) globals_.emplace(alias, &item);
    }
  }

  Footprint trace(const Items& roots) && {
    found_.roots = roots;
    for (const SizeItem* root : roots) pending_[member_of(*root)].insert(root);
    for (size_t before = SIZE_MAX; !pending_.empty() && before != found_.items.size();) {
      before = found_.items.size();
      for_each_object(detail_.path, [&](const std::string& member, const ElfFile& elf) {
        if (pending_.contains(member)) follow(member, elf);
      });
    }
    return std::move(found_);
  }

 private:
  using Place = std::tuple<std::string_view, std::string_view, uint64_t>;

  [[nodiscard]] std::string_view member_of(const SizeItem& item) const {
    return detail_.type == "archive" ? std::string_view(detail_.origins[item.origin].object) : "";
  }

  void follow(const std::string& member, const ElfFile& elf) {
    if (!code::Code::can_read(elf)) {
      throw Error("the calls in code for " + detail_.machine + " cannot be followed",
                  "see --by function for each function's own size");
    }
    const std::optional<ElfFile> debug_file =
        member.empty() && elf.stripped() ? open_debug_file(detail_.path) : std::nullopt;
    const code::Code code(elf, debug_file ? &*debug_file : nullptr);
    const std::vector<Section> sections = sections_of(elf);
    std::vector<const SizeItem*> items;
    std::vector<size_t> roots;
    Items& wanted = pending_.at(member);
    for (const code::Function& function : code.functions()) {
      const std::string_view section =
          function.section < sections.size() ? sections[function.section].name : "[code]";
      items.push_back(value_or(indices_, Place(member, section, function.start), nullptr));
      if (wanted.erase(items.back()) != 0) roots.push_back(items.size() - 1);
    }
    if (wanted.empty()) pending_.erase(member);
    const code::Reach reach = code::reach(code, roots);
    for (const size_t index : reach.functions) {
      add(found_.items, items[index]);
      add_constants(items[index], code.data_used_by(index), {member, code, sections});
    }
    for (const code::Hole& hole : reach.holes) {
      if (hole.call.to == code::Call::To::Pointer)
        add(found_.pointer_callers, items[hole.function]);
      if (hole.call.to == code::Call::To::Import) follow_import(hole.call.name);
      if (hole.call.to == code::Call::To::Ifunc && hole.call.callee) {
        add(found_.resolvers, items[*hole.call.callee]);
      }
    }
  }

  struct Member {
    std::string_view name;
    const code::Code& code;
    const std::vector<Section>& sections;
  };

  [[nodiscard]] const SizeItem* item_at(const Member& member, uint64_t address,
                                        uint32_t index) const {
    const Section* const section = find_first(member.sections, [&](const Section& each) {
      return is_linked(detail_)
                 ? each.allocated() && each.has_contents() && address - each.address < each.size
                 : each.index == index;
    });
    if (section == nullptr) return nullptr;
    auto place = indices_.upper_bound({member.name, section->name, address});
    if (place == indices_.begin()) return nullptr;
    const auto& [name, section_name, start] = (--place)->first;
    return name == member.name && section_name == section->name &&
                   address - start < place->second->size
               ? place->second
               : nullptr;
  }

  /// The constant that a use names, if any.
  const SizeItem* constant_of(const code::DataUse& use, const Member& member) {
    if (!use.import.empty()) return value_or(globals_, use.import, nullptr);
    const SizeItem* const item = item_at(member, use.address, use.section);
    if (item == nullptr || item->kind != SizeItem::Kind::Variable) return item;
    found_.is_guess |= use.base.value_or(use.address) - item->address >= item->size ||
                       (use.is_anchor && item->size < member.sections[use.section].size);
    return item;
  }

  /// With those that they point to in turn.
  void add_constants(const SizeItem* user, std::vector<code::DataUse> uses, const Member& member) {
    for (size_t next = 0; next < uses.size(); ++next) {
      const SizeItem* const item = constant_of(uses[next], member);
      if (item == nullptr) continue;
      // A symbol with no size is taken to cover the literals after it, but they are not its own.
      const bool is_variable = item->kind == SizeItem::Kind::Variable;
      const bool is_literal = is_variable ? item->guessed && uses[next].address != item->address
                                          : item->kind == SizeItem::Kind::Unattributed;
      if (is_literal) add(found_.literal_users, user);
      if (is_literal || !is_variable || !found_.items.insert(item).second) continue;
      const std::vector<code::DataUse> more =
          member.code.data_used_by(AddressRange{item->address, item->address + item->size});
      uses.insert(uses.end(), more.begin(), more.end());
    }
  }

  static void add(Items& items, const SizeItem* item) {
    if (item != nullptr) items.insert(item);
  }

  void follow_import(std::string_view name) {
    const SizeItem* const global = value_or(globals_, name, nullptr);
    if (global == nullptr) {
      found_.imports.emplace(name);
    } else if (global->kind == SizeItem::Kind::Function && !found_.items.contains(global)) {
      pending_[member_of(*global)].insert(global);
    }
  }

  const SizeDetail& detail_;
  std::map<Place, const SizeItem*> indices_;
  std::map<std::string_view, const SizeItem*> globals_;
  std::map<std::string_view, Items> pending_;  // by member
  Footprint found_;
};

}  // namespace

Footprint footprint_of(const SizeDetail& detail, const std::vector<std::string>& names) {
  Items roots;
  for (const std::string& name : names) {
    bool is_there = false;
    for (const SizeItem& item : detail.items) {
      if (!answers_to(item, name)) continue;
      roots.insert(&item);
      is_there = true;
    }
    if (!is_there) reject(detail, name);
  }
  return Tracer(detail).trace(roots);
}

}  // namespace harness
