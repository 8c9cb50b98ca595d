#include "harness/cli/compare_output.hpp"

#include <unistd.h>

#include <algorithm>
#include <exception>

#include "harness/base/error.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/exit_status.hpp"
#include "harness/cli/formats.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/compare_markdown.hpp"
#include "harness/report/compare_rows.hpp"
#include "harness/report/compare_text.hpp"
#include "harness/result/json/result_json.hpp"

namespace harness::cli {
namespace {

int status_of(const Comparison& comparison, const Verdict& verdict, bool allows_incomplete) {
  const bool is_whole =
      std::all_of(comparison.sides.begin(), comparison.sides.end(), [&](const Side& side) {
        return !has_failed(side) &&
               (side.run->complete || (allows_incomplete && may_be_excused(*side.run)));
      });
  if (!is_whole || verdict.ruling == Ruling::Undecided) return kFailed;
  return verdict.ruling == Ruling::Broke ? kLimitBroke : EXIT_SUCCESS;
}

std::string render(const Comparison& comparison, const Verdict* verdict, const std::string& format,
                   bool is_standard_output) {
  if (format == "csv")
    return render_csv(rows_of(comparison, verdict != nullptr ? *verdict : Verdict{}));
  if (format == "md") {
    return (verdict != nullptr ? render_markdown(view_of(*verdict, Alphabet::Unicode)) : "") +
           render_markdown(view_of(comparison, Alphabet::Unicode));
  }
  const Painter painter = is_standard_output ? painter_for(STDOUT_FILENO) : Painter(false);
  const Alphabet alphabet = locale_alphabet();
  return render_text(view_of(comparison, alphabet), painter, page_width(is_standard_output)) +
         (verdict != nullptr ? "\n" + render_text(view_of(*verdict, alphabet), painter) : "");
}

/// The log says why a job failed, even if the report is in a file or has no room for sentences.
void log_problems(const Comparison& comparison, const Verdict* verdict) {
  const Painter painter = painter_for(STDERR_FILENO);
  print_to_stderr(render_problems(view_of(comparison, locale_alphabet()), painter, "harness: "));
  if (verdict != nullptr)
    print_to_stderr(render_text(view_of(*verdict, locale_alphabet()), painter));
}

}  // namespace

std::vector<Option> compare_output_options(CompareOutputOptions& options) {
  return {
      baseline_option(options.baseline),
      {"--limit", "LIMIT", "Exit with 1 beyond it: 'instructions=+1%', 'instructions@REGION=5000'",
       [&](Given limit) { options.limits.push_back(parse_limit(limit)); }},
      {"--allow-incomplete", "", "Judge a run that is incomplete, if its exit status is 0",
       [&](Given) { options.allows_incomplete = true; }},
      format_option(table_formats(), options.format),
      output_option(options.path),
      save_option(options.save_path),
  };
}

CompareOutput::CompareOutput(CompareOutputOptions options, const std::vector<std::string>& inputs)
    : options_(std::move(options)) {
  check_outputs(options_.path, options_.save_path, inputs);
  // A result on standard output has that to itself.
  if (options_.path == "/dev/stdout") options_.path.reset();
  if (options_.save_path == "/dev/stdout" && !options_.path) options_.path = "/dev/stderr";
  if (options_.path) file_.emplace(*options_.path);
  if (options_.save_path) result_file_.emplace(*options_.save_path);
  format_ = choose_format(table_formats(), options_.format, options_.path);
}

int CompareOutput::finish(const Result& result, const std::vector<std::string>& origins) {
  if (result.runs.empty()) throw Error("there is nothing to compare", "name an input");
  std::vector<Limit> limits = options_.limits;
  Comparison comparison;
  std::exception_ptr failure;
  try {
    if (result_file_) result_file_->replace(to_json(result));
  } catch (const Error&) {
    failure = std::current_exception();  // the comparison is still worth showing
  }
  try {
    comparison = arrange(result, {origins, options_.baseline, !limits.empty()});
  } catch (const Error&) {
    // What was measured is worth showing, though not judging against a baseline nobody chose.
    failure = std::current_exception();
    limits.clear();
    comparison = arrange(result, {origins});
  }
  const Verdict verdict = apply_limits(comparison, limits, options_.allows_incomplete);
  const Verdict* const shown = limits.empty() ? nullptr : &verdict;
  const std::string text = render(comparison, shown, format_, !file_);
  file_ ? file_->replace(text) : print(text);
  if (format_ == "csv" || (file_ && options_.path != "/dev/stderr"))
    log_problems(comparison, shown);
  if (failure) std::rethrow_exception(failure);
  return status_of(comparison, verdict, options_.allows_incomplete);
}

}  // namespace harness::cli
