#include "backends/runner/region_channel.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "harness/base/error.hpp"
#include "harness/base/lists.hpp"
#include "harness/result/regions.hpp"
#include "harness/result/wire/log.hpp"
#include "harness/trace/marker.hpp"

namespace harness {
namespace {

std::vector<Counter> select(const std::vector<Counter>& reported,
                            const std::vector<Event>& events) {
  std::vector<Counter> selected;
  for (const Event& event : events) {
    const auto event_of = [](const Counter& counter) { return canonical_event(counter.name); };
    const Counter* const found = find_by(reported, event_of, canonical_event(event.name));
    selected.push_back(found != nullptr
                           ? *found
                           : unsupported(event.name, "the program's probe did not report it",
                                         "add it to the events that the program is built with"));
    selected.back().name = event.name;
  }
  std::copy_if(reported.begin(), reported.end(), std::back_inserter(selected), is_peak);
  return selected;
}

}  // namespace

Runtime look_for_runtime(const std::string& program, const LibrarySearch& search) {
  const LoadedFiles files = files_loaded_with(program, search);
  for (const std::string& path : files.paths) {
    const std::optional<ElfFile> elf = ElfFile::open(path);
    if (elf && trace::has_region_runtime(*elf)) return Runtime::Present;
  }
  return files.closed ? Runtime::Absent : Runtime::Possible;
}

RegionChannel::RegionChannel() : file_(::memfd_create("harness-regions", MFD_CLOEXEC)) {
  constexpr size_t kLength = 32;
  if (!file_) throw_system_error("make a channel for regions");
  path_ = "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(file_.get());
  path_.insert(0, kLength - path_.size(), '/');
}

void RegionChannel::announce(Environment& environment, bool exact) const {
  set_variable(environment, "HARNESS_RUNNER=" + std::string(exact ? "exact:" : "probe:") + path_);
}

std::string RegionChannel::contents() const {
  ::lseek(file_.get(), 0, SEEK_SET);
  return read_all(file_.get()).value_or("");
}

void add_probe_report(std::string_view log, const Job& job, const std::string& remedy, Run& run) {
  add_wire_regions(log, run);
  if (!job.default_events) {
    for (Region& region : run.regions) region.counters = select(region.counters, job.events);
  }
  if (!run.regions.empty() || (job.default_events && !run.memory.empty())) return;
  if (job.events.empty()) return;  // an instrumented program is run for its calls
  run.complete = false;
  for (const Event& event : job.events) {
    if (job.default_events && event.name != "instructions" && event.name != "cycles") continue;
    run.counters.push_back(
        {.name = event.name, .reason = "the program's probe reported no region", .remedy = remedy});
  }
}

}  // namespace harness
