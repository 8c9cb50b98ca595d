#include "harness/cli/report/result_output.hpp"

#include "harness/base/error.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/result/profile.hpp"

namespace harness::cli {

OptionGroup selection_options(ProfileSelection& selection) {
  return {
      "What to show of a profile",
      {{"--sort", "KEY,...",
        "Order functions by self or inclusive, and by a metric: inclusive,cycles",
        [&](Given keys) { selection.sort = parse_text("--sort", keys); },
        one_of({"self", "inclusive", "instructions", "cycles"})},
       {"--thread", "N", "Show one thread, by its number in the list",
        [&](Given number) {
          selection.thread = static_cast<size_t>(parse_count("--thread", number, 1));
        }},
       {"--function", "NAME", "Show this function's callers, callees and lines",
        [&](Given name) { selection.functions.push_back(parse_text("--function", name)); }},
       {"--annotate", "NAME", "Show the source of a function or a file, with counts",
        [&](Given name) { selection.sources.push_back(parse_text("--annotate", name)); }},
       {"--disassemble", "NAME", "Show a function's instructions, with counts",
        [&](Given name) { selection.disassemblies.push_back(parse_text("--disassemble", name)); }},
       {"--search", "DIR", "Look there for sources and programs that have moved",
        [&](Given folder) { selection.search_folders.push_back(parse_text("--search", folder)); }},
       {"--no-source", "", "Leave source text and code out of an HTML page",
        [&](Given) { selection.with_source = false; }}}};
}

void check_selection(const ProfileSelection& selection, const Output& output) {
  if (selection.thread && (!selection.sources.empty() || !selection.disassemblies.empty())) {
    throw Error("lines and instructions are counted only for all threads together",
                "drop --thread");
  }
  const Format::Kind kind = output.format().kind;
  if (kind == Format::Kind::Prose) return;
  output.refuse_with_format(!selection.sources.empty(), "--annotate");
  output.refuse_with_format(!selection.disassemblies.empty(), "--disassemble");
  if (kind == Format::Kind::Sheet) return;
  output.refuse_with_format(!selection.functions.empty(), "--function");
  output.refuse_with_format(!selection.sort.empty(), "--sort");
}

void write_result(Output& output, const Result& result, const ProfileSelection& selection,
                  const Arrangement& arrangement) {
  const std::optional<Result> thread = select_thread(result, selection);
  Report report = result_report(thread ? *thread : result, selection, output.top());
  report.is_one_thread = thread && result.runs.front().profile->threads.size() > 1;
  if (!arrangement.origins.empty()) {
    report.comparison = arrange(*report.result, arrangement);
    // The command that saved these runs has logged their warnings, and a page shows them.
    if (output.format().kind == Format::Kind::Page) report.warnings.clear();
  }
  output.write(report);
}

}  // namespace harness::cli
