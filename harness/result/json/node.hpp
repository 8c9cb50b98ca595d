#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/result/json/file.hpp"
#include "harness/result/result.hpp"

/// What the readers and writers of a result's sections share.
namespace harness {

inline constexpr const char* kResultRemedy = "save the result again with --save, or correct it";

/// A value of a result file with its place, which errors name. A missing value and null are alike.
/// Each accessor throws Error for a value of another type.
class Node {
 public:
  class Elements;

  /// `text` is that of the document, if it comes from parse_outline.
  Node(const Json* json, std::string place, const std::string& path, std::string_view text = {});

  explicit operator bool() const { return json_ != nullptr; }
  Node operator[](const std::string& key) const;

  [[noreturn]] void fail(const std::string& problem) const;
  [[nodiscard]] const Node& required() const;

  [[nodiscard]] Elements elements() const;
  [[nodiscard]] std::vector<std::pair<std::string, Node>> members() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::optional<double> amount() const;
  [[nodiscard]] std::optional<uint64_t> count() const;
  [[nodiscard]] std::optional<int> integer() const;
  [[nodiscard]] uint64_t needed_count() const { return required().count().value_or(0); }
  /// An index into a list of `size` entries; 0 if it is absent.
  [[nodiscard]] uint32_t index_below(size_t size) const;
  [[nodiscard]] Source source(Source absent) const;
  [[nodiscard]] Bound bound() const;

  /// Nothing for a list or an object, which a later version may add among facts.
  [[nodiscard]] std::optional<Fact> fact() const;

 private:
  [[nodiscard]] Node child(const Json* json, std::string place) const;
  [[nodiscard]] Node member(const Json* json, const std::string& key) const;

  const Json* json_;
  std::string place_;
  const std::string* path_;
  std::string_view text_;
  std::shared_ptr<const Json> deferred_;  // the element that holds `json_`, if that was deferred
};

/// The nodes of a list, each of which is made when it is asked for.
class Node::Elements {
 public:
  struct Iterator {
    const Elements* list;
    size_t index;

    Node operator*() const { return (*list)[index]; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  explicit Elements(Node list) : list_(std::move(list)) {}

  [[nodiscard]] size_t size() const { return list_ ? list_.json_->size() : 0; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  Node operator[](size_t index) const;
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }

 private:
  Node list_;
};

}  // namespace harness
