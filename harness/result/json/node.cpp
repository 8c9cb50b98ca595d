#include "harness/result/json/node.hpp"

#include <cmath>
#include <limits>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {

Node::Node(const Json* json, std::string place, const std::string& path, std::string_view text)
    : json_(json != nullptr && !json->is_null() ? json : nullptr),
      place_(std::move(place)),
      path_(&path),
      text_(text) {}

Node Node::child(const Json* json, std::string place) const {
  Node node(json, std::move(place), *path_, text_);
  node.deferred_ = deferred_;
  return node;
}

Node Node::member(const Json* json, const std::string& key) const {
  return child(json, place_.empty() ? key : place_ + "." + key);
}

void Node::fail(const std::string& problem) const {
  throw Error("in " + quote(*path_) + ", " + place_ + " " + problem, kResultRemedy);
}

Node Node::operator[](const std::string& key) const {
  if (json_ != nullptr && !json_->is_object()) fail("is not an object");
  if (json_ == nullptr) return member(nullptr, key);
  if (const auto found = json_->find(key); found != json_->end()) return member(&*found, key);
  // It would pass for a key of a later version, and be skipped. Those with a point hold users'
  // names.
  for (const auto& [other, value] : json_->get_ref<const Json::object_t&>()) {
    if (contains(key, ".")) break;
    if (other.size() == key.size() && lower_case(other) == key) {
      member(&value, other).fail("is not in lower case");
    }
  }
  return member(nullptr, key);
}

const Node& Node::required() const {
  if (json_ == nullptr) fail("is missing");
  return *this;
}

Node::Elements Node::elements() const {
  if (json_ != nullptr && !json_->is_array()) fail("is not a list");
  return Elements(*this);
}

Node Node::Elements::operator[](size_t index) const {
  const Json& element = list_.json_->at(index);
  Node node = list_.child(&element, list_.place_ + "[" + std::to_string(index) + "]");
  if (!element.is_binary()) return node;
  node.deferred_ =
      std::make_shared<Json>(parse_deferred(element, node.text_, *node.path_, kResultRemedy));
  node.json_ = node.deferred_.get();
  return node;
}

std::vector<std::pair<std::string, Node>> Node::members() const {
  std::vector<std::pair<std::string, Node>> nodes;
  if (json_ == nullptr) return nodes;
  if (!json_->is_object()) fail("is not an object");
  for (auto item = json_->begin(); item != json_->end(); ++item) {
    nodes.emplace_back(item.key(), member(&item.value(), item.key()));
  }
  return nodes;
}

std::string Node::text() const {
  if (json_ != nullptr && !json_->is_string()) fail("is not a string");
  return json_ != nullptr ? json_->get<std::string>() : "";
}

bool Node::flag() const {
  if (json_ != nullptr && !json_->is_boolean()) fail("is neither true nor false");
  return json_ != nullptr && json_->get<bool>();
}

std::optional<double> Node::amount() const {
  if (json_ == nullptr) return std::nullopt;
  if (!json_->is_number()) fail("is not a number");
  const auto value = json_->get<double>();
  if (value < 0) fail("is negative");
  if (value > 0x1p64) fail("is too large");
  return value;
}

std::optional<uint64_t> Node::count() const {
  if (json_ != nullptr && json_->is_number_unsigned()) return json_->get<uint64_t>();
  const std::optional<double> value = amount();
  if (!value) return std::nullopt;
  if (std::floor(*value) != *value || *value >= 0x1p64) fail("is not a whole number");
  return static_cast<uint64_t>(*value);
}

uint32_t Node::index_below(size_t size) const {
  const uint64_t index = count().value_or(0);
  if (index >= size) fail("refers to an entry that is not there");
  return static_cast<uint32_t>(index);
}

std::optional<int> Node::integer() const {
  if (json_ == nullptr) return std::nullopt;
  const double value = json_->is_number() ? json_->get<double>() : 0.5;
  if (std::floor(value) != value) fail("is not a whole number");
  if (std::abs(value) > std::numeric_limits<int>::max()) fail("is too large");
  return static_cast<int>(value);
}

std::optional<Fact> Node::fact() const {
  if (json_ == nullptr || json_->is_structured()) return std::nullopt;
  if (json_->is_boolean()) return json_->get<bool>();
  if (json_->is_number_integer()) return json_->get<int64_t>();
  return json_->is_string() ? json_->get<std::string>() : json_->dump();
}

Source Node::source(Source absent) const {
  if (json_ == nullptr) return absent;
  if (const auto source = enumerator_named(text(), Source::Unavailable)) return *source;
  fail("is " + quote(text()) + ", not measured, scaled, exact, modelled or unavailable");
}

Bound Node::bound() const {
  if (json_ == nullptr) return Bound::None;
  if (const auto bound = enumerator_named(text(), Bound::Neither); bound > Bound::None)
    return *bound;
  fail("is " + quote(text()) + ", not lower, upper or approximate");
}

}  // namespace harness
