#pragma once

#include <string>
#include <vector>

#include "harness/binary/map/link_map.hpp"
#include "harness/result/size_detail.hpp"

namespace harness {

/// The inventory of the ELF file `path`, with the objects, libraries and regions of its map.
/// `regions`, if any, replace the map's. Throws Error if the map is that of another build.
SizeDetail mapped_inventory(const std::string& path, const LinkMap& map,
                            const std::vector<SizeRegion>& regions);

/// What a map alone can tell. Its warnings say what it cannot.
SizeDetail map_inventory(const LinkMap& map, const std::vector<SizeRegion>& regions);

Owner owner_of(const MapObject& object);

}  // namespace harness
