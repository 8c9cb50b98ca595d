#include "harness/analysis/size/why.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/analysis/size/map_items.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

struct Subject {
  ObjectId object = kLinkerObject;
  std::string symbol;  ///< empty for the whole object
  std::optional<uint64_t> size;
  bool is_discarded = false;
};

bool is_tail_of(std::string_view name, std::string_view path) {
  return !name.empty() && path.ends_with(name) &&
         (path.size() == name.size() ||
          contains("/\\", path.substr(path.size() - name.size() - 1, 1)));
}

std::string_view unversioned(std::string_view symbol) { return symbol.substr(0, symbol.find('@')); }

/// A map's symbols may be demangled already, and the user's name need not be.
bool is_called(const std::string& name, const std::string& demangled, std::string_view symbol) {
  symbol = unversioned(symbol);
  return symbol == demangled || names_symbol(name, symbol) ||
         (contains(symbol, "(") && contains(symbol, name) && plain_name(symbol) == name);
}

class Inquiry {
 public:
  Inquiry(const std::string& name, const LinkMap& map, const SizeDetail& detail)
      : name_(name), demangled_(demangle(name)), map_(map), detail_(detail), graph_(map, detail) {}

  std::vector<WhyAnswer> answers() {
    for (const auto find : {&Inquiry::find_items, &Inquiry::find_objects, &Inquiry::find_members,
                            &Inquiry::find_other_symbols, &Inquiry::find_discarded}) {
      if (subjects_.empty()) (this->*find)();
    }
    if (subjects_.empty()) refuse_name();
    return transformed(subjects_, [&](const Subject& subject) { return answer(subject); });
  }

 private:
  [[nodiscard]] bool names(std::string_view symbol) const {
    return !symbol.empty() && is_called(name_, demangled_, symbol);
  }

  /// A function's clones, and the instances of a template in one object, are one subject.
  void add(Subject subject) {
    const auto [found, is_new] = indices_.try_emplace(subject.object, subjects_.size());
    if (is_new) return subjects_.push_back(std::move(subject));
    Subject& same = subjects_[found->second];
    if (same.symbol != subject.symbol) same.symbol = name_;
    if (same.size && subject.size) *same.size += *subject.size;
  }

  [[nodiscard]] ObjectId object_of(const SizeItem& item) const {
    for (const MapSection& section : map_.sections) {
      if (section.name != detail_.sections.at(item.section).name) continue;
      const auto after =
          std::ranges::upper_bound(section.inputs, item.address, {}, &MapInput::address);
      if (after != section.inputs.begin() && item.address - after[-1].address < after[-1].size) {
        return after[-1].object;
      }
    }
    return kLinkerObject;
  }

  void find_items() {
    for (const SizeItem& item : detail_.items) {
      const auto* const alias = find_first(item.aliases, [&](auto& each) { return names(each); });
      const bool is_own = names(item.symbol);
      if (!is_own && alias == nullptr) continue;
      const ObjectId object = object_of(item);
      if (object != kLinkerObject)
        add({object, demangle(is_own ? item.symbol : *alias), item.size});
    }
  }

  void find_objects() {
    for (ObjectId id = kLinkerObject + 1; id < map_.objects.size(); ++id) {
      const MapObject& object = map_.objects[id];
      if (is_tail_of(name_, object.path) || is_tail_of(name_, object.member)) add({id});
    }
  }

  void find_members() {
    for (ObjectId id = kLinkerObject + 1; id < map_.objects.size(); ++id) {
      const std::string_view archive = map_.objects[id].archive;
      const MapReference* const reason = graph_.reason(id);
      if (is_tail_of(name_, archive) &&
          (reason == nullptr ? graph_.own(id).bytes != 0
                             : map_.objects[reason->from].archive != archive)) {
        add({id});
      }
    }
    const auto total = [&](const Subject& subject) {
      return graph_.own(subject.object).bytes + graph_.below(subject.object).bytes;
    };
    std::ranges::stable_sort(subjects_, std::greater(), total);
    // Members that were discarded whole explain nothing, unless all were.
    while (!subjects_.empty() && total(subjects_.front()) != 0 && total(subjects_.back()) == 0) {
      subjects_.pop_back();
    }
  }

  /// Labels, the symbols of a stripped file, and those of shared libraries.
  void find_other_symbols() {
    for (const MapSection& section : map_.sections) {
      for (const MapInput& input : section.inputs) {
        if (input.object == kLinkerObject) continue;
        for (const MapSymbol& symbol : input.symbols) {
          if (names(symbol.name)) add({input.object, std::string(symbol.name), symbol.size});
        }
        if (input.symbols.empty() && names(symbol_in_name(input.name))) {
          add({input.object, demangle(symbol_in_name(input.name)), input.size});
        }
      }
    }
    for (const auto* list : {&map_.inclusions, &map_.references}) {
      for (const MapReference& each : *list) {
        if (is_shared_library(map_.objects[each.to]) && names(each.symbol)) {
          add({each.to, std::string(unversioned(each.symbol))});
        }
      }
    }
  }

  void find_discarded() {
    for (const MapInput& input : map_.discarded) {
      const std::string_view symbol = symbol_in_name(input.name);
      if (names(symbol)) add({input.object, demangle(symbol), std::nullopt, true});
    }
    for (const MapReference& each : map_.inclusions) {
      if (names(each.symbol)) add({each.to, std::string(each.symbol), std::nullopt, true});
    }
  }

  [[noreturn]] void refuse_name() const {
    std::vector<std::string> known;
    for (const SizeItem& item : detail_.items) {
      if (!item.symbol.empty()) known.push_back(plain_name(item.symbol));
    }
    for (const MapObject& object : map_.objects) known.emplace_back(object.member);
    sort_unique(known);
    const std::string guess = did_you_mean(near_names(name_, known));
    throw Error("no symbol, object or library " + quote(name_) + " is in " + quote(map_.path),
                guess.empty() ? "it was not linked in, or it was inlined" : guess);
  }

  [[noreturn]] void refuse_map(ObjectId object) const {
    const std::string cause =
        quote(map_.path) + " does not say what needs " + quote(short_name(map_.objects[object]));
    if (map_.linker == LinkMap::Linker::Gnu || !map_.references.empty()) {
      throw Error(cause,
                  map_.references.empty()
                      ? "link with -Wl,--cref too"
                      : "no object refers to it: look for --whole-archive, -u or the entry point");
    }
    throw Error(cause,
                "link with -Wl,--cref too, or with -Wl,--why-extract=FILE and give "
                "--why-extract FILE");
  }

  [[nodiscard]] WhyLink link_of(ObjectId object) const {
    const MapReference* const reason = graph_.reason(object);
    if (object == kLinkerObject) return {.object = "[command line or linker script]"};
    return {short_name(map_.objects[object]),
            reason != nullptr ? demangle(unversioned(reason->symbol)) : "", graph_.own(object),
            graph_.below(object)};
  }

  [[nodiscard]] std::vector<WhyLink> chain_to(ObjectId object) const {
    std::vector<WhyLink> chain;
    for (;; object = graph_.reason(object)->from) {
      chain.push_back(link_of(object));
      if (graph_.is_root(object)) break;
      if (graph_.reason(object) == nullptr) refuse_map(object);
      if (!map_.references.empty()) chain.back().freed = graph_.freed_without(object);
    }
    std::ranges::reverse(chain);
    return chain;
  }

  [[nodiscard]] std::vector<std::string> referrers_of(const Subject& subject) const {
    std::set<ObjectId> objects;
    for (const MapReference* each : graph_.references()) {
      if (each->to == subject.object && (subject.symbol.empty() || names(each->symbol)) &&
          (graph_.is_root(each->from) || graph_.own(each->from).bytes != 0)) {
        objects.insert(each->from);
      }
    }
    return transformed(objects, [&](ObjectId object) { return short_name(map_.objects[object]); });
  }

  [[nodiscard]] WhyAnswer answer(const Subject& subject) const {
    const MapObject& object = map_.objects[subject.object];
    WhyAnswer answer{.subject = subject.symbol.empty() ? short_name(object) : subject.symbol,
                     .size = subject.size,
                     .chain = chain_to(subject.object),
                     .referrers = referrers_of(subject)};
    if (is_shared_library(object)) {
      answer.absence = "it is loaded at run time";
    } else if (subject.is_discarded) {
      answer.absence = "the linker discarded it";
    } else if (graph_.own(subject.object).bytes == 0) {
      answer.absence = "the linker kept none of it under that name";
    }
    for (ObjectId id = 0; id < map_.objects.size(); ++id) {
      const MapReference* const reason = graph_.reason(id);
      if (reason != nullptr && reason->from == subject.object &&
          graph_.own(id).bytes + graph_.below(id).bytes != 0) {
        answer.pulls.push_back(link_of(id));
      }
    }
    std::ranges::stable_sort(answer.pulls, std::greater(), [](const WhyLink& link) {
      return link.own.bytes + link.pulled.bytes;
    });
    return answer;
  }

  const std::string& name_;
  std::string demangled_;
  const LinkMap& map_;
  const SizeDetail& detail_;
  WhyGraph graph_;
  std::vector<Subject> subjects_;
  std::map<ObjectId, size_t> indices_;
};

}  // namespace

std::vector<WhyAnswer> explain(const std::string& name, const LinkMap& map,
                               const SizeDetail& detail) {
  return Inquiry(name, map, detail).answers();
}

}  // namespace harness
