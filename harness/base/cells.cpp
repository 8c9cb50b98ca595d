#include "harness/base/cells.hpp"

#include <array>

#include "harness/base/text.hpp"

namespace harness {

Cells split_cells(std::string_view line, std::string_view separator) {
  constexpr size_t kMostColumns = 16'384;
  Cells cells{.texts = {""}};
  bool is_blank = true;  // the last cell, so far
  for (size_t index = 0; index < line.size(); ++index) {
    const std::string_view rest = line.substr(index);
    if (cells.is_cut && rest.starts_with("\"\"")) {
      cells.texts.back() += line[index++];
      is_blank = false;
    } else if (rest.front() == '"' && (cells.is_cut || is_blank)) {
      cells.is_cut = !cells.is_cut;
    } else if (!cells.is_cut && rest.starts_with(separator) && cells.texts.size() < kMostColumns) {
      cells.texts.emplace_back();
      is_blank = true;
      index += separator.size() - 1;
    } else {
      cells.texts.back() += rest.front();
      is_blank = is_blank && (rest.front() == ' ' || rest.front() == '\t');
    }
  }
  for (std::string& text : cells.texts) text = std::string(trim(text));
  return cells;
}

std::optional<std::string> ungrouped_digits(std::string_view text) {
  constexpr auto kMarks =
      std::to_array<std::string_view>({",", ".", "'", " ", "\u00a0", "\u202f", "\u2009", "\u2019"});
  const auto take_digits = [&] {
    const std::string_view group = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(group.size());
    return group;
  };
  std::string digits(take_digits());
  if (digits.empty()) return std::nullopt;
  if (text.empty()) return digits;
  const auto* const mark = find_first(kMarks, [&](auto each) { return text.starts_with(each); });
  if (mark == nullptr || digits.size() > 3 || digits.front() == '0') return std::nullopt;
  while (text.starts_with(*mark)) {
    text.remove_prefix(mark->size());
    const std::string_view group = take_digits();
    if (group.size() != 3 && (group.size() != 2 || text.empty())) return std::nullopt;
    digits += group;
  }
  return text.empty() ? std::optional(digits) : std::nullopt;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::optional<double> parse_local_number(const std::string& text) {
  std::optional<std::string> digits = ungrouped_digits(text);
  if (const size_t mark = text.find_last_of(".,"); !digits && mark != std::string::npos) {
    digits = ungrouped_digits(text.substr(0, mark));
    if (!digits || !is_digits(text.substr(mark + 1)) || text.find(text[mark]) != mark) {
      return std::nullopt;
    }
    *digits += "." + text.substr(mark + 1);
  }
  if (!digits) return std::nullopt;
  const std::string_view number = *digits;
  double value = 0;
  if (std::from_chars(number.begin(), number.end(), value).ec != std::errc() || value > 0x1p64) {
    return std::nullopt;
  }
  return value;
}

}  // namespace harness
