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

/// What may be wrong about a section that no well-known name explains.
enum class Doubt {
  None,
  Column,  ///< whether GNU size calls it text, data or bss
  Flash,   ///< that, and whether it is stored
  Ram,     ///< that, and whether it is loaded at all
  FlashAndRam,
};

struct InferredKind {
  MapKind kind = MapKind::Unloaded;
  Doubt doubt = Doubt::None;
};

/// One for each of the map's sections.
std::vector<InferredKind> infer_kinds(const LinkMap& map);

}  // namespace harness
