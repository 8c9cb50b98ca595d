#pragma once

#include <string_view>
#include <unordered_map>

#include "harness/binary/map/link_map.hpp"

/// What the readers of the two kinds of map share.
namespace harness {

/// Removes the first line from `text` and returns it, without trailing spaces.
std::string_view take_line(std::string_view& text);

/// Removes the first word from `text`, with the spaces before it.
std::string_view take_word(std::string_view& text);

class MapBuilder {
 public:
  explicit MapBuilder(LinkMap& map);

  [[nodiscard]] LinkMap& map() const { return map_; }
  ObjectId object(std::string_view path);

  /// To the last section. One that is out of order and at its very start was never placed.
  void add_input(MapInput input);

  /// A line of the table that --cref prints.
  void add_cross_reference(std::string_view line);

  /// Makes the inputs of every section what MapSection promises.
  void finish();

 private:
  [[nodiscard]] size_t file_column(std::string_view line) const;

  LinkMap& map_;
  std::unordered_map<std::string_view, ObjectId> ids_;
  MapReference defined_;
};

/// The name of an input that only keeps others apart, and that `finish` removes.
inline constexpr std::string_view kFill = "*fill*";

/// Each returns whether the text went on to the end of a map.
bool read_gnu_map(std::string_view text, MapBuilder& builder);
bool read_lld_map(std::string_view text, MapBuilder& builder);

bool is_gnu_map_line(std::string_view line);
bool is_lld_map_line(std::string_view line);

}  // namespace harness
