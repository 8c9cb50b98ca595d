#pragma once

#include <set>
#include <string_view>
#include <utility>

#include "harness/binary/map/link_map.hpp"
#include "harness/result/size_detail.hpp"

namespace harness {

/// The symbol that -ffunction-sections or -fdata-sections named an input section after, or nothing.
std::string_view symbol_in_name(std::string_view input);

/// Divides the sections of a map into items, each of whose origins is the number of its object.
class MapItems {
 public:
  MapItems(const LinkMap& map, SizeDetail& detail);

  /// `section` is the last of the inventory's.
  void add(const MapSection& section);

 private:
  void add_input(const MapInput& input);
  void add_symbols(const MapInput& input, SizeItem::Kind kind);

  /// The bytes from the last item to `end`, if there are any.
  void add_until(uint64_t end, SizeItem item);

  const LinkMap& map_;
  SizeDetail& detail_;
  std::set<std::pair<ObjectId, std::string_view>> functions_;  ///< those with a section each
  std::optional<uint64_t> thread_block_;
  uint64_t next_ = 0;
};

}  // namespace harness
