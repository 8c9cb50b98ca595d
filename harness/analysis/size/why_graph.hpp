#pragma once

#include <cstdint>
#include <vector>

#include "harness/binary/map/link_map.hpp"
#include "harness/result/size_detail.hpp"

namespace harness {

struct LinkCost {
  uint64_t bytes = 0;  ///< text + data + bss
  uint64_t flash = 0;
  uint64_t ram = 0;
  uint64_t objects = 0;  ///< that have any

  LinkCost& operator+=(const LinkCost& other);
};

/// The objects of a link as a tree: each member of an archive hangs from one object that needs it.
/// That is the one which made the linker take it, unless nothing of that one was kept and another
/// needs it too.
class WhyGraph {
 public:
  WhyGraph(const LinkMap& map, const SizeDetail& detail);

  /// Whether the linker took it without being asked for a symbol.
  [[nodiscard]] bool is_root(ObjectId object) const { return is_root_[object]; }

  /// Null for a root, and where the map does not say.
  [[nodiscard]] const MapReference* reason(ObjectId object) const { return reasons_[object]; }

  [[nodiscard]] const LinkCost& own(ObjectId object) const { return own_[object]; }
  [[nodiscard]] const LinkCost& below(ObjectId object) const { return below_[object]; }

  /// What no root would reach if nothing referred to `object`.
  [[nodiscard]] LinkCost freed_without(ObjectId object) const;

  /// Those of --cref to symbols that are in the program.
  [[nodiscard]] const std::vector<const MapReference*>& references() const { return references_; }

 private:
  void weigh(const SizeDetail& detail);
  void grow_tree();
  [[nodiscard]] std::vector<ObjectId> roots() const;

  const LinkMap& map_;
  std::vector<const MapReference*> references_;
  std::vector<std::vector<const MapReference*>> included_;  ///< by each object
  std::vector<std::vector<const MapReference*>> referred_;
  std::vector<bool> is_root_;
  std::vector<const MapReference*> reasons_;
  std::vector<LinkCost> own_;
  std::vector<LinkCost> below_;
};

bool is_shared_library(const MapObject& object);

}  // namespace harness
