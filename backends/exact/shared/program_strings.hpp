#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// Strings in a program's memory. `read(address, destination, size)` says whether it could copy.
namespace harness::exact {

template <typename Read>
std::optional<std::string> read_string(const Read& read, uint64_t address) {
  std::string text;
  std::array<char, 1024> piece{};  // aligned pieces never cross a page
  for (;;) {
    const auto size = static_cast<size_t>(piece.size() - (address + text.size()) % piece.size());
    if (!read(address + text.size(), piece.data(), size)) return std::nullopt;
    const std::string_view bytes(piece.data(), size);
    const size_t end = bytes.find('\0');
    text += bytes.substr(0, end);
    if (end != std::string_view::npos) return text;
  }
}

/// A null-terminated array of them, as execve takes; a null pointer is an empty one.
template <typename Read>
std::optional<std::vector<std::string>> read_strings(const Read& read, uint64_t address,
                                                     size_t word_size) {
  std::vector<std::string> list;
  for (; address != 0; address += word_size) {
    uint64_t pointer = 0;
    if (!read(address, &pointer, word_size)) return std::nullopt;
    if (pointer == 0) break;
    std::optional<std::string> text = read_string(read, pointer);
    if (!text) return std::nullopt;
    list.push_back(std::move(*text));
  }
  return list;
}

}  // namespace harness::exact
