#include "harness/analysis/size/diff_names.hpp"

#include <algorithm>
#include <array>

#include "harness/base/cells.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

constexpr auto kSuffixes = std::to_array<std::string_view>(
    {"constprop", "isra", "part", "cold", "lto_priv", "llvm", "localalias", "clone", "__uniq",
     "__part", "specialized", "_omp_fn"});

bool is_suffix(std::string_view word) { return is_digits(word) || is_among(word, kSuffixes); }

/// Where the template arguments that open at `open` close, or nothing if they do not.
size_t arguments_end(std::string_view name, size_t open) {
  int depth = 0;
  int parentheses = 0;
  for (size_t index = open; index < name.size(); ++index) {
    parentheses += static_cast<int>(name[index] == '(') - static_cast<int>(name[index] == ')');
    if (parentheses != 0) continue;
    if (name[index] == '<') ++depth;
    if (name[index] == '>' && --depth == 0) return index;
  }
  return std::string_view::npos;
}

std::string without_arguments(std::string_view name) {
  std::string bare;
  for (size_t index = 0; index < name.size(); ++index) {
    const bool is_operator =
        bare.ends_with("operator") || (bare.ends_with("operator<") && name[index] == '<');
    const size_t end =
        name[index] == '<' && !is_operator ? arguments_end(name, index) : std::string_view::npos;
    if (end == std::string_view::npos) {
      bare += name[index];
    } else {
      bare += "<>";
      index = end;
    }
  }
  return bare;
}

/// The name after a template's return type.
std::string_view without_result(std::string_view name) {
  size_t start = 0;
  int depth = 0;
  for (size_t index = 0; index < std::min(name.size(), name.find("operator")); ++index) {
    depth += static_cast<int>(contains("({", name.substr(index, 1))) -
             static_cast<int>(contains(")}", name.substr(index, 1)));
    if (depth == 0 && name[index] == ' ') start = index + 1;
  }
  return name.substr(start);
}

}  // namespace

std::string folded_name(std::string_view symbol) {
  // As GNU's and LLVM's demanglers show a suffix.
  symbol = symbol.substr(0, std::min(symbol.find(" [clone ."), symbol.find(" (.")));
  for (size_t dot = symbol.rfind('.');
       dot != std::string_view::npos && dot != 0 && is_suffix(symbol.substr(dot + 1));
       dot = symbol.rfind('.')) {
    symbol = symbol.substr(0, dot);
  }
  return demangle(symbol);
}

std::string template_name(const std::string& name) {
  if (!contains(name, "<")) return name;
  const std::string bare = without_arguments(name);
  // A scope may follow a parenthesis, which then holds no parameters.
  const bool is_scope = bare.find("::", bare.rfind(')')) != std::string::npos;
  const size_t parameters = is_scope ? std::string::npos : last_parenthesis(bare);
  const std::string_view head = std::string_view(bare).substr(0, parameters);
  if (!contains(head, "<>")) return name;
  return std::string(
      parameters != std::string_view::npos && head.ends_with("<>") ? without_result(head) : head);
}

size_t common_tail(std::string_view one, std::string_view other) {
  size_t count = 0;
  while (!one.empty() && !other.empty()) {
    const size_t size = path_tail(one).size();
    if (path_tail(one) != path_tail(other)) break;
    ++count;
    for (auto* path : {&one, &other}) path->remove_suffix(std::min(size + 1, path->size()));
  }
  return count;
}

}  // namespace harness
