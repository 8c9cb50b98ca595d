#include "harness/cli/run_output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/arguments.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/compare_markdown.hpp"
#include "harness/report/compare_rows.hpp"
#include "harness/report/perf_formats.hpp"
#include "harness/report/stat_text.hpp"
#include "harness/result/json/result_json.hpp"

namespace harness::cli {
namespace {

/// The line that perf starts a file with. Scripts skip it, and the blank one after it.
std::string started_on() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 64> text{};
  return "# started on " + std::string(trim(::ctime_r(&now, text.data())));
}

bool is_regular_file(int descriptor) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

void check_options(const OutputOptions& options, const std::string& input) {
  refuse_together(options.separator && options.json, "-x", "-j");
  refuse_together((options.separator || options.json) && !options.format.empty(),
                  options.json ? "-j" : "-x", "--format");
  if (options.append && !options.report_path)
    throw Error("--append has no file to add to", "name one with -o");
  check_outputs(options.report_path, options.save_path, {input});
}

}  // namespace

std::vector<Option> output_options(OutputOptions& output, const Formats& formats) {
  return {
      format_option(formats, output.format),
      {"-x,--field-separator", "SEP", "Print CSV in perf's field order",
       [&](Given text) { output.separator = text == "\\t" ? "\t" : parse_text("-x", text); }},
      {"-j,--json-output", "", "Print JSON lines as perf does", [&](Given) { output.json = true; }},
      output_option(output.report_path),
      {"--append", "", "Add to the file of -o", [&](Given) { output.append = true; }},
      save_option(output.save_path),
      label_option(output.label),
  };
}

RunOutput::RunOutput(OutputOptions options, const std::string& input)
    : options_(std::move(options)),
      painter_(options_.report_path || for_machines() ? Painter(false)
                                                      : painter_for(options_.stream)) {
  check_options(options_, input);
  const bool is_like_perf = options_.stream == STDERR_FILENO;
  // A result on standard output has that to itself.
  if (options_.save_path == "/dev/stdout") {
    if (options_.report_path == options_.save_path) options_.report_path.reset();
    options_.stream = STDERR_FILENO;
  }
  if (options_.report_path) report_file_.emplace(*options_.report_path, options_.append);
  if (options_.save_path) result_file_.emplace(*options_.save_path);
  if (!for_machines())
    format_ = choose_format(table_formats(), options_.format, options_.report_path);
  if (report_file_ && is_like_perf && format_ == "text") preamble_ = started_on();
}

void RunOutput::announce(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    print_to_stderr(render_remarks({{Remark::Kind::Warning, warning}},
                                   for_machines() ? "# " : "harness: ", painter_));
    announced_.push_back(warning);
  }
}

std::string RunOutput::render(const StatView& view) const {
  if (options_.separator) return render_perf_csv(view, *options_.separator);
  return options_.json ? render_perf_json(view) : render_text(view, painter_);
}

/// The header takes no line of its own where a script would not expect one: in JSON, after perf's
/// first line, or in a pipe while all is well.
std::string RunOutput::render_for_machines(const Run& run, const StatView& view) {
  const std::string header = perf_header(run, view);
  std::string rows = options_.json ? render_perf_json(view, header) : render(view);
  if (!preamble_.empty()) {
    preamble_ += " " + header;
    return rows;
  }
  const bool is_needed =
      report_file_ || is_regular_file(options_.stream) || !failure_of(run).empty();
  return is_needed && (!options_.json || rows.empty()) ? "# " + header + "\n" + rows : rows;
}

void RunOutput::write(const std::string& text) {
  if (!preamble_.empty()) preamble_ += "\n\n";
  if (report_file_) return report_file_->write(std::exchange(preamble_, {}) + text);
  options_.stream == STDOUT_FILENO ? print(text) : print_to_stderr(text);
}

void RunOutput::write_interval(Duration elapsed, const std::vector<Counter>& counters) {
  const Duration start = std::exchange(last_interval_, elapsed).value_or(Duration::zero());
  try {
    write(render(view_of_interval(counters, static_cast<double>(start.count()),
                                  static_cast<double>(elapsed.count()))));
  } catch (const Error&) {
    interval_failure_ = std::current_exception();  // the run is worth finishing
  }
}

void RunOutput::report(const Run& run) {
  StatView view = view_of(run);
  std::vector<Remark> unsaid = view.remarks;
  std::erase_if(unsaid, [&](const Remark& remark) {
    return std::find(announced_.begin(), announced_.end(), remark.text) != announced_.end();
  });
  if (!report_file_) view.remarks = unsaid;
  if (!for_machines()) return write(render(view));
  // A script that adds up intervals must not meet the totals too.
  if (!last_interval_) write(render_for_machines(run, view));
  // Scripts read every line of these formats, so only what bears on the numbers is said.
  std::erase_if(unsaid, [](const Remark& remark) { return remark.kind != Remark::Kind::Warning; });
  print_to_stderr(render_remarks(unsaid, "# ", painter_));
}

void RunOutput::tabulate(const Result& result) {
  const Comparison comparison = arrange(result, {});
  if (format_ == "md") return write(render_markdown(view_of(comparison, Alphabet::Unicode)));
  write(render_csv(rows_of(comparison, {})));
  for (const Run& run : result.runs) {
    for (const std::string& warning : run.warnings) {
      if (std::ranges::find(announced_, warning) == announced_.end()) print_warning(warning);
    }
  }
}

void RunOutput::finish(const Result& result) {
  std::exception_ptr failure = interval_failure_;
  size_t written = 0;
  try {
    if (format_ == "text") {
      for (; written < result.runs.size(); ++written) report(result.runs[written]);
    } else if (!result.runs.empty()) {
      tabulate(result);
    }
  } catch (const Error&) {
    failure = std::current_exception();
    for (; written < result.runs.size(); ++written)
      print_to_stderr(render(view_of(result.runs[written])));
  }
  if (result_file_) result_file_->replace(to_json(result));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace harness::cli
