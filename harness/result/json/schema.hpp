#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "harness/result/json/node.hpp"
#include "harness/result/json/writer.hpp"

/// Describes how a record is stored, once for both its writer and its reader:
///
///     constexpr Object kFrame{required("bytes", &Frame::bytes), sparse("line", &Frame::line)};
///     constexpr Object kStack{always("chain", &Stack::chain, List{kFrame})};
///
/// Each piece is a codec, with `write(value, writer)` and `read(node, value, root)`. A missing node
/// leaves the value as it is. `root` is the outermost record, as far as it has been read.
namespace harness::schema {

/// Text, numbers, flags, sources and bounds, and optionals and lists of them.
struct Plain {
  static Json write(const auto& value, JsonWriter& /*writer*/) { return value; }
  static Json write(Source value, JsonWriter& /*writer*/) { return to_string(value); }
  static Json write(Bound value, JsonWriter& /*writer*/) { return to_string(value); }
  template <typename T>
  static Json write(const std::optional<T>& value, JsonWriter& /*writer*/) {
    return value ? Json(*value) : Json();
  }

  static void read(const Node& node, auto& value, const auto& /*root*/) {
    if (node) assign(node, value);
  }

 private:
  static void assign(const Node& node, std::string& value) { value = node.text(); }
  static void assign(const Node& node, bool& value) { value = node.flag(); }
  static void assign(const Node& node, int& value) { value = node.integer().value_or(0); }
  static void assign(const Node& node, double& value) { value = node.required().amount().value(); }
  static void assign(const Node& node, Source& value) { value = node.source(value); }
  static void assign(const Node& node, Bound& value) { value = node.bound(); }
  template <std::unsigned_integral T>
  static void assign(const Node& node, T& value) {
    const uint64_t count = node.needed_count();
    if (std::cmp_greater(count, std::numeric_limits<T>::max())) node.fail("is too large");
    value = static_cast<T>(count);
  }
  template <typename T>
  static void assign(const Node& node, std::optional<T>& value) {
    assign(node, value.emplace());
  }
  template <typename T>
  static void assign(const Node& node, std::vector<T>& list) {
    for (const Node& element : node.elements()) assign(element, list.emplace_back());
  }
};

/// An enumeration, stored as its `to_string`. A name that a later version added reads as `unknown`.
template <typename Enum>
struct Named {
  Enum last;
  Enum unknown;

  static Json write(Enum value, JsonWriter& /*writer*/) { return to_string(value); }
  void read(const Node& node, Enum& value, const auto& /*root*/) const {
    value = enumerator_named(node.text(), last).value_or(unknown);
  }
};

/// An index into a list that is stored earlier in the root. If the member's default is kNone, null
/// stands for that.
template <typename ListMember>
struct IndexInto {
  static constexpr uint32_t kNone = UINT32_MAX;

  ListMember list;

  static Json write(uint32_t index, JsonWriter& /*writer*/) {
    return index != kNone ? Json(index) : Json();
  }
  void read(const Node& node, uint32_t& index, const auto& root) const {
    if (node || index != kNone) index = node.index_below((root.*list).size());
  }
};

enum class Layout {
  Indented,
  LineEach,  ///< for long lists: see JsonWriter::list. The list must outlast the writer.
};

template <typename Codec>
struct List {
  Codec element;
  Layout layout = Layout::Indented;

  Json write(const auto& list, JsonWriter& writer) const {
    const auto write_one = [this, &list, &writer](size_t index) {
      return element.write(list[index], writer);
    };
    if (layout == Layout::LineEach) return writer.list(list.size(), write_one);
    Json json = Json::array();
    for (size_t index = 0; index < list.size(); ++index) json.push_back(write_one(index));
    return json;
  }
  void read(const Node& node, auto& list, const auto& root) const {
    const Node::Elements elements = node.elements();
    if (!elements.empty()) list.clear();
    list.reserve(elements.size());
    for (const Node& each : elements) element.read(each, list.emplace_back(), root);
  }
};

/// Calls `check(node, value, root)` on what `codec` has read.
template <typename Codec, typename Check>
struct Checked {
  Codec codec;
  Check check;

  Json write(const auto& value, JsonWriter& writer) const { return codec.write(value, writer); }
  void read(const Node& node, auto& value, const auto& root) const {
    codec.read(node, value, root);
    check(node, value, root);
  }
};

enum class Presence {
  Sparse,    ///< left out while it has its default value
  Always,    ///< always written, but a reader does without it
  Required,  ///< always written, and a file without it is refused
};

template <typename Record, typename Value, typename Codec>
struct Field {
  const char* key;
  Presence presence;
  Value Record::* member;
  Codec codec;

  [[nodiscard]] bool is_left_out(const Record& record) const {
    if (presence != Presence::Sparse) return false;
    const Value& value = record.*member;
    if constexpr (std::is_scalar_v<Value>) {
      static const Record blank{};
      return value == blank.*member;
    } else if constexpr (requires { value.has_value(); }) {
      return !value.has_value();
    } else {
      return value.empty();
    }
  }
  Json write(const Record& record, JsonWriter& writer) const {
    return codec.write(record.*member, writer);
  }
  void read(const Node& node, Record& record, const auto& root) const {
    codec.read(presence == Presence::Required ? node.required() : node, record.*member, root);
  }
};

template <typename Record, typename Value, typename Codec = Plain>
constexpr auto sparse(const char* key, Value Record::* member, Codec codec = {}) {
  return Field<Record, Value, Codec>{key, Presence::Sparse, member, codec};
}
template <typename Record, typename Value, typename Codec = Plain>
constexpr auto always(const char* key, Value Record::* member, Codec codec = {}) {
  return Field<Record, Value, Codec>{key, Presence::Always, member, codec};
}
template <typename Record, typename Value, typename Codec = Plain>
constexpr auto required(const char* key, Value Record::* member, Codec codec = {}) {
  return Field<Record, Value, Codec>{key, Presence::Required, member, codec};
}

/// A column that stores a record's `end` as the distance from its `start`, which comes before it.
struct Length {
  Presence presence = Presence::Required;

  static bool is_left_out(const auto& /*record*/) { return false; }
  static Json write(const auto& record, JsonWriter& /*writer*/) {
    return record.end - record.start;
  }
  static void read(const Node& node, auto& record, const auto& /*root*/) {
    record.end = record.start + node.needed_count();
  }
};

/// A record with keys.
template <typename... Fields>
struct Object {
  std::tuple<Fields...> fields;

  constexpr explicit Object(Fields... each) : fields(each...) {}

  void write_into(Json& json, const auto& record, JsonWriter& writer) const {
    const auto add = [&](const auto& field) {
      if (!field.is_left_out(record)) json[field.key] = field.write(record, writer);
    };
    std::apply([&](const auto&... field) { (add(field), ...); }, fields);
  }
  Json write(const auto& record, JsonWriter& writer) const {
    Json json;
    write_into(json, record, writer);
    return json;
  }
  void read(const Node& node, auto& record, const auto& root) const {
    std::apply([&](const auto&... field) { (field.read(node[field.key], record, root), ...); },
               fields);
  }

  template <typename Record>
  Json write(const std::optional<Record>& record, JsonWriter& writer) const {
    return write(record.value(), writer);
  }
  template <typename Record>
  void read(const Node& node, std::optional<Record>& record, const auto& root) const {
    if (node) read(node, record.emplace(), root);
  }
};

/// A small record that is stored as a list, without its keys. Only its last column may be sparse.
template <typename... Columns>
struct Row {
  std::tuple<Columns...> columns;

  constexpr explicit Row(Columns... each) : columns(each...) {}

  Json write(const auto& record, JsonWriter& writer) const {
    Json json = Json::array();
    const auto add = [&](const auto& column) {
      if (!column.is_left_out(record)) json.push_back(column.write(record, writer));
    };
    std::apply([&](const auto&... column) { (add(column), ...); }, columns);
    return json;
  }
  void read(const Node& node, auto& record, const auto& root) const {
    const Node::Elements cells = node.elements();
    size_t next = 0;
    const auto take = [&](const auto& column) {
      if (next < cells.size()) return column.read(cells[next++], record, root);
      if (column.presence != Presence::Sparse) node.fail("is too short");
    };
    std::apply([&](const auto&... column) { (take(column), ...); }, columns);
  }
};

}  // namespace harness::schema
