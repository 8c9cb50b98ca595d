#include "harness/analysis/stack/user_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"

namespace harness::stack {
namespace {

constexpr const char* kForms =
    "write CALLER=CALLEE,CALLEE, 'recursion NAME=DEPTH', 'alloca NAME=BYTES' or 'stack NAME=BYTES'";
constexpr uint64_t kLargestAmount = uint64_t{1} << 31U;

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

/// The name of a C++ lambda has a `#` of its own, but no blank in front of it.
std::string_view without_comment(std::string_view line) {
  for (size_t index = 0; index < line.size(); ++index) {
    if (line[index] == '#' && (index == 0 || is_blank(line[index - 1])))
      return line.substr(0, index);
  }
  return line;
}

/// The length of the `operator<<=` or the like that starts at `index`, or 0. Its signs are neither
/// brackets nor separators.
size_t operator_at(std::string_view text, size_t index) {
  constexpr std::string_view kKeyword = "operator";
  const bool starts_word = index == 0 || contains(":,= \t", text.substr(index - 1, 1));
  if (!starts_word || !text.substr(index).starts_with(kKeyword)) return 0;
  const size_t end = text.find_first_not_of("+-*/%^&|!<>=", index + kKeyword.size());
  return std::min(end, text.size()) - index;
}

/// In `operator==A` and `operator=(int)=A`, it is the last one.
size_t find_equals(std::string_view entry) {
  size_t in_operator = std::string_view::npos;
  for (size_t index = 0; index < entry.size(); ++index) {
    if (entry[index] == '=') return index;
    const size_t length = operator_at(entry, index);
    if (length == 0) continue;
    index += length - 1;
    if (entry[index] == '=' && in_operator == std::string_view::npos) in_operator = index;
  }
  return in_operator;
}

/// Commas between the brackets of a C++ name separate nothing.
std::vector<std::string> names_in(std::string_view list) {
  std::vector<std::string> names;
  int depth = 0;
  size_t start = 0;
  for (size_t index = 0; index <= list.size(); ++index) {
    index += operator_at(list, index);
    const bool at_end = index == list.size();
    const char letter = at_end ? ',' : list[index];
    if (letter == '(' || letter == '<') ++depth;
    if ((letter == ')' || letter == '>') && depth > 0) --depth;
    if (letter != ',' || (depth > 0 && !at_end)) continue;
    const std::string_view name = trim(list.substr(start, index - start));
    if (!name.empty()) names.emplace_back(name);
    start = index + 1;
  }
  return names;
}

std::pair<Statement::Kind, std::string_view> kind_and_name(std::string_view left) {
  constexpr std::array<std::pair<std::string_view, Statement::Kind>, 3> kKeywords = {
      {{"recursion", Statement::Kind::Recursion},
       {"alloca", Statement::Kind::Alloca},
       {"stack", Statement::Kind::Stack}}};
  const size_t blank = left.find_first_of(" \t");
  if (blank == std::string_view::npos) return {Statement::Kind::Calls, left};
  for (const auto& [keyword, kind] : kKeywords) {
    if (lower_case(left.substr(0, blank)) == keyword) return {kind, trim(left.substr(blank))};
  }
  return {Statement::Kind::Calls, left};
}

uint64_t amount_in(std::string_view text, Statement::Kind kind, const std::string& place) {
  const bool is_depth = kind == Statement::Kind::Recursion;
  const std::optional<uint64_t> amount = is_depth ? parse_number<uint64_t>(text) : parse_size(text);
  if (amount && *amount <= kLargestAmount && (*amount > 0 || !is_depth)) return *amount;
  throw Error(fmt::format("{}: {} is not a {}", place, quote(text), is_depth ? "depth" : "size"),
              is_depth ? "give its maximum recursion depth, at least 1"
                       : "give bytes, such as 512 or 4K, up to 2G");
}

Statement parse(std::string_view entry, const std::string& place) {
  const size_t equals = find_equals(entry);
  const auto [kind, name] = kind_and_name(trim(entry.substr(0, equals)));
  if (equals == std::string_view::npos || name.empty()) {
    throw Error(fmt::format("{}: cannot read {}", place, quote(entry.substr(0, 80))), kForms);
  }
  const std::string_view right = trim(entry.substr(equals + 1));
  Statement statement{.kind = kind, .function = std::string(name), .place = place};
  if (kind == Statement::Kind::Calls) {
    if (parse_size(right)) {
      throw Error(
          fmt::format("{}: {} gives a number without saying what it limits", place, quote(entry)),
          "put 'recursion', 'alloca' or 'stack' in front");
    }
    statement.callees = names_in(right);
  } else {
    statement.amount = amount_in(right, kind, place);
  }
  return statement;
}

}  // namespace

UserCalls read_user_calls(const std::vector<std::string>& entries,
                          const std::vector<std::string>& files) {
  UserCalls calls;
  for (const std::string& path : files) {
    const std::string text = read_text_file(path, "check the path given to --calls-file");
    size_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
      ++number;
      const std::string_view entry = trim(without_comment(line));
      if (!entry.empty())
        calls.push_back(parse(entry, fmt::format("{}, line {}", quote(path), number)));
    }
  }
  for (const std::string& entry : entries) calls.push_back(parse(entry, "--calls"));
  return calls;
}

}  // namespace harness::stack
