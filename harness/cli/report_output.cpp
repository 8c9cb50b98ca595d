#include "harness/cli/report_output.hpp"

#include <unistd.h>

#include "harness/base/error.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/result/json/result_json.hpp"

namespace harness::cli {

std::vector<Option> report_options(ReportOptions& options, bool measures) {
  std::vector<Option> list = {
      {"--top", "N", "Show this many rows of each list",
       [&](Given count) { options.top = static_cast<size_t>(parse_count("--top", count, 1)); }},
      {"--all", "", "Show every row", [&](Given) { options.top = SIZE_MAX; }},
      format_option(options.formats, options.format),
      output_option(options.path)};
  if (!measures) return list;
  list.push_back(save_option(options.save_path));
  list.push_back(label_option(options.label));
  return list;
}

// A result on standard output has that to itself.
ReportOutput::ReportOutput(const ReportOptions& options, const std::vector<std::string>& inputs)
    : stream_(options.save_path == "/dev/stdout" ? STDERR_FILENO : STDOUT_FILENO) {
  check_outputs(options.path, options.save_path, inputs);
  if (options.path && options.path != "/dev/stdout") report_file_.emplace(*options.path);
  if (options.save_path) result_file_.emplace(*options.save_path);
  format_ = choose_format(options.formats, options.format, options.path);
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

void ReportOutput::log_warnings(const Result& result) const {
  if (format_ == "text" || format_ == "md") return;
  for (const Run& run : result.runs) {
    for (const std::string& warning : run.warnings) print_warning(warning);
  }
}

void ReportOutput::write(const std::string& report) const {
  if (report_file_) {
    report_file_->replace(report);
  } else {
    stream_ == STDOUT_FILENO ? print(report) : print_to_stderr(report);
  }
}

}  // namespace harness::cli
