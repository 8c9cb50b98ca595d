#include <unistd.h>

#include "backends/perf_event/backend.hpp"
#include "backends/qemu/backend.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/terminal.hpp"

namespace harness::cli {
namespace {

using State = Finding::State;

Cell state_cell(State state) {
  if (state == State::Works) return {"ok", Style::Good};
  return state == State::Limited ? Cell{"limited", Style::Caution} : Cell{"no", Style::Bad};
}

std::string verdict(const std::vector<Finding>& emulators) {
  if (perf_event::prove_pmu().counts)
    return "harness stat measures this machine's programs on its PMU.";
  const Target* const host = host_target();
  for (const Finding& finding : emulators) {
    if (host != nullptr && finding.topic.ends_with(host->name) && finding.state != State::Missing) {
      return "harness stat counts instructions exactly under QEMU; cycles need a PMU.";
    }
  }
  return "harness stat cannot count instructions of this machine's programs until the PMU or QEMU "
         "is mended.";
}

}  // namespace

int run_doctor(const Arguments& arguments) {
  const Syntax syntax{.command = "doctor",
                      .description = "Say what works on this machine, and how to mend the rest.",
                      .examples = "  harness doctor"};
  if (!parse_arguments(syntax, arguments)) return EXIT_SUCCESS;

  const std::vector<Finding> emulators = qemu::diagnose();
  Table table({{}, {}, {}});
  for (const auto& findings : {perf_event::diagnose(), emulators}) {
    for (const Finding& finding : findings) {
      table.add({state_cell(finding.state), {finding.topic, Style::Bold}, {finding.detail}});
      if (!finding.remedy.empty()) table.add({{}, {}, {"remedy: " + finding.remedy}});
    }
  }
  print(table.render(painter_for(STDOUT_FILENO)) + "\n" + verdict(emulators) + "\n");
  return EXIT_SUCCESS;
}

}  // namespace harness::cli
