#include "harness/cli/profile/probed.hpp"

#include "backends/runner/region_channel.hpp"
#include "harness/analysis/profile/probed_profile.hpp"
#include "harness/analysis/symbols/probed_file.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/wire/log.hpp"

namespace harness::cli {

std::optional<ProbeTable> probes_in(const ElfFile& elf, const std::string& path) {
  std::optional<ProbeTable> table = probe_table_of(elf, path);
  if (table && elf.stripped())
    throw Error(quote(path) + " has been stripped of its functions' names",
                "name the file that harness instrument wrote; with collect --elf, it reads this "
                "one's reports");
  return table;
}

Execution run_probed(const LaunchOptions& options, Workload subject, const ProbeTable& table,
                     std::optional<Supervisor>& supervisor) {
  EngineOptions engine = options.engine;
  const bool is_emulated = !is_firmware(subject) && subject.target != host_target();
  const RegionChannel channel;
  if (is_emulated) channel.announce(subject.job.environment, false);
  engine.backend = is_emulated ? Backend::Qemu : Backend::Probe;
  subject.job.events.clear();
  subject.job.default_events = !is_emulated;
  Execution measurement =
      choose_backend(subject, engine).runner->measure(supervisor.emplace(), std::nullopt);
  Run& run = measurement.run;
  std::vector<CallRun> runs = read_call_reports(is_emulated ? channel.contents() : measurement.log);
  std::erase_if(runs, [&](const CallRun& each) { return !is_from(each, table.identity); });
  // A program that it starts may be itself.
  if (table.is_firmware && !runs.empty()) runs.erase(runs.begin(), runs.end() - 1);
  CallRun reports;
  for (const CallRun& each : runs) reports.insert(reports.end(), each.begin(), each.end());
  if (!reports.empty() && (run.signal != 0 || was_stopped(measurement.ending)))
    mark_incomplete(run, "the profile is as the program's last report gave it");
  add_profile(run, std::move(reports), table, subject.program.value().path, is_emulated);
  return measurement;
}

}  // namespace harness::cli
