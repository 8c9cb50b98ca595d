#include "harness/report/profile/profile_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/analysis/coverage.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/stat_view.hpp"

namespace harness {
namespace {

std::string percent_text(uint64_t part, uint64_t whole) {
  if (whole == 0) return "";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return part != 0 && percent < 0.05      ? "<0.1%"
         : part < whole && percent > 99.9 ? ">99.9%"
                                          : fmt::format("{:.1f}%", percent);
}

std::string optional_text(std::optional<uint64_t> number) {
  return number ? with_commas(*number) : "";
}

size_t metric_of(const Profile& profile, const ProfileChoice& choice) {
  const auto found = std::ranges::find(profile.metrics, choice.metric, &Profile::Metric::name);
  return found != profile.metrics.end() ? static_cast<size_t>(found - profile.metrics.begin()) : 0;
}

std::vector<uint32_t> ranked(const Run& run, const ProfileChoice& choice) {
  const std::string& metric = run.profile->metrics[metric_of(*run.profile, choice)].name;
  std::vector<std::pair<uint64_t, uint32_t>> keys;
  for (uint32_t index = 0; index < run.functions.size(); ++index) {
    const Function& function = run.functions[index];
    keys.emplace_back(
        find_sum(choice.by_inclusive ? function.inclusive : function.self, metric).value_or(0),
        index);
  }
  std::ranges::stable_sort(keys, std::greater(), &std::pair<uint64_t, uint32_t>::first);
  std::vector<uint32_t> order;
  order.reserve(keys.size());
  for (const auto& [cost, index] : keys) order.push_back(index);
  return order;
}

void note_more(size_t all, Document::Part& part) {
  if (all <= part.grid.rows.size()) return;
  part.notes.push_back(with_commas(all - part.grid.rows.size()) + " more; --all shows them");
}

class ProfileParts {
 public:
  ProfileParts(const Run& run, const ProfileChoice& choice)
      : run_(run),
        profile_(*run.profile),
        choice_(choice),
        metric_(metric_of(profile_, choice)),
        name_(profile_.metrics[metric_].name),
        total_(total_of(run, name_)),
        order_(ranked(run, choice)) {
    std::erase_if(order_, [&](uint32_t index) {
      return find_sum(run.functions[index].self, profile_.metrics.front().name).value_or(0) == 0;
    });
  }

  [[nodiscard]] Document::Part totals() const {
    Document::Part part{"", {{{""}, {"total", true}, {"source"}, {""}}}};
    for (const Profile::Metric& metric : profile_.metrics) {
      const Counter* const counter = find_counter(run_.counters, metric.name);
      const Counter total{.value = static_cast<double>(total_of(run_, metric.name)),
                          .bound = metric.bound,
                          .unit = metric.name == "ns" ? "ns" : ""};
      part.grid.rows.push_back(
          {{metric.name == "ns" ? "CPU time" : metric.name},
           {value_text({.counter = total}, Alphabet::Ascii), Style::Bold},
           {std::string(to_string(metric.source)), Style::Faint},
           {counter != nullptr ? counter->model + counter->native_event : "", Style::Faint}});
    }
    if (profile_.lost_samples) {
      part.grid.rows.push_back({{"lost samples"},
                                {with_commas(*profile_.lost_samples)},
                                {"measured", Style::Faint},
                                {}});
    }
    for (const Counter& counter : run_.counters) {
      if (counter.value) continue;
      part.grid.rows.push_back({{counter.name},
                                {"-", Style::Faint},
                                {"unavailable", Style::Faint},
                                {counter.reason, Style::Faint}});
    }
    return part;
  }

  [[nodiscard]] Document::Part flat() const {
    Document::Part part{
        fmt::format("Functions by {} {}", choice_.by_inclusive ? "inclusive" : "self", title())};
    std::vector<Grid::Heading>& headings = part.grid.headings;
    headings = {{"self", true}, {"", true}};
    if (profile_.has_calls)
      headings.insert(headings.end(), {{"inclusive", true}, {"", true}, {"calls", true}});
    for (const Profile::Metric& metric : profile_.metrics) {
      if (metric.name != name_) headings.push_back({metric.name, true});
    }
    headings.insert(headings.end(), {{"static", true}, {"function"}, {"where"}});
    size_t own = 0;
    for (const uint32_t index : order_) {
      // In a short run the loader would leave no room for the user's own functions.
      const bool is_wanted = profile_.bodies[index].is_user && own++ < choice_.most_rows / 2;
      if (is_wanted || part.grid.rows.size() < choice_.most_rows)
        part.grid.rows.push_back(flat_row(index));
    }
    note_more(order_.size(), part);
    if (profile_.has_calls)
      part.notes.emplace_back("static: its instructions that ran, of those in the file");
    return part;
  }

  [[nodiscard]] Document::Part graph(const std::vector<uint32_t>& functions) const {
    Document::Part part{"Call graph: callers above each function, callees below",
                        {{{"inclusive", true}, {"", true}, {"calls", true}, {"function"}}}};
    for (const uint32_t index : functions) {
      const Function& function = run_.functions[index];
      if (!part.grid.rows.empty()) part.grid.rows.emplace_back(4);
      add_neighbours(index, &Profile::Call::callee, &Profile::Call::caller, "  < ", part.grid);
      const uint64_t inclusive = find_sum(function.inclusive, name_).value_or(0);
      part.grid.rows.push_back({{inclusive_text(inclusive), Style::Bold},
                                {percent_text(inclusive, total_), Style::Faint},
                                {optional_text(function.calls), Style::Bold},
                                {function.name, Style::Bold}});
      add_neighbours(index, &Profile::Call::caller, &Profile::Call::callee, "  > ", part.grid);
    }
    return part;
  }

  [[nodiscard]] std::vector<uint32_t> hottest() const {
    constexpr size_t kRowsForEach = 3;
    const size_t count =
        std::min(order_.size(), std::max<size_t>(choice_.most_rows / kRowsForEach, 1));
    std::vector<uint32_t> chosen = order_;
    std::ranges::stable_partition(chosen,
                                  [&](uint32_t index) { return profile_.bodies[index].is_user; });
    chosen.resize(count);
    return chosen;
  }

  [[nodiscard]] Document::Part inlined() const {
    std::vector<std::pair<const Profile::Inlined*, const Function*>> copies;
    for (size_t index = 0; index < run_.functions.size(); ++index) {
      for (const Profile::Inlined& copy : profile_.bodies[index].inlined) {
        if (is_shown(copy.inclusive, index)) copies.emplace_back(&copy, &run_.functions[index]);
      }
    }
    std::ranges::stable_sort(copies, std::greater(),
                             [](const auto& copy) { return copy.first->inclusive; });
    Document::Part part{
        "Inlined functions, which are part of their host's self " + title(0),
        {{{"self", true}, {"with nested", true}, {"", true}, {"function"}, {"inlined into"}}}};
    for (const auto& [copy, host] : copies) {
      if (part.grid.rows.size() == choice_.most_rows) break;
      part.grid.rows.push_back({{amount(copy->self, 0)},
                                {amount(copy->inclusive, 0)},
                                {percent_text(copy->inclusive, first_total_), Style::Faint},
                                {copy->name},
                                {host->name, Style::Faint}});
    }
    note_more(copies.size(), part);
    return part;
  }

  [[nodiscard]] Document::Part lines() const {
    std::vector<std::pair<const Profile::LineCost*, const Function*>> hot;
    for (size_t index = 0; index < run_.functions.size(); ++index) {
      for (const Profile::LineCost& line : profile_.bodies[index].lines) {
        if (choice_.focus.empty() || is_shown(line.cost, index))
          hot.emplace_back(&line, &run_.functions[index]);
      }
    }
    std::ranges::stable_sort(hot, std::greater(),
                             [](const auto& line) { return line.first->cost; });
    Document::Part part{"Lines by " + title(0),
                        {{{"self", true}, {"", true}, {"line"}, {"function"}}}};
    for (const auto& [line, function] : hot) {
      if (part.grid.rows.size() == choice_.most_rows) break;
      part.grid.rows.push_back(
          {{amount(line->cost, 0)},
           {percent_text(line->cost, first_total_), Style::Faint},
           {fmt::format("{}:{}", file_name(profile_.files[line->file].path), line->line)},
           {function->name, Style::Faint}});
    }
    return part;
  }

  [[nodiscard]] Document::Part threads() const {
    Document::Part part{
        "Threads",
        {{{"--thread", true}, {title(), true}, {"", true}, {"thread"}, {"costliest function"}}}};
    for (const Profile::Thread& thread : profile_.threads) {
      if (part.grid.rows.size() == choice_.most_rows) break;
      const auto self = [&](const Profile::Share& share) { return share.self[metric_]; };
      uint64_t sum = 0;
      for (const Profile::Share& share : thread.functions) sum += self(share);
      const auto most = std::ranges::max_element(thread.functions, {}, self);
      part.grid.rows.push_back(
          {{std::to_string(part.grid.rows.size() + 1), Style::Faint},
           {amount(sum, metric_)},
           {percent_text(sum, total_), Style::Faint},
           {thread.name},
           {most != thread.functions.end() ? run_.functions[most->function].name : ""}});
    }
    note_more(profile_.threads.size(), part);
    return part;
  }

 private:
  [[nodiscard]] std::string title(std::optional<size_t> metric = std::nullopt) const {
    const std::string& name = profile_.metrics[metric.value_or(metric_)].name;
    return name == "ns" ? "time" : name;
  }

  [[nodiscard]] std::string amount(uint64_t cost, size_t metric) const {
    if (profile_.metrics[metric].name != "ns") return with_commas(cost);
    return amount_text(static_cast<double>(cost), {.counter = {.unit = "ns"}}, Alphabet::Ascii);
  }

  [[nodiscard]] std::string inclusive_text(uint64_t cost) const {
    return (profile_.metrics[metric_].inclusive_bound == Bound::Neither ? "~" : "") +
           amount(cost, metric_);
  }

  /// A summary leaves out what is under a hundredth of the whole, or in a library under a tenth.
  [[nodiscard]] bool is_shown(uint64_t cost, size_t function) const {
    if (!choice_.focus.empty())
      return std::ranges::find(choice_.focus, function) != choice_.focus.end();
    return choice_.most_rows == SIZE_MAX ||
           cost >= first_total_ / (profile_.bodies[function].is_user ? 100 : 10);
  }

  [[nodiscard]] std::vector<Cell> flat_row(uint32_t index) const {
    const Function& function = run_.functions[index];
    const Profile::Body& body = profile_.bodies[index];
    const uint64_t self = find_sum(function.self, name_).value_or(0);
    std::vector<Cell> row = {{amount(self, metric_)}, {percent_text(self, total_), Style::Faint}};
    if (profile_.has_calls) {
      const uint64_t inclusive = find_sum(function.inclusive, name_).value_or(0);
      row.insert(row.end(), {{inclusive_text(inclusive)},
                             {percent_text(inclusive, total_), Style::Faint},
                             {optional_text(function.calls)}});
    }
    for (size_t metric = 0; metric < profile_.metrics.size(); ++metric) {
      if (metric == metric_) continue;
      row.push_back(
          {amount(find_sum(function.self, profile_.metrics[metric].name).value_or(0), metric)});
    }
    const bool has_both = body.instructions_run && function.static_instructions;
    row.insert(row.end(), {{(has_both ? with_commas(*body.instructions_run) + "/" : "") +
                                optional_text(function.static_instructions),
                            Style::Faint},
                           {function.name, body.is_user ? Style::Bold : Style::Plain},
                           {where_is(function), Style::Faint}});
    return row;
  }

  void add_neighbours(uint32_t function, uint32_t Profile::Call::*own,
                      uint32_t Profile::Call::*other, const std::string& sign, Grid& grid) const {
    struct Sum {
      uint32_t function = 0;
      uint64_t calls = 0;
      uint64_t nested = 0;
      uint64_t cost = 0;
    };
    std::map<uint32_t, Sum> by_function;
    for (const Profile::Call& call : profile_.calls) {
      if (call.*own != function || (call.caller == call.callee && own == &Profile::Call::callee))
        continue;
      Sum& sum = by_function[call.*other];
      sum = {call.*other, sum.calls + call.calls, sum.nested + call.nested,
             sum.cost + call.inclusive[metric_]};
    }
    std::vector<Sum> sums;
    sums.reserve(by_function.size());
    for (const auto& [key, sum] : by_function) sums.push_back(sum);
    std::ranges::stable_sort(sums, std::greater(), &Sum::cost);
    const size_t most =
        choice_.focus.empty() ? std::max<size_t>(choice_.most_rows / 3, 1) : SIZE_MAX;
    for (size_t index = 0; index < sums.size() && index < most; ++index) {
      const Sum& sum = sums[index];
      const bool is_recursive = sum.nested != 0 && sum.cost == 0;
      grid.rows.push_back(
          {is_recursive ? Cell{"recursive", Style::Faint} : Cell{inclusive_text(sum.cost)},
           {is_recursive ? "" : percent_text(sum.cost, total_), Style::Faint},
           {with_commas(sum.calls)},
           {sign + (sum.function != Profile::kNone ? run_.functions[sum.function].name
                                                   : "[start of a thread or handler]")}});
    }
    if (sums.size() <= most) return;
    grid.rows.push_back(
        {{}, {}, {}, {sign + "[" + with_commas(sums.size() - most) + " more]", Style::Faint}});
  }

  const Run& run_;
  const Profile& profile_;
  const ProfileChoice& choice_;
  size_t metric_;
  std::string name_;
  uint64_t total_;
  uint64_t first_total_ = total_of(run_, profile_.metrics.front().name);
  std::vector<uint32_t> order_;
};

Document::Part coverage_part(const Run& run, size_t most) {
  Document::Part part{"Coverage of your code, in this build",
                      {{{"functions", true},
                        {"", true},
                        {"lines", true},
                        {"", true},
                        {"branches", true},
                        {"", true},
                        {"file"}}}};
  const std::vector<Coverage> files = coverage_of(run);
  const auto add = [&](const Coverage& coverage, const Cell& name) {
    std::vector<Cell>& row = part.grid.rows.emplace_back();
    for (const Coverage::Part& each : {coverage.functions, coverage.lines, coverage.branches}) {
      row.push_back(
          {each.all != 0 ? with_commas(each.covered) + "/" + with_commas(each.all) : "-"});
      row.push_back({percent_text(each.covered, each.all), Style::Faint});
    }
    row.push_back(name);
  };
  for (const Coverage& file : files) {
    if (part.grid.rows.size() < most) add(file, {file.file.empty() ? "[no source]" : file.file});
  }
  note_more(files.size(), part);
  const Coverage total = total_of(files);
  if (files.size() > 1) add(total, {"total", Style::Bold});
  std::vector<std::string> missed;
  for (size_t index = 0; index < run.functions.size() && missed.size() < most; ++index) {
    const Profile::Body& body = run.profile->bodies[index];
    if (body.is_user && !body.covered.value_or(true)) missed.push_back(run.functions[index].name);
  }
  if (!missed.empty()) {
    const bool are_all = missed.size() == total.functions.all - total.functions.covered;
    part.notes.push_back("never ran: " + join(missed, ", ") + (are_all ? "" : ", ..."));
  }
  if (total.lines.unknown != 0) {
    part.notes.push_back("nothing is known of " + plural(total.lines.unknown, "more line"));
  }
  if (total.lines.all + total.lines.unknown == 0)
    part.notes.emplace_back("build with -g for lines and branches");
  return part;
}

}  // namespace

std::string where_is(const Function& function) {
  return function.file.empty() ? function.module
                               : file_name(function.file) + ":" + std::to_string(function.line);
}

Document profile_document(const Run& run, const ProfileChoice& choice) {
  const ProfileParts parts(run, choice);
  Document document{.title = "Profile of " + run.label,
                    .method = view_of(run).method,
                    .parts = {parts.totals()},
                    .warnings = run.warnings};
  const auto add = [&](Document::Part part) {
    if (!part.grid.rows.empty()) document.parts.push_back(std::move(part));
  };
  if (choice.focus.empty()) add(parts.flat());
  if (run.profile->has_calls)
    add(parts.graph(choice.focus.empty() ? parts.hottest() : choice.focus));
  add(parts.inlined());
  if (!run.profile->has_calls || !choice.focus.empty()) add(parts.lines());
  if (!choice.focus.empty()) return document;
  add(parts.threads());
  add(coverage_part(run, choice.most_rows));
  return document;
}

Grid profile_rows(const Run& run, const ProfileChoice& choice) {
  const Profile& profile = *run.profile;
  Grid grid{{{"name"},
             {"module"},
             {"file"},
             {"line", true},
             {"calls", true},
             {"static_instructions", true},
             {"instructions_run", true},
             {"covered"}}};
  for (const Profile::Metric& metric : profile.metrics) {
    grid.headings.insert(grid.headings.end(), {{"self_" + metric.name, true},
                                               {"inclusive_" + metric.name, true},
                                               {"source_" + metric.name}});
  }
  const auto plain = [](std::optional<uint64_t> number) {
    return Cell{number ? std::to_string(*number) : ""};
  };
  for (const uint32_t index : choice.focus.empty() ? ranked(run, choice) : choice.focus) {
    const Function& function = run.functions[index];
    const Profile::Body& body = profile.bodies[index];
    std::vector<Cell> row = {{function.name},
                             {function.module},
                             {function.file},
                             {function.line != 0 ? std::to_string(function.line) : ""},
                             plain(function.calls),
                             plain(function.static_instructions),
                             plain(body.instructions_run),
                             {!body.covered   ? ""
                              : *body.covered ? "yes"
                                              : "no"}};
    for (const Profile::Metric& metric : profile.metrics) {
      const std::string bound = metric.inclusive_bound != Bound::None
                                    ? ", " + std::string(to_string(metric.inclusive_bound))
                                    : "";
      row.insert(row.end(), {plain(find_sum(function.self, metric.name)),
                             plain(find_sum(function.inclusive, metric.name)),
                             {std::string(to_string(metric.source)) + bound}});
    }
    grid.rows.push_back(std::move(row));
  }
  return grid;
}

}  // namespace harness
