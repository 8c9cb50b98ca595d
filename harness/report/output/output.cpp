#include "harness/report/output/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/report/compare/compare_view.hpp"
#include "harness/report/output/terminal.hpp"
#include "harness/result/json/result_json.hpp"

namespace harness {
namespace {

using FormatKind = Format::Kind;

const Format& text_format() { return *formats_for({}).front(); }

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

void check_output_options(const OutputOptions& options, const std::vector<std::string>& inputs) {
  refuse_together(options.separator && options.json, "-x", "-j");
  refuse_together((options.separator || options.json) && options.format != nullptr,
                  options.json ? "-j" : "-x", "--format");
  if (options.append && !options.path)
    throw Error("--append has no file to add to", "name one with -o");
  for (const auto& path : {options.path, options.save_path}) {
    if (path) refuse_input_as_output(*path, inputs);
  }
  if (options.path && options.save_path && !options.save_path->starts_with("/dev/") &&
      identity_of(*options.path) == identity_of(*options.save_path)) {
    throw Error("-o and --save both name " + quote(*options.save_path), "give each its own file");
  }
}

const Format& choose_format(const OutputOptions& options) {
  if (options.separator || options.json) return perf_format();
  if (options.format != nullptr) return *options.format;
  const std::string name = file_name(options.path.value_or(""));
  if (lower_case(name).ends_with(".json"))
    print_warning(quote(name) + " will hold text; --save writes the result as JSON");
  const Format* const format = format_of_file(name);
  if (format == nullptr) return text_format();
  try {
    check_fit(*format, options.parts);
    refuse_together(options.append && format->kind == FormatKind::Page, "--append", "a page");
    return *format;
  } catch (const Error& error) {
    if (!options.is_like_perf) throw;
    // perf writes to a file of any name, and scripts that were written for it must keep working.
    print_warning(quote(name) + " will hold text, since " + error.cause());
    return text_format();
  }
}

}  // namespace

void refuse_input_as_output(const std::string& path, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (!input.empty() && identity_of(path) == identity_of(input))
      throw Error(quote(path) + " is the input itself", "write to another file");
  }
}

Output::Output(OutputOptions options, const std::vector<std::string>& inputs)
    : options_(std::move(options)) {
  check_output_options(options_, inputs);
  format_ = &choose_format(options_);
  const bool is_one_document = format_->kind == FormatKind::Page || format_->name == "gbench";
  refuse_with_format(options_.append && is_one_document, "--append");

  // A result on standard output has that to itself. Otherwise `-o -` differs from no -o only in
  // perf's formats, where it gets the headers that a file gets.
  const bool saves_to_stdout = options_.save_path == "/dev/stdout";
  const bool follows_perf = options_.is_like_perf || format_->kind == FormatKind::Perf;
  if (options_.path == "/dev/stdout" && (saves_to_stdout || !follows_perf)) options_.path.reset();
  stream_ = saves_to_stdout || options_.is_like_perf ? STDERR_FILENO : STDOUT_FILENO;

  if (options_.path) report_file_.emplace(*options_.path, options_.append);
  if (options_.save_path) result_file_.emplace(*options_.save_path);
  if (report_file_ && options_.is_like_perf) first_line_ = started_on();
}

void Output::refuse_with_format(bool is_given, const std::string& option) const {
  const bool is_from_name = options_.format == nullptr && options_.path;
  refuse_together(
      is_given, option,
      is_from_name ? "-o " + quote(*options_.path) : "--format " + std::string(format_->name));
}

RenderOptions Output::render_options() const {
  const bool is_plain = report_file_ || format_->kind == FormatKind::Perf;
  return {.painter = is_plain ? Painter(false) : painter_for(stream_),
          .charset = locale_charset(),
          .width = page_width(report_file_ ? -1 : stream_),
          .shows_all = options_.top == SIZE_MAX,
          .separator = options_.separator.value_or(""),
          .first_line = first_line_,
          .is_file = report_file_ || is_regular_file(stream_),
          .announced = report_file_ ? std::vector<std::string>() : announced_};
}

void Output::emit(const Report& report) {
  const std::string text = format_->render(report, render_options());
  first_line_.clear();
  if (report_file_) return report_file_->write(text);
  stream_ == STDOUT_FILENO ? print(text) : print_to_stderr(text);
}

void Output::announce(const std::vector<std::string>& warnings) {
  print_to_stderr(render_text(remarks_of(Remark::Kind::Warning, warnings), render_options().painter,
                              format_->kind == FormatKind::Perf ? "# " : "harness: "));
  append(announced_, warnings);
}

void Output::log(const Report& report) const {
  const auto is_new = [&](const std::string& warning) { return !is_among(warning, announced_); };
  if (format_->kind == FormatKind::Perf) {
    // Scripts read every line of these formats, so only what bears on the numbers is said.
    for (const StatView& view : report.counters) {
      for (const Remark& remark : view.remarks) {
        if (remark.kind == Remark::Kind::Warning && is_new(remark.text))
          print_to_stderr(render_text(Remarks{remark}, Painter(false), "# "));
      }
    }
    return;
  }
  const bool is_prose = format_->kind == FormatKind::Prose;
  for (const std::string& warning : report.warnings) {
    if (!is_prose && is_new(warning)) print_warning(warning);
  }
  // The log of a CI job says why it failed, even if the report is in a file or has no sentences.
  if (is_prose && (!report_file_ || options_.path == "/dev/stderr")) return;
  const Painter painter = painter_for(STDERR_FILENO);
  if (report.logs_failures) {
    print_to_stderr(
        render_problems(view_of(comparison_of(report), locale_charset()), painter, "harness: "));
  }
  if (report.verdict != nullptr)
    print_to_stderr(
        render_text(view_of(*report.verdict, locale_charset(), options_.top == SIZE_MAX), painter));
}

void Output::write_interval(Duration elapsed, const std::vector<Counter>& counters) {
  const Duration start = std::exchange(last_interval_, elapsed).value_or(Duration::zero());
  try {
    emit({.counters = {view_of_interval(counters, static_cast<double>(start.count()),
                                        static_cast<double>(elapsed.count()))}});
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
}

void Output::save(const Result& result) {
  try {
    if (result_file_) result_file_->replace(to_json(result));
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
}

void Output::write(const Report& report) {
  emit(report);
  log(report);
  if (failure_) std::rethrow_exception(failure_);
}

void Output::write_runs(const Result& result) {
  save(result);
  const Report report = counters_report(result);
  const bool is_perf = format_->kind == FormatKind::Perf;
  try {
    // A script that adds up intervals must not meet the totals too.
    if (!result.runs.empty() && !(is_perf && last_interval_)) emit(report);
  } catch (const Error&) {
    print_to_stderr((is_perf ? *format_ : text_format())
                        .render(report, {.separator = options_.separator.value_or("")}));
    throw;
  }
  log(report);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace harness
