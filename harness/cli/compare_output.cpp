#include "harness/cli/compare_output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <exception>

#include "harness/base/error.hpp"
#include "harness/base/process.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/compare_markdown.hpp"
#include "harness/report/compare_rows.hpp"
#include "harness/report/compare_text.hpp"

namespace harness::cli {
namespace {

using Format = CompareOutputOptions::Format;

constexpr int kLimitBroke = 1;
constexpr int kNotMeasured = 2;

std::optional<Format> format_named(const std::string& name) {
  if (name == "text") return Format::Text;
  if (name == "md" || name == "markdown") return Format::Markdown;
  if (name == "csv") return Format::Csv;
  return std::nullopt;
}

int status_of(const Comparison& comparison, const Verdict& verdict) {
  const bool is_whole =
      std::all_of(comparison.sides.begin(), comparison.sides.end(),
                  [](const Side& side) { return !has_failed(side) && side.run->complete; });
  if (!is_whole || verdict.ruling == Ruling::Undecided) return kNotMeasured;
  return verdict.ruling == Ruling::Broke ? kLimitBroke : EXIT_SUCCESS;
}

std::string render(const Comparison& comparison, const Verdict* verdict, Format format,
                   bool is_standard_output) {
  if (format == Format::Csv)
    return render_csv(rows_of(comparison, verdict != nullptr ? *verdict : Verdict{}));
  if (format == Format::Markdown) {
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

Format format_of(const CompareOutputOptions& options) {
  const std::string path = lower_case(options.path.value_or(""));
  if (options.format || !contains(path, ".")) return options.format.value_or(Format::Text);
  return format_named(path.substr(path.rfind('.') + 1)).value_or(Format::Text);
}

std::vector<Limit> limits_of(const CompareOutputOptions& options) {
  std::vector<Limit> limits;
  limits.reserve(options.limits.size());
  for (const std::string& text : options.limits) limits.push_back(parse_limit(text));
  return limits;
}

Alphabet locale_alphabet() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = lower_case(lookup(current_environment(), name).value_or(""));
    if (locale.empty()) continue;
    return contains(locale, "utf-8") || contains(locale, "utf8") ? Alphabet::Unicode
                                                                 : Alphabet::Ascii;
  }
  return Alphabet::Ascii;
}

size_t page_width(bool is_standard_output) {
  constexpr size_t kNarrowest = 40;
  constexpr size_t kUsual = 120;
  std::optional<size_t> width =
      parse_number<size_t>(lookup(current_environment(), "COLUMNS").value_or(""));
  winsize size{};
  if (!width && is_standard_output && ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
    width = size.ws_col;
  return width > 0U ? std::max(*width, kNarrowest) : kUsual;
}

std::vector<Option> compare_output_options(CompareOutputOptions& options) {
  return {
      {"--baseline", "RUN",
       "What ratios are to: a label, a number or a file; the default is the first",
       [&](Given run) { options.baseline = parse_text("--baseline", run); }},
      {"--limit", "LIMIT", "Exit with 1 beyond it: 'instructions=+1%', 'instructions@REGION=5000'",
       [&](Given limit) { options.limits.push_back(limit); }},
      {"--format", "FORMAT", "text, md or csv; the default follows the name given to -o",
       [&](Given name) {
         options.format = format_named(lower_case(name));
         if (!options.format)
           throw Error("unknown format " + quote(name), "choose text, md or csv");
       }},
      {"-o,--output", "FILE", "Write the comparison there",
       [&](Given path) { options.path = parse_output("-o", path); }},
  };
}

CompareOutput::CompareOutput(CompareOutputOptions options, const std::vector<std::string>& inputs)
    : options_(std::move(options)) {
  limits_of(options_);
  if (options_.path == "/dev/stdout") options_.path.reset();
  if (!options_.path) return;
  for (const std::string& input : inputs) {
    if (identity_of(input) == identity_of(*options_.path)) {
      throw Error(quote(*options_.path) + " is an input itself", "write to another file");
    }
  }
  file_.emplace(*options_.path);
}

int CompareOutput::finish(const Result& result, const std::vector<std::string>& origins) {
  if (result.runs.empty()) throw Error("there is nothing to compare", "name an input");
  std::vector<Limit> limits = limits_of(options_);
  Comparison comparison;
  std::exception_ptr failure;
  try {
    comparison = arrange(result, {origins, options_.baseline, !limits.empty()});
  } catch (const Error&) {
    // What was measured is worth showing, though not judging against a baseline nobody chose.
    failure = std::current_exception();
    limits.clear();
    comparison = arrange(result, {origins});
  }
  const Verdict verdict = apply_limits(comparison, limits);
  const Verdict* const shown = limits.empty() ? nullptr : &verdict;
  const Format format = format_of(options_);
  const std::string text = render(comparison, shown, format, !file_);
  file_ ? file_->replace(text) : print(text);
  if (format == Format::Csv || (file_ && options_.path != "/dev/stderr"))
    log_problems(comparison, shown);
  if (failure) std::rethrow_exception(failure);
  return status_of(comparison, verdict);
}

}  // namespace harness::cli
