#include "harness/analysis/size/why_graph.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>

#include "harness/analysis/size/map_inventory.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

/// --cref also lists undefined symbols, with a file that merely refers to them in the first place.
std::vector<const MapReference*> live_references(const LinkMap& map) {
  if (map.references.empty()) return {};
  std::set<std::pair<ObjectId, std::string_view>> placed;
  for (const MapSection& section : map.sections) {
    for (const MapInput& input : section.inputs) {
      for (const MapSymbol& symbol : input.symbols) placed.emplace(input.object, symbol.name);
    }
  }
  std::vector<const MapReference*> live;
  for (const MapReference& reference : map.references) {
    if (placed.contains({reference.to, reference.symbol}) ||
        is_shared_library(map.objects[reference.to])) {
      live.push_back(&reference);
    }
  }
  return live;
}

}  // namespace

bool is_shared_library(const MapObject& object) {
  return object.archive.empty() && (object.path.ends_with(".so") || contains(object.path, ".so."));
}

LinkCost& LinkCost::operator+=(const LinkCost& other) {
  bytes += other.bytes;
  flash += other.flash;
  ram += other.ram;
  objects += other.objects;
  return *this;
}

WhyGraph::WhyGraph(const LinkMap& map, const SizeDetail& detail)
    : map_(map),
      references_(live_references(map)),
      included_(map.objects.size()),
      referred_(map.objects.size()),
      reasons_(map.objects.size()),
      own_(map.objects.size()),
      below_(map.objects.size()) {
  for (const MapObject& object : map.objects) {
    is_root_.push_back(object.archive.empty() && !is_shared_library(object));
  }
  for (const MapReference& inclusion : map.inclusions) {
    included_[inclusion.from].push_back(&inclusion);
    is_root_[inclusion.to] = inclusion.to == kLinkerObject;  // a thin archive's has a plain path
  }
  for (const MapReference* reference : references_) referred_[reference->from].push_back(reference);
  weigh(detail);
  grow_tree();
}

void WhyGraph::weigh(const SizeDetail& detail) {
  std::map<std::pair<std::string_view, uint64_t>, const SizeSection*> loaded;
  for (const SizeSection& section : detail.sections)
    loaded[{section.name, section.address}] = &section;
  for (const MapSection& section : map_.sections) {
    const auto found = loaded.find({section.name, section.address});
    if (found == loaded.end()) continue;
    for (const MapInput& input : section.inputs) {
      own_[input.object] +=
          {input.size, found->second->flash ? input.size : 0, found->second->ram ? input.size : 0};
      own_[input.object].objects = 1;
    }
  }
}

/// The user's objects first.
std::vector<ObjectId> WhyGraph::roots() const {
  std::vector<ObjectId> roots;
  for (ObjectId object = 0; object < is_root_.size(); ++object) {
    if (is_root_[object]) roots.push_back(object);
  }
  std::stable_partition(roots.begin(), roots.end(), [&](ObjectId object) {
    return object != kLinkerObject && owner_of(map_.objects[object]) == Owner::User;
  });
  return roots;
}

void WhyGraph::grow_tree() {
  // In the order of preference: inclusions and references of what was kept, then of what was not.
  std::array<std::deque<const MapReference*>, 4> offers;
  const auto offer = [&](ObjectId object) {
    const size_t rank = is_root_[object] || own_[object].bytes != 0 ? 0 : 2;
    for (const MapReference* each : included_[object]) offers.at(rank).push_back(each);
    for (const MapReference* each : referred_[object]) offers.at(rank + 1).push_back(each);
  };
  for (const ObjectId root : roots()) offer(root);
  std::vector<const MapReference*> taken;
  for (size_t rank = 0; rank < offers.size();) {
    if (offers.at(rank).empty()) {
      ++rank;
      continue;
    }
    const MapReference* const reference = offers.at(rank).front();
    offers.at(rank).pop_front();
    if (is_root_[reference->to] || reasons_[reference->to] != nullptr) continue;
    reasons_[reference->to] = reference;
    taken.push_back(reference);
    offer(reference->to);
    rank = 0;
  }
  std::reverse(taken.begin(), taken.end());
  for (const MapReference* each : taken) {
    below_[each->from] += own_[each->to];
    below_[each->from] += below_[each->to];
  }
}

LinkCost WhyGraph::freed_without(ObjectId object) const {
  std::vector<bool> is_reached = is_root_;
  is_reached[object] = true;
  std::vector<ObjectId> pending = roots();
  std::erase(pending, object);
  const auto reach = [&](const MapReference* reference) {
    if (!is_reached[reference->to]) pending.push_back(reference->to);
    is_reached[reference->to] = true;
  };
  while (!pending.empty()) {
    const ObjectId from = pending.back();
    pending.pop_back();
    if (!is_root_[from] && own_[from].bytes == 0) continue;
    std::for_each(included_[from].begin(), included_[from].end(), reach);
    std::for_each(referred_[from].begin(), referred_[from].end(), reach);
  }
  // Only what hangs from it in the tree can have been cut off by it.
  LinkCost freed;
  for (pending = {object}; !pending.empty();) {
    const ObjectId from = pending.back();
    pending.pop_back();
    if (from == object || !is_reached[from]) freed += own_[from];
    for (const auto* offered : {&included_[from], &referred_[from]}) {
      for (const MapReference* each : *offered) {
        if (reasons_[each->to] == each) pending.push_back(each->to);
      }
    }
  }
  return freed;
}

}  // namespace harness
