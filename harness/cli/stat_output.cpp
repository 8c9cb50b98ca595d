#include "harness/cli/stat_output.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/model/result_json.hpp"
#include "harness/report/perf_formats.hpp"
#include "harness/report/stat_text.hpp"

namespace harness::cli {
namespace {

/// The two lines that perf starts a file with, and that scripts skip.
std::string started_on() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 64> text{};
  return "# started on " + std::string(::ctime_r(&now, text.data())) + "\n";
}

std::string identity_of(const std::string& path) {
  return real_path(path).value_or(real_path(folder_of(path)).value_or("") + "/" + file_name(path));
}

void check_distinct(const OutputOptions& options, const std::string& program) {
  for (const auto& path : {options.report_path, options.save_path}) {
    if (path && !program.empty() && identity_of(*path) == identity_of(program)) {
      throw Error(quote(*path) + " is the program itself", "write to another file");
    }
  }
  if (options.report_path && options.save_path && !options.save_path->starts_with("/dev/") &&
      identity_of(*options.report_path) == identity_of(*options.save_path)) {
    throw Error("-o and --save both name " + quote(*options.save_path), "give each its own file");
  }
}

}  // namespace

StatOutput::StatOutput(OutputOptions options, const std::string& program)
    : options_(std::move(options)),
      painter_(options_.report_path || for_machines() ? Painter(false)
                                                      : painter_for(STDERR_FILENO)) {
  check_distinct(options_, program);
  if (options_.report_path) {
    report_file_.emplace(*options_.report_path, options_.append);
    preamble_ = started_on();
  }
  if (options_.save_path) result_file_.emplace(*options_.save_path);
}

void StatOutput::announce(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    print_to_stderr(render_remarks({{Remark::Kind::Warning, warning}},
                                   for_machines() ? "# " : "harness: ", painter_));
    announced_.push_back(warning);
  }
}

std::string StatOutput::render(const StatView& view) const {
  if (options_.separator) return render_perf_csv(view, *options_.separator);
  return options_.json ? render_perf_json(view) : render_text(view, painter_);
}

void StatOutput::write(const std::string& text) {
  if (!report_file_) return print_to_stderr(text);
  report_file_->write(std::exchange(preamble_, {}) + text);
}

void StatOutput::write_interval(Duration elapsed, const std::vector<Counter>& counters) {
  const Duration start = std::exchange(last_interval_, elapsed).value_or(Duration::zero());
  try {
    write(render(view_of_interval(counters, static_cast<double>(start.count()),
                                  static_cast<double>(elapsed.count()))));
  } catch (const Error&) {
    interval_failure_ = std::current_exception();  // the run is worth finishing
  }
}

void StatOutput::report(const Run& run) {
  StatView view = view_of(run);
  std::vector<Remark> unsaid = view.remarks;
  std::erase_if(unsaid, [&](const Remark& remark) {
    return std::find(announced_.begin(), announced_.end(), remark.text) != announced_.end();
  });
  if (!report_file_) view.remarks = unsaid;
  // A script that adds up intervals must not meet the totals too.
  if (!(for_machines() && last_interval_)) write(render(view));
  if (!for_machines()) return;
  // Scripts read every line of these formats, so only what bears on the numbers is said.
  std::erase_if(unsaid, [](const Remark& remark) { return remark.kind != Remark::Kind::Warning; });
  print_to_stderr(render_remarks(unsaid, "# ", painter_));
}

void StatOutput::finish(const Run& run) {
  std::exception_ptr failure = interval_failure_;
  try {
    report(run);
  } catch (const Error&) {
    failure = std::current_exception();
    print_to_stderr(render(view_of(run)));
  }
  if (result_file_) result_file_->replace(to_json({{run}}));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace harness::cli
