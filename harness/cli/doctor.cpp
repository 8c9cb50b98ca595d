#include <unistd.h>

#include <algorithm>
#include <set>

#include "harness/base/error.hpp"
#include "harness/build/toolchain.hpp"
#include "harness/cli/command.hpp"
#include "harness/measure/backends.hpp"
#include "harness/report/output/terminal.hpp"

namespace harness::cli {
namespace {

using State = Finding::State;

Cell state_cell(State state) {
  if (state == State::Works) return {"ok", Style::Good};
  return state == State::Limited ? Cell{"limited", Style::Caution} : Cell{"no", Style::Bad};
}

Finding diagnose_compiler(const Target& target, const Workspace& workspace) {
  using build::Language;
  const std::string name = build::compiler_for("", target);
  const std::string family = target.triplet == "arm-none-eabi" ? "bare-metal ARM" : target.name;
  const std::string topic = "compiler " + family;
  try {
    const build::Compiler compiler = build::examine_compiler(name, workspace);
    const auto has_library = [&](const std::string& program, Language language) {
      Words command = {program};
      append(command, build::target_flags(target));
      return find_program(program) && build::has_headers(command, language, workspace);
    };
    if (!has_library(compiler.c, Language::C)) {
      return {topic, State::Missing, name + " has no C library for it",
              build::library_remedy(target, Language::C)};
    }
    if (has_library(compiler.cpp, Language::Cpp)) return {topic, State::Works, compiler.version};
    return {topic, State::Limited, name + " builds C, but not C++",
            build::library_remedy(target, Language::Cpp)};
  } catch (const Error& error) {
    return {topic, State::Missing, error.cause(), error.remedy()};
  }
}

/// What `compare` needs to build sources and to reach other machines.
std::vector<Finding> diagnose_tools() {
  std::vector<Finding> findings;
  try {
    const Workspace workspace;
    std::set<std::pair<std::string, bool>> seen;
    for (const Target& target : built_in_targets()) {
      if (!seen.emplace(target.triplet, is_bare_metal(target)).second) continue;
      findings.push_back(diagnose_compiler(target, workspace));
    }
  } catch (const Error& error) {
    findings.push_back({"temporary folder", State::Missing, error.cause(), error.remedy()});
  }
  const std::optional<std::string> ssh = find_program("ssh");
  findings.push_back(ssh ? Finding{"ssh", State::Works, *ssh}
                         : Finding{"ssh", State::Missing, "compare --ssh needs it on PATH",
                                   "sudo apt-get install openssh-client"});
  return findings;
}

std::string verdict(const std::vector<Finding>& findings) {
  if (measure::has_pmu()) return "harness stat measures this machine's programs on its PMU.";
  const Target* const host = host_target();
  const auto* const exact =
      host != nullptr ? measure::find_backend(*host, {&Capabilities::exact}).backend : nullptr;
  // An emulator that is installed may still not work.
  const auto is_its_fault = [&](const Finding& finding) {
    return finding.topic == exact->name + " " + host->name && finding.state == State::Missing;
  };
  if (exact != nullptr && std::ranges::none_of(findings, is_its_fault)) {
    return "harness stat counts instructions exactly with the " + exact->name +
           " backend; cycles need a PMU.";
  }
  return "harness stat cannot count instructions of this machine's programs until the PMU or QEMU "
         "is fixed.";
}

int run_doctor(const Parsed& /*parsed*/) {
  std::vector<Finding> findings;
  for (const auto& backend : measure::all_backends()) {
    for (Finding& finding : backend.diagnose()) findings.push_back(std::move(finding));
  }
  for (Finding& finding : diagnose_tools()) findings.push_back(std::move(finding));
  Table table({{}, {}, {}});
  for (const Finding& finding : findings) {
    table.add({state_cell(finding.state), {finding.topic, Style::Bold}, {finding.detail}});
    if (!finding.remedy.empty()) table.add({{}, {}, {"remedy: " + finding.remedy}});
  }
  print(table.render(painter_for(STDOUT_FILENO)) + "\n" + verdict(findings) + "\n");
  return EXIT_SUCCESS;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .description = "Say what works on this machine, and how to fix the rest",
          .examples = {{"Check the counters, emulators and compilers", "harness doctor"}},
          .run = run_doctor};
}

}  // namespace harness::cli
