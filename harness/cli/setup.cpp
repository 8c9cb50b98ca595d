#include "backends/qemu/setup/setup.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "harness/cli/command.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/report/output/terminal.hpp"

namespace harness::cli {
namespace {

int run_setup(bool& dry_run, const Parsed& /*parsed*/) {
  size_t shown_tenths = 0;
  // On a terminal one line counts every step; a log gets a line for each tenth.
  const auto show_progress = [&](size_t done, size_t total) {
    const std::string text = fmt::format("  {} of {} steps", done, total);
    if (is_terminal(STDOUT_FILENO)) return print(text + (done == total ? "\n" : "\r"));
    const size_t tenths = done * 10 / std::max<size_t>(total, 1);
    if (std::exchange(shown_tenths, tenths) != tenths) print(text + "\n");
  };
  const auto show_line = [](const std::string& line) { print(line + "\n"); };
  qemu::set_up_emulators(dry_run, {show_line, show_progress});
  return EXIT_SUCCESS;
}

}  // namespace

Command setup_command() {
  const auto dry_run = std::make_shared<bool>();
  return {
      .name = "setup",
      .description = "Install or build the emulators that this machine lacks",
      .groups = {{"Options",
                  {{"-n,--dry-run", "", "Only say what would be installed, fetched and built",
                    set_flag(*dry_run)}}}},
      .examples = {{"See what is missing, and how setup would get it", "harness setup --dry-run"}},
      .run = run_with(dry_run, run_setup)};
}

}  // namespace harness::cli
