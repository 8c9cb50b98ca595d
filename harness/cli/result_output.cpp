#include "harness/cli/result_output.hpp"

#include "harness/base/error.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/result/profile.hpp"

namespace harness::cli {

OptionGroup selection_options(ProfileSelection& selection) {
  return {"What to show of a profile",
          {{"--sort", "KEY,...",
            "Order functions by self or inclusive, and by a metric: inclusive,cycles",
            set_text(selection.sort), one_of({"self", "inclusive", "instructions", "cycles"})},
           {"--thread", "N", "Show one thread, by its number in the list",
            [&](Value number) { selection.thread = static_cast<size_t>(parse_count(number, 1)); }},
           {"--function", "NAME", "Show this function's callers, callees and lines",
            add_text(selection.functions)},
           {"--annotate", "NAME", "Show the source of a function or a file, with counts",
            add_text(selection.sources)},
           {"--disassemble", "NAME", "Show a function's instructions, with counts",
            add_text(selection.disassemblies)},
           {"--search", "DIR", "Look there for sources and programs that have moved",
            add_text(selection.search_folders)},
           {"--no-source", "", "Leave source text and code out of an HTML page",
            set_flag(selection.with_source, false)}}};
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
  if (kind == Format::Kind::Table) return;
  output.refuse_with_format(!selection.functions.empty(), "--function");
  output.refuse_with_format(!selection.sort.empty(), "--sort");
}

void write_result(Output& output, const Result& result, const ProfileSelection& selection,
                  const Arrangement& arrangement) {
  const std::optional<Result> thread = select_thread(result, selection);
  Report report = result_report(thread ? *thread : result, selection, output.top());
  report.is_one_thread = thread && result.runs.front().profile->threads.size() > 1;
  // A profile that is shown by itself has its own tables of functions.
  Arrangement own = arrangement;
  own.has_functions = report.shows_comparison || !report.rows;
  if (!own.origins.empty() || !own.has_functions) report.comparison = arrange(*report.result, own);
  // The command that saved these runs has logged their warnings, and a page shows them.
  if (!own.origins.empty() && output.format().kind == Format::Kind::Page) report.warnings.clear();
  output.write(report);
}

}  // namespace harness::cli
