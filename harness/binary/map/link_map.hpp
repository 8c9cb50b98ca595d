#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// The map file of GNU ld or lld. Every view points into LinkMap::text.
namespace harness {

/// An index into LinkMap::objects.
using ObjectId = uint32_t;

/// The linker itself: what it generates, and what its script or command line asks for.
inline constexpr ObjectId kLinkerObject = 0;

struct MapObject {
  std::string_view path;     ///< as the map spells it: "lib/libc.a(puts.o)"
  std::string_view archive;  ///< "lib/libc.a"; empty for an object file
  std::string_view member;   ///< "puts.o", or the object file's path; its name if harness built it
  bool is_lto = false;       ///< made at link time, of any number of sources
  bool is_temporary = false;
};

struct MapSymbol {
  std::string_view name;  ///< demangled, unless the linker was told not to
  uint64_t address = 0;
  std::optional<uint64_t> size;  ///< only lld gives one
};

/// A piece of an object that the linker placed.
struct MapInput {
  std::string_view name;
  uint64_t address = 0;
  uint64_t size = 0;
  ObjectId object = kLinkerObject;
  std::vector<MapSymbol> symbols;  ///< by address; GNU ld lists only global ones
};

struct MapSection {
  std::string_view name;
  uint64_t address = 0;
  uint64_t load_address = 0;
  uint64_t size = 0;
  std::vector<MapInput> inputs;  ///< by address, inside the section, apart and not empty
};

struct MapRegion {
  std::string_view name;
  uint64_t origin = 0;
  uint64_t length = 0;
  std::string_view attributes;  ///< "rw !x"; empty if the script gives none

  [[nodiscard]] bool allows(char access) const {
    return attributes.find(access) < attributes.find('!');
  }
};

/// `from` refers to `symbol`, which `to` defines.
struct MapReference {
  ObjectId from = kLinkerObject;
  ObjectId to = kLinkerObject;
  std::string_view symbol;
};

struct LinkMap {
  enum class Linker { Gnu, Lld };

  std::string path;
  std::vector<std::shared_ptr<const std::string>> text;
  Linker linker = Linker::Gnu;
  std::string_view format;  ///< "elf32-littlearm"; lld does not say
  std::vector<MapObject> objects;
  std::vector<MapRegion> regions;
  std::vector<MapSection> sections;  ///< in the map's order, those that are not loaded included
  std::vector<MapInput> discarded;
  std::vector<MapSymbol> script_symbols;
  std::vector<MapReference> inclusions;  ///< the one reference that took each member of an archive
  std::vector<MapReference> references;  ///< all of them, if it was linked with --cref
};

/// Whether plain text is some linker's map, even one that parse_link_map refuses.
bool is_link_map(std::string_view text);

/// Throws Error for a map of another linker, one that is cut short, and any other text.
LinkMap parse_link_map(std::string text, const std::string& path);
LinkMap read_link_map(const std::string& path);

/// Takes the inclusions from the file that lld's --why-extract wrote. Throws Error.
void read_why_extract(LinkMap& map, const std::string& path);

/// "libc.a(puts.o)", or the path of an object file.
std::string short_name(const MapObject& object);

}  // namespace harness
