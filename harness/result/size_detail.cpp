#include "harness/result/size_detail.hpp"

#include <array>

namespace harness {

std::string_view to_string(SizeColumn column) {
  constexpr std::array<std::string_view, 3> kNames = {"text", "data", "bss"};
  return kNames.at(static_cast<size_t>(column));
}

std::string_view to_string(Owner owner) {
  constexpr std::array<std::string_view, 4> kNames = {"unknown", "user", "runtime", "vendor"};
  return kNames.at(static_cast<size_t>(owner));
}

std::string_view to_string(SizeItem::Kind kind) {
  constexpr std::array<std::string_view, 7> kNames = {
      "function", "variable", "padding", "unattributed", "stack", "heap", "stack and heap"};
  return kNames.at(static_cast<size_t>(kind));
}

bool is_linked(const SizeDetail& detail) {
  return detail.type != "object" && detail.type != "archive";
}

}  // namespace harness
