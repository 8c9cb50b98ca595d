#pragma once

#include <string_view>
#include <vector>

#include "harness/binary/map/link_map.hpp"

/// A map does not give the flags of sections, so they are inferred from names and addresses.
namespace harness {

enum class MapKind {
  Unloaded,  ///< takes no memory: debug information and the like
  Code,
  Constants,
  Data,
  Zeroed,  ///< takes memory and no room in the image
};

/// What the name of an input section says; nothing for a name of the user's own.
std::optional<MapKind> kind_by_name(std::string_view name);

struct InferredKind {
  MapKind kind = MapKind::Unloaded;
  bool is_guess = false;  ///< no well-known name says so
};

/// One for each of the map's sections.
std::vector<InferredKind> infer_kinds(const LinkMap& map);

}  // namespace harness
