#include "harness/measure/compare/compare.hpp"

#include <fmt/format.h>

#include "harness/base/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/compare_options.hpp"
#include "harness/cli/progress.hpp"
#include "harness/cli/terminal.hpp"

namespace harness::cli {
namespace {

/// One line on the terminal that names the runs under way, and is wiped after the last.
void draw_status(const measure::Status& status) {
  const std::string text = fmt::format("[{}/{}] {} {}", status.done, status.total, status.activity,
                                       printable(join(status.running, ", ")));
  // Wrapping is off meanwhile, so that a long line stays one line.
  print_to_stderr(status.running.empty() ? "\r\x1b[K" : "\r\x1b[K\x1b[?7l" + text + "\x1b[?7h\r");
}

void print_message(const std::string& label, std::string_view message) {
  if (message.ends_with('\n')) message.remove_suffix(1);
  std::string text = "harness: " + printable(label) + ":\n";
  for (const std::string_view line : split(message, '\n')) text += printable(line) + "\n";
  print_to_stderr(text);
}

}  // namespace

int run_compare(const Arguments& arguments) {
  const std::optional<CompareOptions> options = parse_compare_options(arguments);
  if (!options) return EXIT_SUCCESS;
  Words read = options->inputs;
  append(read, options->copied);
  if (!options->input.empty()) read.push_back(options->input);
  Output output(options->output, read);
  const std::vector<measure::Input> inputs = measure::read_inputs(*options);
  ResultParts parts;
  for (const measure::Input& input : inputs) parts.merge(result_parts_of(input.runs));
  output.require(parts);

  const bool shows_status = options->progress && Progress::possible();
  const measure::Compared compared =
      measure::compare(*options, inputs, shows_status ? draw_status : nullptr);
  for (const auto& [label, text] : compared.messages) print_message(label, text);
  const int status = write_comparison(output, compared.result, compared.origins, options->gate);
  if (compared.interrupt) throw Interrupted(*compared.interrupt);
  return status;
}

}  // namespace harness::cli
