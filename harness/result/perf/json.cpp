// perf's JSON is not always JSON: it follows the locale's decimal comma, and some versions leave
// out a closing brace. So its flat objects are scanned rather than parsed.

#include <algorithm>
#include <cctype>
#include <map>

#include "harness/base/text.hpp"
#include "harness/result/json/result_json.hpp"
#include "harness/result/perf/lines.hpp"

namespace harness {
namespace {

using Members = std::map<std::string, std::string>;

constexpr const char* kSaveJsonAgain = "write the file with LC_ALL=C perf stat -j -o FILE";

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

std::optional<std::string> take_string(std::string_view& text) {
  if (!text.starts_with('"')) return std::nullopt;
  size_t end = 1;
  while (end < text.size() && text[end] != '"' && text[end] != '\n')
    end += text[end] == '\\' ? 2U : 1U;
  if (end >= text.size() || text[end] != '"') return std::nullopt;
  const std::string_view quoted = text.substr(0, end + 1);
  text.remove_prefix(quoted.size());
  return parse_json_string(quoted);
}

/// A number or a word, which ends at a comma unless a digit follows that.
std::string take_bare(std::string_view& text) {
  size_t end = 0;
  for (; end < text.size() && !contains(" \t\n}", text.substr(end, 1)); ++end) {
    const bool before_digit =
        end + 1 < text.size() && std::isdigit(static_cast<unsigned char>(text[end + 1])) != 0;
    if (text[end] == ',' && !before_digit) break;
  }
  std::string word(text.substr(0, end));
  text.remove_prefix(end);
  return word;
}

/// The members that follow an opening brace, up to whatever is not one.
Members take_members(std::string_view& text) {
  Members members;
  while (true) {
    skip(text, " \t\n,");
    const std::optional<std::string> key = take_string(text);
    skip(text, " \t\n");
    if (!key || !text.starts_with(':')) return members;
    skip(text, ": \t\n");
    if (text.starts_with('{') || text.starts_with('[')) return members;
    const std::optional<std::string> value =
        text.starts_with('"') ? take_string(text) : take_bare(text);
    if (!value) return members;
    if (*value != "null") members[*key] = *value;
  }
}

PerfLine line_of(Members members, size_t number, const std::string& path) {
  for (const char* key : {"interval", "cpu", "core", "die", "socket", "node", "thread", "cgroup",
                          "cache", "cluster"}) {
    if (members.contains(key)) reject_perf_part(path, number, key == std::string_view("interval"));
  }
  const auto amount = [&](const std::string& key) {
    if (!members.contains(key)) {
      reject_perf_line(path, number, "lacks " + quote(key),
                       std::string("it may be cut short; ") + kSaveJsonAgain);
    }
    std::string text = members[key];
    std::replace(text.begin(), text.end(), ',', '.');
    double value = 0;
    const auto [end, failed] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (failed != std::errc() || end != text.data() + text.size() ||
        !(value >= 0 && value <= 0x1p64)) {
      reject_perf_line(path, number, "has " + quote(members[key]) + " for " + quote(key),
                       kSaveJsonAgain);
    }
    return value;
  };
  const std::string value = members["counter-value"];
  PerfLine line{.number = number,
                .event = members["event"],
                .supported = value != "<not supported>",
                .unit = members["unit"],
                .percent_running = amount("pcnt-running"),
                .source = members["source"],
                .header = members["run"]};
  if (line.event.empty()) reject_perf_line(path, number, "names no event", kSaveJsonAgain);
  if (line.supported && value != "<not counted>") line.value = amount("counter-value");
  if (members.contains("variance")) line.error_percent = amount("variance");
  return line;
}

}  // namespace

std::vector<PerfLine> read_perf_json(std::string_view text, const std::string& path) {
  std::vector<PerfLine> lines;
  size_t number = 1;
  size_t counted = 0;
  for (size_t start = text.find('{'); start != std::string_view::npos;) {
    const std::string_view before = text.substr(counted, start - counted);
    number += static_cast<size_t>(std::count(before.begin(), before.end(), '\n'));
    counted = start;
    std::string_view rest = text.substr(start + 1);
    Members members = take_members(rest);
    const bool is_comment = trim(before.substr(before.rfind('\n') + 1)).starts_with('#');
    if (!is_comment && (members.contains("counter-value") ||
                        (members.contains("event") && members.contains("pcnt-running")))) {
      if (!contains(rest, "}") && !text.ends_with('\n'))
        reject_perf_line(path, number, "is cut short", kSaveJsonAgain);
      lines.push_back(line_of(std::move(members), number, path));
    }
    start = text.find('{', text.size() - rest.size());
  }
  return lines;
}

}  // namespace harness
