#include <unistd.h>

#include <algorithm>

#include "harness/cli/exit_status.hpp"
#include "harness/cli/size/size_parts.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/compare_markdown.hpp"
#include "harness/report/compare_text.hpp"
#include "harness/report/size/size_formats.hpp"

namespace harness::cli {
namespace {

std::vector<std::string> inputs_of(const SizeOptions& options) {
  std::vector<std::string> inputs = options.files;
  inputs.insert(inputs.end(), options.maps.begin(), options.maps.end());
  inputs.push_back(options.why_extract);
  return inputs;
}

bool goes_to_file(const ReportOptions& options) {
  return options.path && options.path != "/dev/stdout" && options.path != "/dev/stderr";
}

}  // namespace

SizeOutput::SizeOutput(const SizeOptions& options)
    : options_(options), output_(options.report, inputs_of(options)) {}

std::string SizeOutput::render(SizeView view, size_t least_width) const {
  if (output_.format() == "md") return render_markdown(view);
  return render_text(std::move(view), output_.painter(),
                     std::max(page_width(!goes_to_file(options_.report)), least_width));
}

int SizeOutput::finish(const Result& result, const std::string& report) const {
  if (options_.limits.empty()) return finish(result, report, nullptr);
  const Comparison comparison = arrange(result, {{""}, "", true});
  const Verdict verdict = apply_limits(comparison, options_.limits);
  return finish(result, report, &verdict);
}

int SizeOutput::finish(const Result& result, const std::string& report,
                       const Verdict* verdict) const {
  if (verdict == nullptr) {
    output_.finish(result, report);
    return EXIT_SUCCESS;
  }
  const GateView view = view_of(*verdict, locale_alphabet());
  if (output_.format() == "md") {
    output_.finish(result, render_markdown(view_of(*verdict, Alphabet::Unicode)) + report);
  } else {
    output_.finish(result,
                   is_sheet() ? report : report + "\n" + render_text(view, output_.painter()));
  }
  if (is_sheet() || goes_to_file(options_.report)) {
    print_to_stderr(render_text(view, painter_for(STDERR_FILENO)));
  }
  if (verdict->ruling == Ruling::Undecided) return kFailed;
  return verdict->ruling == Ruling::Broke ? kLimitBroke : EXIT_SUCCESS;
}

}  // namespace harness::cli
