#include "harness/cli/profile/showing.hpp"

#include <algorithm>

#include "harness/analysis/compare/function_changes.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/cli/arguments.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/compare_markdown.hpp"
#include "harness/report/compare_rows.hpp"
#include "harness/report/compare_text.hpp"
#include "harness/report/html/page.hpp"
#include "harness/report/memory/memory_view.hpp"
#include "harness/report/profile/annotation.hpp"
#include "harness/report/profile/coverage_view.hpp"
#include "harness/report/profile/exports.hpp"
#include "harness/report/profile/profile_view.hpp"
#include "harness/report/size/size_formats.hpp"
#include "harness/report/stat_text.hpp"

namespace harness::cli {
namespace {

std::vector<uint32_t> find_functions(const Run& run, const std::string& name) {
  std::vector<uint32_t> found;
  for (uint32_t index = 0; index < run.functions.size(); ++index) {
    const Function& function = run.functions[index];
    const std::string& symbol = function.symbol.empty() ? function.name : function.symbol;
    if (function.name == name || (!symbol.ends_with("@plt") && names_symbol(name, symbol)) ||
        std::ranges::any_of(run.profile->bodies[index].folded,
                            [&](const std::string& each) { return names_symbol(name, each); }))
      found.push_back(index);
  }
  return found;
}

std::vector<uint32_t> functions_named(const Run& run, const std::string& name) {
  std::vector<uint32_t> found = find_functions(run, name);
  if (!found.empty()) return found;
  std::vector<std::string> names;
  for (size_t index = 0; index < run.functions.size(); ++index) {
    const Function& function = run.functions[index];
    names.push_back(function.symbol.empty() ? function.name : plain_name(function.symbol));
    for (const Profile::Inlined& copy : run.profile->bodies[index].inlined) {
      if (copy.name != name && !copy.name.starts_with(name + "(")) continue;
      throw Error(quote(name) + " ran only inlined", "name its host, " + quote(function.name));
    }
  }
  const std::string guess = did_you_mean(near_names(name, names));
  throw Error("the profile has no function " + quote(name),
              guess.empty() ? "--all lists those that ran" : guess);
}

ProfileChoice choice_of(const Run& run, const ShowOptions& options) {
  ProfileChoice choice{.most_rows = most_rows(options.output)};
  std::vector<std::string> keys = {"self"};
  if (run.profile->has_calls) keys.emplace_back("inclusive");
  for (const Profile::Metric& metric : run.profile->metrics) keys.push_back(metric.name);
  for (const std::string_view key :
       split(options.sort.empty() ? std::string_view("self") : options.sort, ',')) {
    if (std::ranges::find(keys, key) == keys.end()) {
      throw Error("the profile cannot be sorted by " + quote(key),
                  "choose from " + join(keys, ", "));
    }
    if (key == "inclusive") choice.by_inclusive = true;
    if (key != "self" && key != "inclusive") choice.metric = key;
  }
  for (const std::string& name : options.functions) {
    for (const uint32_t function : functions_named(run, name)) choice.focus.push_back(function);
  }
  return choice;
}

void add_annotations(const Run& run, const ShowOptions& options, Document& document) {
  profile::Listings listings(options.folders);
  for (const std::string& name : options.sources) {
    const size_t before = document.parts.size();
    const std::string end = "/" + (name.starts_with("./") ? name.substr(2) : name);
    for (uint32_t index = 0; index < run.profile->files.size(); ++index) {
      const Profile::File& file = run.profile->files[index];
      if (file.path != name && !file.path.ends_with(end) && file.path != real_path(name)) continue;
      document.parts.push_back(source_part(run, index, listings));
    }
    if (document.parts.size() != before) continue;
    if (find_functions(run, name).empty() && (contains(name, "/") || file_exists(name))) {
      throw Error("the profile has no lines of " + quote(name),
                  profile_view::remedy_for_lines(run));
    }
    for (const uint32_t function : functions_named(run, name)) {
      document.parts.push_back(function_source_part(run, function, listings));
    }
  }
  for (const std::string& name : options.disassemblies) {
    for (const uint32_t function : functions_named(run, name)) {
      document.parts.push_back(disassembly_part(run, function, listings));
    }
  }
}

Document document_of(const Run& run, const ShowOptions& options) {
  Document document = profile_document(run, choice_of(run, options));
  const bool annotates = !options.sources.empty() || !options.disassemblies.empty();
  if (annotates && options.functions.empty()) document.parts.resize(1);
  add_annotations(run, options, document);
  return document;
}

/// What a run has beyond its counters, in text or Markdown.
std::string render_details(const Run& run, const ShowOptions& options, const ReportOutput& output) {
  const bool is_text = output.format() == "text";
  const auto render = [&](const Document& document) {
    return is_text ? render_text(document, output.painter()) : render_markdown(document);
  };
  std::vector<std::string> parts;
  if (run.profile) parts.push_back(render(document_of(run, options)));
  if (run.size_detail) {
    SizeView view = overview_of(*run.size_detail, options.output.top);
    parts.push_back(
        is_text ? render_text(std::move(view), output.painter(), page_width(!options.output.path))
                : render_markdown(view));
  }
  if (run.memory_detail) parts.push_back(render(memory_document(run, most_rows(options.output))));
  return join(parts, "\n");
}

std::string render_tables(const Result& result, const Comparison& comparison,
                          const ShowOptions& options, const ReportOutput& output) {
  const bool is_text = output.format() == "text";
  const Run& first = result.runs.front();
  const bool is_alone = result.runs.size() == 1;
  std::vector<std::string> parts;
  if (is_alone && is_text && !first.profile && !first.size_detail && !first.memory_detail &&
      first.size.empty()) {
    return render_text(view_of(first), output.painter());
  }
  const bool has_details = first.profile || first.size_detail || first.memory_detail;
  if (!is_alone || !has_details || !first.regions.empty() ||
      (!first.profile && !first.counters.empty())) {
    parts.push_back(is_text ? render_text(view_of(comparison, locale_alphabet()), output.painter(),
                                          page_width(!options.output.path))
                            : render_markdown(view_of(comparison, Alphabet::Unicode)));
  }
  for (const Run& run : result.runs) {
    if (std::string details = render_details(run, options, output); !details.empty())
      parts.push_back(std::move(details));
  }
  return join(parts, "\n");
}

std::string render_export(const Result& result, const std::string& format, bool is_one_thread) {
  std::vector<const Run*> runs;
  for (const Run& run : result.runs) {
    if (run.profile) runs.push_back(&run);
  }
  if (runs.empty())
    throw Error("--format " + format + " needs a profile", "save one with harness profile --save");
  if (format == "folded") return render_folded(runs);
  if (format == "trace") {
    std::erase_if(runs, [](const Run* run) { return run->profile->timeline.tracks.empty(); });
    if (runs.empty())
      throw Error("the profile has no timeline",
                  "instrument the program with --timeline N, and a clock that runs");
    return render_trace(runs);
  }
  if (format == "callgrind") {
    if (runs.size() > 1) throw Error("a Callgrind file holds one profile", "name one result");
    return render_callgrind(*runs.front());
  }
  std::string text;
  for (const Run* run : runs) text += render_lcov(*run);
  if (!text.empty()) return text;
  throw Error("the profile has no coverage of lines",
              is_one_thread ? "drop --thread" : profile_view::remedy_for_lines(*runs.front()));
}

/// The option that only a profile has a use for, if one was given.
std::string profile_option(const ShowOptions& options) {
  return !options.functions.empty()       ? "--function"
         : !options.sources.empty()       ? "--annotate"
         : !options.disassemblies.empty() ? "--disassemble"
         : !options.sort.empty()          ? "--sort"
         : options.thread                 ? "--thread"
                                          : "";
}

Result of_one_thread(const Result& result, size_t thread) {
  Result part;
  for (const Run& run : result.runs) {
    const size_t threads = run.profile ? std::max<size_t>(run.profile->threads.size(), 1) : 0;
    if (thread > threads) {
      throw Error(quote(run.label) + " has a profile of " + plural(threads, "thread"),
                  "give --thread a number from its list");
    }
    part.runs.push_back(threads == 1 ? run : only_thread(run, thread - 1));
  }
  return part;
}

}  // namespace

OptionGroup show_options(ShowOptions& options) {
  return {
      "What to show of a profile",
      {{"--sort", "KEY,...",
        "Order functions by self or inclusive, and by a metric: inclusive,cycles",
        [&](Given keys) { options.sort = parse_text("--sort", keys); },
        one_of({"self", "inclusive", "instructions", "cycles"})},
       {"--thread", "N", "Show one thread, by its number in the list",
        [&](Given number) {
          options.thread = static_cast<size_t>(parse_count("--thread", number, 1));
        }},
       {"--function", "NAME", "Show this function's callers, callees and lines",
        [&](Given name) { options.functions.push_back(parse_text("--function", name)); }},
       {"--annotate", "NAME", "Show the source of a function or a file, with counts",
        [&](Given name) { options.sources.push_back(parse_text("--annotate", name)); }},
       {"--disassemble", "NAME", "Show a function's instructions, with counts",
        [&](Given name) { options.disassemblies.push_back(parse_text("--disassemble", name)); }},
       {"--search", "DIR", "Look there for sources and programs that have moved",
        [&](Given folder) { options.folders.push_back(parse_text("--search", folder)); }},
       {"--no-source", "", "Leave source text and code out of an HTML page",
        [&](Given) { options.with_source = false; }}}};
}

void check_show_options(const ShowOptions& options, const ReportOutput& output) {
  const std::string& format = output.format();
  if (options.thread && (!options.sources.empty() || !options.disassemblies.empty())) {
    throw Error("lines and instructions are counted only for all threads together",
                "drop --thread");
  }
  if (format == "text" || format == "md") return;
  const char* const unused = !options.sources.empty()         ? "--annotate"
                             : !options.disassemblies.empty() ? "--disassemble"
                             : format == "csv"                ? nullptr
                             : !options.functions.empty()     ? "--function"
                             : !options.sort.empty()          ? "--sort"
                                                              : nullptr;
  if (unused != nullptr) refuse_together(true, unused, "--format " + format);
}

std::string render_result(const Result& result, const std::vector<std::string>& origins,
                          const ShowOptions& options, const ReportOutput& output) {
  const std::string option = profile_option(options);
  if (!option.empty() &&
      std::ranges::none_of(result.runs, [](const Run& run) { return run.profile != nullptr; })) {
    throw Error(option + " needs a profile", "save one with harness profile --save");
  }
  const Result part = options.thread ? of_one_thread(result, *options.thread) : Result{};
  const Result& shown = options.thread ? part : result;
  const std::string& format = output.format();
  if (format == "callgrind" || format == "folded" || format == "lcov" || format == "trace")
    return render_export(shown, format,
                         options.thread && result.runs.front().profile->threads.size() > 1);
  const Run& first = shown.runs.front();
  if (format == "csv" && shown.runs.size() == 1 && first.profile) {
    Grid grid = profile_rows(first, choice_of(first, options));
    grid.rows.resize(std::min(grid.rows.size(), options.output.top.value_or(SIZE_MAX)));
    return render_csv(grid);
  }
  const Comparison comparison = arrange(shown, {origins, options.baseline});
  if (format == "csv") return render_csv(rows_of(comparison, {}));
  if (format == "html") return render_html(comparison, {options.folders, options.with_source});
  return render_tables(shown, comparison, options, output);
}

}  // namespace harness::cli
