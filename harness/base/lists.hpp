#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <vector>

/// Algorithms that C++20 lacks. A function that they take may be a pointer to a member.
namespace harness {

/// The list may be words in braces.
template <typename T, typename List = std::initializer_list<std::string_view>>
bool is_among(const T& value, const List& list) {
  return std::find(std::begin(list), std::end(list), value) != std::end(list);
}

/// The first element that passes the test, or null.
auto* find_first(auto&& list, auto test) {
  const auto found = std::ranges::find_if(list, test);
  return found != std::ranges::end(list) ? &*found : nullptr;
}

/// The first element whose key is `value`, or null.
auto* find_by(auto&& list, auto key, const auto& value) {
  return find_first(list, [&](const auto& each) { return std::invoke(key, each) == value; });
}

/// What a map has for the key, or else `otherwise`.
template <typename Map>
Map::mapped_type value_or(const Map& map, const auto& key,
                          const typename Map::mapped_type& otherwise) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : otherwise;
}

template <typename T, typename List = std::initializer_list<T>>
void append(std::vector<T>& list, const List& more) {
  list.insert(list.end(), std::begin(more), std::end(more));
}

/// Appends `item` unless the list has it.
template <typename T>
void add_once(std::vector<T>& list, std::type_identity_t<T> item) {
  if (!is_among(item, list)) list.push_back(std::move(item));
}

/// What the function makes of each element, in order.
auto transformed(auto&& list, auto function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(list)))>> results;
  results.reserve(std::size(list));
  for (auto&& each : list) results.push_back(std::invoke(function, each));
  return results;
}

template <typename T>
void sort_unique(std::vector<T>& list) {
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

}  // namespace harness
