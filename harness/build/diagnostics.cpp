#include "harness/build/diagnostics.hpp"

#include <algorithm>
#include <array>

#include "harness/base/text.hpp"

namespace harness::build {
namespace {

/// The most telling come first.
constexpr auto kErrorWords =
    std::to_array<std::string_view>({"undefined reference", "multiple definition", "cannot find",
                                     "will not fit", "error: ", "Error: "});

/// Quoted source and the marks under it are indented.
bool says(std::string_view line, std::string_view word) {
  return !line.starts_with(' ') && contains(line, word);
}

bool is_error_line(std::string_view line) {
  return !line.starts_with(' ') && contains_any(line, kErrorWords);
}

/// Such as "In file included from", "In function" and "required from here".
bool leads_to_error(std::string_view line) {
  return !says(line, "warning: ") && !says(line, "note: ") &&
         (!line.starts_with(' ') || trim(line).starts_with("from "));
}

}  // namespace

std::string gist_of(std::string_view messages) {
  const std::vector<std::string_view> lines = split(trim(messages), '\n');
  std::vector<std::string_view> words(kErrorWords.begin(), kErrorWords.end());
  words.emplace_back("warning: ");
  for (const std::string_view word : words) {
    for (const std::string_view line : lines) {
      if (!says(line, word)) continue;
      const std::string_view gist =
          line.substr(line.find(word) + (word.ends_with(": ") ? word.size() : 0));
      return printable(word == "multiple definition" ? gist.substr(0, gist.find(';')) : gist);
    }
  }
  return lines.empty() || lines.front().empty() ? "no message" : printable(lines.front());
}

std::string first_errors(std::string_view messages) {
  constexpr ptrdiff_t kMaxLinesPerError = 7;
  constexpr ptrdiff_t kMaxLeadingLines = 8;
  constexpr int kMaxErrors = 3;
  const std::vector<std::string_view> lines = split(trim(messages), '\n');
  auto error = std::ranges::find_if(lines, is_error_line);
  if (error == lines.end()) error = lines.begin();
  auto first = error;
  while (first != lines.begin() && error - first < kMaxLeadingLines && leads_to_error(first[-1])) {
    --first;
  }
  std::string text;
  uint64_t left_out = lines.size();
  int errors = 0;
  for (auto line = first; line != lines.end(); ++line) {
    if (is_error_line(*line)) {
      if (++errors > kMaxErrors) break;
      error = line;
    }
    if (line - error >= kMaxLinesPerError) continue;  // such as C++'s lists of candidates
    text.append(*line) += '\n';
    --left_out;
  }
  if (left_out == 1) return std::string(messages);
  return left_out == 0 ? text : text + "(and " + plural(left_out, "other line") + ")\n";
}

}  // namespace harness::build
