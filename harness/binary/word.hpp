#pragma once

#include <cstring>
#include <string_view>

namespace harness {

/// The little-endian number at `offset`, at any alignment. All of it must lie within `bytes`.
template <typename Word>
Word word_in(std::string_view bytes, size_t offset) {
  Word word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

}  // namespace harness
