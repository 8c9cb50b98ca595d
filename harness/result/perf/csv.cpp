#include <algorithm>
#include <array>
#include <cctype>

#include "harness/base/cells.hpp"
#include "harness/base/text.hpp"
#include "harness/result/perf/lines.hpp"

namespace harness {
namespace {

using Fields = std::vector<std::string>;

constexpr const char* kSaveCsvAgain = "write the file with LC_ALL=C perf stat -x';' -o FILE";

bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }
bool is_word(std::string_view text) {
  return !text.empty() && (is_letter(text.front()) || static_cast<uint8_t>(text.front()) >= 0x80);
}
bool is_absent(std::string_view text) {
  return text == "<not counted>" || text == "<not supported>";
}

/// Splits at separators outside quotes and outside perf's "<not counted>".
Fields split_fields(std::string_view line, std::string_view separator) {
  Fields fields;
  for (std::string& cell : split_cells(line, separator).texts) {
    if (!fields.empty() && fields.back() == "<not") {
      fields.back() += std::string(separator) + cell;
    } else {
      fields.push_back(std::move(cell));
    }
  }
  return fields;
}

std::optional<double> parse_percent(std::string_view field) {
  if (field.ends_with('%')) field.remove_suffix(1);
  return parse_local_number(std::string(trim(field)));
}

/// Takes the fields of a line in order.
class Cursor {
 public:
  Cursor(const Fields& fields, size_t first, std::string_view separator)
      : fields_(fields), next_(first), separator_(separator) {}

  [[nodiscard]] std::string peek(size_t ahead = 0) const {
    return next_ + ahead < fields_.size() ? fields_[next_ + ahead] : "";
  }
  std::string take() { return ++next_ <= fields_.size() ? fields_[next_ - 1] : ""; }

  /// With `-x,` a decimal comma divides a number between two fields.
  std::string take_number(bool is_divided) {
    std::string text = take();
    if (is_divided && separator_ == "," && is_digits(text)) text += "," + take();
    return text;
  }

  /// perf does not quote the separators in "cpu/event=1,inv/" or "cycles:u".
  std::string take_event() {
    std::string event = take();
    constexpr size_t kMaxTerms = 64;
    const size_t end = std::min(fields_.size(), next_ + kMaxTerms);
    while (next_ < end && (has_open_terms(event) || (separator_ == ":" && is_word(peek())))) {
      event += std::string(separator_) + take();
    }
    return event;
  }

 private:
  /// The slashes in the region of EVENT@REGION enclose nothing.
  [[nodiscard]] bool has_open_terms(std::string_view event) const {
    if (!contains(separator_, "@")) event = event.substr(0, event.find('@'));
    return std::ranges::count(event, '/') % 2 != 0;
  }

  const Fields& fields_;
  size_t next_;
  std::string_view separator_;
};

std::string source_in(const Fields& fields) {
  constexpr std::array<std::string_view, 8> kSources = {"measured",    "scaled",      "exact",
                                                        "modelled",    "unavailable", "lower-bound",
                                                        "upper-bound", "approximate"};
  const auto found =
      std::find_first_of(fields.rbegin(), fields.rend(), kSources.begin(), kSources.end());
  return found != fields.rend() ? *found : "";
}

/// Value, unit, event, the error with -r, running time, per cent running and then what is not read.
std::optional<PerfLine> parse_fields(const Fields& fields, size_t first,
                                     std::string_view separator) {
  Cursor cursor(fields, first, separator);
  const auto is_decimals = [](const std::string& text) {
    return is_digits(text) && text.size() == 2;
  };
  PerfLine line{.source = source_in(fields)};
  const std::string value = cursor.take_number(is_decimals(cursor.peek(1)));
  line.value = parse_local_number(value);
  line.supported = value != "<not supported>";
  line.unit = cursor.take();
  line.event = cursor.take_event();
  if ((!line.value && !is_absent(value)) || !(line.unit.empty() || is_word(line.unit)) ||
      !is_word(line.event)) {
    return std::nullopt;
  }
  const bool is_divided =
      separator == "," && is_digits(cursor.peek()) && cursor.peek(1).ends_with('%');
  if (is_divided || cursor.peek().ends_with('%')) {
    line.error_percent = parse_percent(cursor.take_number(is_divided));
    if (!line.error_percent) return std::nullopt;
  }
  // Only `harness stat` has the source, and it leaves out times that do not apply.
  if (!line.source.empty()) return line;
  const std::string running = cursor.take();
  const bool is_time = parse_local_number(running) || contains(lower_case(running), "e+");
  const std::optional<double> percent =
      parse_percent(cursor.take_number(is_decimals(cursor.peek(1))));
  if (!is_time || !percent || *percent > 101) return std::nullopt;
  line.percent_running = *percent;
  return line;
}

/// The usual separators, and whatever follows the number that starts a line.
std::vector<std::string> separators_in(const std::vector<std::string_view>& lines) {
  constexpr size_t kMax = 32;
  std::vector<std::string> separators = {",", ";", "\t", "|"};
  for (const std::string_view line : lines) {
    const size_t start =
        line.starts_with("<not ") ? line.find('>') + 1 : line.find_first_not_of("0123456789.,");
    if (start == 0 || start >= line.size()) continue;
    const std::string_view rest = line.substr(start);
    const auto size = static_cast<size_t>(std::ranges::find_if(rest, is_letter) - rest.begin());
    for (const std::string_view guess : {rest.substr(0, size), rest.substr(0, size / 2)}) {
      if (!guess.empty() && guess.size() <= 4 && separators.size() < kMax &&
          !is_among(guess, separators)) {
        separators.emplace_back(guess);
      }
    }
  }
  return separators;
}

std::string likeliest_separator(const std::vector<std::string_view>& lines) {
  std::string best;
  size_t most = 0;
  for (const std::string& separator : separators_in(lines)) {
    const auto count = static_cast<size_t>(std::ranges::count_if(lines, [&](std::string_view line) {
      return contains(line, separator) && parse_fields(split_fields(line, separator), 0, separator);
    }));
    if (count > most) best = separator;
    most = std::max(most, count);
  }
  return best;
}

bool is_common_event(std::string_view field) {
  constexpr std::array<std::string_view, 12> kEvents = {
      "instructions", "cycles",           "cpu-cycles",    "task-clock",
      "cpu-clock",    "branches",         "branch-misses", "page-faults",
      "cache-misses", "cache-references", "duration_time", "context-switches"};
  return is_among(field.substr(0, field.find(':')), kEvents);
}

/// Where the event stands in a line that looks like perf's; the end if it does not. A common event
/// is known by its name, and any other by the fields around it.
Fields::const_iterator event_in(const Fields& fields, const std::string& separator,
                                bool has_counters) {
  if (fields.size() < 3) return fields.end();
  const auto has_unit = [](Fields::const_iterator event) {
    return event[-1].empty() || event[-1] == "msec" || event[-1] == "ns";
  };
  // An event's name stands third or later; a program's own words seldom do.
  const auto common = std::find_if(fields.begin() + 2, fields.end(), is_common_event);
  if (common != fields.end()) return has_unit(common) ? common : fields.end();
  const auto third = fields.begin() + 2;
  if (!has_counters || !has_unit(third) || !is_word(*third) || fields[0].empty()) {
    return fields.end();
  }
  Fields mended = fields;
  mended[0] = "1";
  const bool has_count = parse_local_number(fields[0]) || is_absent(fields[0]);
  return has_count || parse_fields(mended, 0, separator) ? third : fields.end();
}

/// Throws Error if a line that was not read is perf's all the same.
void check_unread(std::string_view text, const std::string& separator, bool has_counters,
                  size_t number, const std::string& path) {
  const Fields fields = split_fields(text, separator);
  const std::string& first = fields.front();
  const bool is_interval =
      first.size() > 10 && first[first.size() - 10] == '.' && parse_local_number(first);
  const bool is_divided =
      is_digits(first) && fields.size() > 1 && fields[1].size() == 9 && is_digits(fields[1]);
  for (size_t skipped = 1; skipped <= 4 && !first.empty() && !is_absent(first); ++skipped) {
    if (!parse_fields(fields, skipped, separator)) continue;
    if (is_interval || is_divided ||
        (is_word(first) && is_digits(first.substr(first.size() - 1)) && !contains(first, " "))) {
      reject_perf_part(path, number, is_interval || is_divided);
    }
    reject_perf_line(path, number, "has " + quote(first) + " before perf's fields",
                     std::string(kSaveCsvAgain) + ", or with harness's --save");
  }
  const auto event = event_in(fields, separator, has_counters);
  if (event == fields.end()) return;
  if (first.starts_with('#') || contains(lower_case(first), "e+")) {
    reject_perf_line(path, number,
                     "has the count " + quote(first) + ", which a spreadsheet has " +
                         (first.starts_with('#') ? "lost" : "rounded"));
  }
  if (!parse_local_number(first) && !is_absent(first)) {
    reject_perf_line(path, number, "has " + quote(first) + " for the count of " + quote(*event),
                     "keep the program's output apart with perf stat -o FILE");
  }
  if (event + 1 != fields.end() && (is_word(event[1]) || event[1].starts_with('/'))) {
    reject_perf_part(path, number, false);
  }
  reject_perf_line(path, number,
                   "has no numbers for the running time and percentage after " + quote(*event),
                   std::string("it may be cut short; ") + kSaveCsvAgain);
}

/// A clock of "1.234" msec is not as perf prints it, so the mark may be of either kind.
void check_ambiguity(const PerfLine& line, const std::string& value, const std::string& path) {
  const size_t mark = value.find_first_of(".,");
  if (line.unit.empty() || line.unit == "ns" || mark == std::string::npos ||
      mark + 4 != value.size() || !ungrouped_digits(value)) {
    return;
  }
  reject_perf_line(
      path, line.number,
      "has " + quote(value) + " " + line.unit + ", whose mark may set off decimals or thousands");
}

/// "#DIV/0!", "#N/A" and their like in any language, or the "####" of a column that is too narrow.
/// `line` starts with '#', as a comment does.
bool starts_with_cell_error(std::string_view line) {
  const std::string_view cell = line.substr(0, line.find_first_of(",;\t|"));
  if (cell.size() < 3 || cell.size() == line.size() || contains(cell, " ")) return false;
  return std::ranges::none_of(cell, [](char letter) { return letter >= 'a' && letter <= 'z'; }) &&
         !is_digits(cell.substr(1, 1));
}

}  // namespace

std::vector<PerfLine> read_perf_csv(std::string_view text, const std::string& path) {
  std::vector<std::string_view> lines = split(text, '\n');
  for (std::string_view& line : lines) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    if (line.starts_with('#') && !starts_with_cell_error(line)) line = {};
  }
  const std::string separator = likeliest_separator(lines);
  std::vector<PerfLine> counters;
  for (size_t index = 0; index < lines.size(); ++index) {
    if (separator.empty()) {
      for (const char* usual : {";", "\t", "|", ","})
        check_unread(lines[index], usual, false, index + 1, path);
      continue;
    }
    const Fields fields = split_fields(lines[index], separator);
    if (std::optional<PerfLine> line = parse_fields(fields, 0, separator)) {
      line->number = index + 1;
      check_ambiguity(*line, fields.front(), path);
      counters.push_back(std::move(*line));
    } else {
      check_unread(lines[index], separator, true, index + 1, path);
    }
  }
  return counters;
}

}  // namespace harness
