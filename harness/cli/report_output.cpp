#include "harness/cli/report_output.hpp"

#include <unistd.h>

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/model/result_json.hpp"

namespace harness::cli {
namespace {

/// Empty if the command has no such format. The name may be a file's extension.
std::string format_named(const ReportOptions& options, std::string_view name) {
  std::string format = lower_case(name);
  if (format == "markdown") format = "md";
  if (format == "htm") format = "html";
  if (format == "info") format = "lcov";
  const auto& known = options.formats;
  return std::find(known.begin(), known.end(), format) != known.end() ? format : "";
}

std::string format_of(const ReportOptions& options) {
  std::string format = options.format;
  const std::string name = file_name(options.path.value_or(""));
  if (format.empty() && contains(name, ".")) {
    format = format_named(options, name.substr(name.rfind('.') + 1));
  }
  if (format.empty() && name.starts_with("callgrind.out"))
    format = format_named(options, "callgrind");
  return format.empty() ? options.formats.front() : format;
}

}  // namespace

std::vector<Option> report_options(ReportOptions& options, bool measures) {
  const std::string formats = join(options.formats, ", ");
  std::vector<Option> list = {
      {"--top", "N", "Show this many rows of each list",
       [&](Given count) {
         options.most_rows = static_cast<size_t>(parse_count("--top", count, 1));
       }},
      {"--all", "", "Show every row", [&](Given) { options.most_rows = SIZE_MAX; }},
      {"--format", "FORMAT", formats + "; the default follows the name given to -o",
       [&options, formats](Given name) {
         options.format = format_named(options, name);
         if (options.format.empty()) {
           throw Error("unknown format " + quote(name), "choose one of " + formats);
         }
       }},
      {"-o,--output", "FILE", "Write the report there",
       [&](Given path) { options.path = parse_output("-o", path); }}};
  if (!measures) return list;
  list.push_back({"--save", "FILE", "Write the result as JSON",
                  [&](Given path) { options.save_path = parse_output("--save", path); }});
  list.push_back({"--label", "TEXT", "Name the run; the default is its program",
                  [&](Given label) { options.label = parse_text("--label", label); }});
  return list;
}

// A result on standard output has that to itself.
ReportOutput::ReportOutput(const ReportOptions& options, const std::vector<std::string>& inputs)
    : format_(format_of(options)),
      stream_(options.save_path == "/dev/stdout" ? STDERR_FILENO : STDOUT_FILENO) {
  check_outputs(options.path, options.save_path, inputs);
  if (options.path && options.path != "/dev/stdout") report_file_.emplace(*options.path);
  if (options.save_path) result_file_.emplace(*options.save_path);
}

Painter ReportOutput::painter() const {
  return report_file_ ? Painter(false) : painter_for(stream_);
}

void ReportOutput::finish(const Result& result, const std::string& report) const {
  finish(result, [&] { return report; });
}

void ReportOutput::finish(const Result& result,
                          const std::function<std::string()>& make_report) const {
  std::exception_ptr failure;
  try {
    if (result_file_) result_file_->replace(to_json(result));
  } catch (const Error&) {
    failure = std::current_exception();
  }
  write(make_report());
  if (failure) std::rethrow_exception(failure);
}

void ReportOutput::log_warnings(const Run& run) {
  for (const std::string& warning : run.warnings)
    print_to_stderr("harness: warning: " + printable(warning) + "\n");
}

void ReportOutput::write(const std::string& report) const {
  if (report_file_) {
    report_file_->replace(report);
  } else {
    stream_ == STDOUT_FILENO ? print(report) : print_to_stderr(report);
  }
}

}  // namespace harness::cli
