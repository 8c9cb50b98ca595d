#include "harness/result/gbench/repair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/gbench/rows.hpp"

namespace harness::gbench {
namespace {

// The library's layout, by which its own lines are told from the program's.
constexpr std::string_view kReportStart = "{\n  \"context\": {\n";
constexpr std::string_view kListStart = "\n  \"benchmarks\": [";
constexpr std::string_view kRowStart = "{\n      \"name\": ";
constexpr std::string_view kRowEnd = "\n    }";
constexpr std::string_view kReportEnd = "\n  ]\n}";

/// With null for the numbers that JSON lacks, and with control characters in strings escaped.
std::string strict_json(std::string_view text) {
  std::string json;
  json.reserve(text.size());
  bool is_in_string = false;
  while (!text.empty()) {
    const char letter = text.front();
    size_t length = is_in_string && letter == '\\' ? std::min<size_t>(2, text.size()) : 1;
    if (letter == '"' || letter == '\n') is_in_string = letter == '"' && !is_in_string;
    if (is_in_string && letter != '\0' && static_cast<uint8_t>(letter) < ' ') {
      json += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else if (!is_in_string && (letter == 'N' || letter == 'I' || letter == '-') &&
               starts_with_any(text, {"NaN", "-NaN", "Infinity", "-Infinity"})) {
      length = std::min(text.find_first_not_of("-NaInfity"), text.size());
      json += "null";
    } else {
      json += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return json;
}

Json parse_report(std::string_view text, const std::string& path) {
  // A user's counter may be called "threads", and then follows the library's key of that name.
  return parse_json(strict_json(text), path, kReportRemedy, true);
}

/// Of a report that starts at `line`. All but its context and its whole rows gives way to empty
/// lines, so that an error names the line of the file.
Document salvage(std::string_view report, size_t line, const std::string& path) {
  size_t done = report.find(kListStart);
  if (done == std::string_view::npos) refuse(path, "is cut short");
  done += kListStart.size();
  std::string json = std::string(line, '\n').append(report.substr(0, done));
  for (const char* separator = "";; separator = ",") {
    const size_t start = report.find(kRowStart, done);
    const size_t end = report.find(kRowEnd, start);
    if (end == std::string_view::npos) break;
    const auto skipped = std::ranges::count(report.substr(done, start - done), '\n');
    done = end + kRowEnd.size();
    json.append(separator).append(static_cast<size_t>(skipped), '\n');
    json.append(report.substr(start, done - start));
  }
  return {parse_report(json + "]}", path), !contains(report.substr(done), kReportEnd)};
}

}  // namespace

std::vector<Document> parse_reports(std::string_view text, const std::string& path) {
  size_t start = text.find(kReportStart);
  try {
    return {{parse_report(text, path)}};
  } catch (const Error&) {
    if (start == std::string_view::npos) throw;
  }
  std::vector<Document> documents;
  size_t line = 0;
  for (size_t counted = 0; start != std::string_view::npos;) {
    line += static_cast<size_t>(std::ranges::count(text.substr(counted, start - counted), '\n'));
    counted = start;
    start = text.find(kReportStart, start + 1);
    documents.push_back(salvage(text.substr(counted, start - counted), line, path));
  }
  return documents;
}

}  // namespace harness::gbench
