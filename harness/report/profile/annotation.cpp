#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.hpp"
#include "harness/report/profile/profile_parts.hpp"
#include "harness/report/profile/profile_view.hpp"

namespace harness {
namespace {

std::string without_tabs(std::string_view line) {
  constexpr size_t kTabStop = 8;
  std::string text;
  for (const char letter : line) {
    letter == '\t' ? text.append(kTabStop - text.size() % kTabStop, ' ') : text += letter;
  }
  return text;
}

Cell ways_cell(const Profile::Line& line) {
  size_t all = 0;
  size_t taken = 0;
  for (const std::vector<uint64_t>& ways : line.branches) {
    all += ways.size();
    taken += ways.size() - static_cast<size_t>(std::ranges::count(ways, 0U));
  }
  if (all == 0) return {};
  return {fmt::format("{}/{}", taken, all), taken < all ? Style::Caution : Style::Faint};
}

/// Probes tell only whether code ran.
Cell runs_cell(uint64_t runs, const Profile& profile) {
  return {profile.is_probed ? "yes" : with_commas(runs)};
}

Cell hits_cell(const Profile::Line& line, const Profile& profile) {
  if (!line.hits) return {line.is_user ? "?" : "", Style::Faint};
  return *line.hits == 0 ? Cell{"never", Style::Bad} : runs_cell(*line.hits, profile);
}

}  // namespace

Document::Part source_part(const Run& run, uint32_t file, const profile::Listings& listings,
                           uint32_t first, uint32_t last) {
  const Profile::File& own = run.profile->files[file];
  Document::Part part{own.path,
                      {{{"ran", true},
                        {run.profile->metrics.front().name, true},
                        {"branches", true},
                        {"line", true},
                        {""}}}};
  const profile::SourceText source = listings.source(own);
  const auto add = [&](uint32_t number, const Profile::Line* line) {
    if (number < first || number > last) return;
    part.grid.rows.push_back(
        {line != nullptr ? hits_cell(*line, *run.profile) : Cell{},
         {line != nullptr && line->cost != 0 ? with_commas(line->cost) : ""},
         line != nullptr ? ways_cell(*line) : Cell{},
         {std::to_string(number), Style::Faint},
         {number - 1 < source.lines.size() ? without_tabs(source.lines[number - 1]) : ""}});
  };
  uint32_t next = 1;
  for (const Profile::Line& line : own.lines) {
    for (; next < line.number && next <= source.lines.size(); ++next) add(next, nullptr);
    add(line.number, &line);
    next = line.number + 1;
  }
  for (; next <= source.lines.size(); ++next) add(next, nullptr);
  if (!source.problem.empty()) part.notes.push_back(source.problem);
  return part;
}

Document::Part function_source_part(const Run& run, uint32_t function,
                                    const profile::Listings& listings) {
  const Function& own = run.functions[function];
  const std::vector<Profile::File>& files = run.profile->files;
  const auto file = std::ranges::find(files, own.file, &Profile::File::path);
  if (own.file.empty() || file == files.end()) {
    return {own.name, {}, {"it has no source: build it with -g, or see --disassemble"}};
  }
  uint32_t next = UINT32_MAX;
  for (const Function& other : run.functions) {
    if (other.file == own.file && other.line > own.line) next = std::min(next, other.line);
  }
  // It ends with its last line that ran or could have, wherever the next function begins.
  const auto place = static_cast<uint32_t>(file - files.begin());
  uint32_t last = own.line;
  for (const Profile::Line& line : file->lines) {
    if (line.number < next) last = std::max(last, line.number);
  }
  for (const Profile::LineCost& line : run.profile->bodies[function].lines) {
    if (line.file == place && run.profile->bodies[function].inlined.empty())
      last = std::max(last, line.line);
  }
  Document::Part part = source_part(run, place, listings, own.line, last);
  part.title = own.name + " in " + own.file;
  return part;
}

Document::Part disassembly_part(const Run& run, uint32_t function, profile::Listings& listings) {
  const Function& own = run.functions[function];
  const Profile& profile = *run.profile;
  Document::Part part{own.name + " in " + own.module,
                      {{{profile.has_calls ? "ran" : profile.metrics.front().name, true},
                        {"address", true},
                        {"instruction"},
                        {"line"}}}};
  const profile::Disassembly listing = listings.disassembly(run, function);
  std::string before;
  for (const profile::Disassembly::Row& row : listing.rows) {
    const std::string line =
        row.line != 0 ? fmt::format("{}:{}", file_name(row.file), row.line) : "";
    const bool is_new_line = std::exchange(before, line) != line;
    part.grid.rows.push_back({row.cost != 0 ? runs_cell(row.cost, profile)
                                            : Cell{row.is_unknown ? "?" : ".", Style::Faint},
                              {fmt::format("{:x}", row.address), Style::Faint},
                              {without_tabs(row.text)},
                              {is_new_line ? line : "", Style::Faint}});
  }
  if (!listing.problem.empty()) part.notes.push_back(listing.problem);
  return part;
}

}  // namespace harness
