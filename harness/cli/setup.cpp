#include "backends/qemu/setup/setup.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/report/output/terminal.hpp"

namespace harness::cli {
namespace {

struct SetupOptions {
  bool dry_run = false;
};

/// On a terminal one line counts every step; a log gets a line for each tenth.
class BuildProgress {
 public:
  void show(size_t done, size_t total) {
    const std::string text = fmt::format("  {} of {} steps", done, total);
    if (is_terminal(STDOUT_FILENO)) return print(text + (done == total ? "\n" : "\r"));
    const size_t tenths = done * 10 / std::max<size_t>(total, 1);
    if (std::exchange(tenths_, tenths) != tenths) print(text + "\n");
  }

 private:
  size_t tenths_ = 0;
};

int run_setup(SetupOptions& setup, const Parsed& /*parsed*/) {
  BuildProgress progress;
  qemu::set_up_emulators(setup.dry_run,
                         {[](const std::string& line) { print(line + "\n"); },
                          [&](size_t done, size_t total) { progress.show(done, total); }});
  return EXIT_SUCCESS;
}

}  // namespace

Command setup_command() {
  const auto owner = std::make_shared<SetupOptions>();
  SetupOptions& setup = *owner;
  return {
      .name = "setup",
      .description = "Install or build the emulators that this machine lacks",
      .groups = {{"Options",
                  {{"-n,--dry-run", "", "Only say what would be installed, fetched and built",
                    set_flag(setup.dry_run)}}}},
      .examples = {{"See what is missing, and how setup would get it", "harness setup --dry-run"}},
      .run = run_with(owner, run_setup)};
}

}  // namespace harness::cli
