#include "harness/report/brief_name.hpp"

#include <algorithm>
#include <string_view>

namespace harness {
namespace {

std::string down_to_depth(std::string_view name, int deepest) {
  std::string text;
  int depth = 0;
  for (size_t index = 0; index < name.size(); ++index) {
    if (name.substr(0, index).ends_with("operator")) {  // its brackets pair with none
      const size_t end = std::min(name.find_first_not_of("<>=-", index), name.size());
      if (depth <= deepest) text += name.substr(index, end - index);
      index = end;
      if (index == name.size()) break;
    }
    const char letter = name[index];
    const bool is_empty_list = index > 0 && name[index - 1] == '(';
    if ((letter == '>' || letter == ')') && depth > 0 && --depth == deepest && !is_empty_list) {
      text += "...";
    }
    if (depth <= deepest) text += letter;
    if (letter == '<' || letter == '(') ++depth;
  }
  return text;
}

}  // namespace

std::string brief_name(const std::string& name) {
  constexpr size_t kWidest = 72;
  std::string text = name;
  for (int depth = 2; depth >= 0 && text.size() > kWidest; --depth)
    text = down_to_depth(name, depth);
  return text;
}

}  // namespace harness
