#pragma once

#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

#include "harness/base/text.hpp"

namespace harness {

/// Appends `item` unless the list has it.
template <typename T>
void add_once(std::vector<T>& list, std::type_identity_t<T> item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(std::move(item));
}

/// "a, b, c and 2 more", with at most `most` names.
inline std::string some_of(std::vector<std::string> names, size_t most) {
  if (names.size() <= most) return join(names, ", ");
  const size_t more = names.size() - most;
  names.resize(most);
  return join(names, ", ") + " and " + with_commas(more) + " more";
}

}  // namespace harness
