#include <unistd.h>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/size/size_parts.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/model/result_json.hpp"
#include "harness/report/compare_markdown.hpp"
#include "harness/report/compare_text.hpp"

namespace harness::cli {
namespace {

constexpr int kLimitBroke = 1;
constexpr int kNotJudged = 2;

void check_not_an_input(const std::string& path, const SizeOptions& options) {
  for (const Arguments* inputs : {&options.files, &options.maps}) {
    for (const std::string& input : *inputs) {
      if (identity_of(input) == identity_of(path)) {
        throw Error(quote(path) + " is an input itself", "write to another file");
      }
    }
  }
}

}  // namespace

SizeOutput::SizeOutput(const SizeOptions& options)
    : options_(options), format_(format_of(options.output)) {
  limits_of(options.output);
  const std::string report = options.output.path.value_or(  // a result has its stream to itself
      options.save_path == "/dev/stdout" ? "/dev/stderr" : "/dev/stdout");
  if (report != "/dev/stdout") {
    check_not_an_input(report, options);
    report_file_.emplace(report);
  }
  if (!options.save_path) return;
  check_not_an_input(*options.save_path, options);
  if (report != "/dev/null" && (report == *options.save_path ||
                                (report_file_ && identity_of(report) == identity_of(*options.save_path)))) {
    throw Error("the report and the result would both go to " + quote(report),
                "send one elsewhere, as with -o /dev/null");
  }
  result_file_.emplace(*options.save_path);
}

Painter SizeOutput::painter() const {
  return report_file_ ? Painter(false) : painter_for(STDOUT_FILENO);
}

size_t SizeOutput::width() const { return page_width(!report_file_); }

int SizeOutput::finish(const Result& result, const std::string& report) const {
  const std::vector<Limit> limits = limits_of(options_.output);
  if (limits.empty()) return finish(result, report, nullptr);
  std::vector<std::string> origins(result.runs.size());
  if (origins.size() > 1) origins.front() = options_.files.front();
  const Comparison comparison = arrange(result, {origins, "", true});
  const Verdict verdict = apply_limits(comparison, limits);
  return finish(result, report, &verdict);
}

int SizeOutput::finish(const Result& result, const std::string& report,
                       const Verdict* verdict) const {
  if (result_file_) result_file_->replace(to_json(result));
  const auto write = [&](const std::string& text) {
    report_file_ ? report_file_->replace(text) : print(text);
  };
  if (verdict == nullptr) {
    write(report);
    return EXIT_SUCCESS;
  }
  const GateView view = view_of(*verdict, locale_alphabet());
  write(format_ == Format::Csv        ? report
        : format_ == Format::Markdown ? render_markdown(view_of(*verdict, Alphabet::Unicode)) + report
                                      : report + "\n" + render_text(view, painter()));
  if (format_ == Format::Csv || (options_.output.path.value_or("/dev/stderr") != "/dev/stderr" && report_file_)) {
    print_to_stderr(render_text(view, painter_for(STDERR_FILENO)));
  }
  if (verdict->ruling == Ruling::Undecided) return kNotJudged;
  return verdict->ruling == Ruling::Broke ? kLimitBroke : EXIT_SUCCESS;
}

}  // namespace harness::cli
