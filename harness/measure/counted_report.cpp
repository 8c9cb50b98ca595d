#include "harness/measure/counted_report.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/result/gbench/gbench_json.hpp"

namespace harness::measure {
namespace {

/// harness/gbench.hpp puts these words into the report's context.
bool has_counted_loops(const std::string& path) {
  const std::optional<ElfFile> elf = ElfFile::open(path);
  return elf && !elf->notes("harness").empty() &&
         contains(elf->image(), "counters are per iteration, and ");
}

/// The library reports only the last rounds of a benchmark, and a region has them all.
Counter for_items_of(const Region& region, const Region& reported, Counter counter) {
  if (region.items == reported.items) return counter;
  const double factor = static_cast<double>(region.items) / static_cast<double>(reported.items);
  return {.name = counter.name,
          .value = *counter.value * factor,
          .source = Source::Scaled,
          .bound = counter.bound,
          .unit = counter.unit,
          .note = "harness::counted gives it for the iterations that the library reports"};
}

}  // namespace

CountedReport::CountedReport(const std::vector<std::string>& files, Job& job) {
  if (std::ranges::none_of(files, has_counted_loops)) return;
  constexpr std::string_view kOption = "--benchmark_out=";
  path_ = lookup(job.environment, "BENCHMARK_OUT").value_or("");
  for (const std::string& word : job.command) {
    if (word.starts_with(kOption)) path_ = word.substr(kOption.size());
  }
  if (!path_.empty()) return;
  file_ = std::make_unique<RegionChannel>();
  path_ = file_->path();
  set_variable(job.environment, "BENCHMARK_OUT=" + path_);
}

void CountedReport::add_to(Run& run, bool adds_regions) const {
  // The user's own file may be left from an earlier run, or be a terminal.
  if (path_.empty() || run.exit_status != 0 || !std::filesystem::is_regular_file(path_)) return;
  std::vector<Run> reports = import_gbench(read_file(path_).value_or(""), path_);
  if (reports.empty()) return;
  if (adds_regions && !reports.front().complete) run.complete = false;
  std::map<std::string, size_t> indices;
  for (const Region& region : run.regions) indices.emplace(region.name, indices.size());
  for (Region& reported : reports.front().regions) {
    // The library's times are those of a run under an engine, or are fixed.
    std::erase_if(reported.counters, [](const Counter& counter) {
      return is_among(counter.name, {"time", "cpu_time"});
    });
    const auto index = indices.find(reported.name);
    if (index == indices.end()) {
      if (adds_regions) run.regions.push_back(std::move(reported));
      continue;
    }
    Region& region = run.regions[index->second];
    for (const Counter& counter : reported.counters) {
      if (!counter.value || region.items == 0 || reported.items == 0) continue;
      if (find_counter(region.counters, counter.name) != nullptr) continue;
      region.counters.push_back(for_items_of(region, reported, counter));
    }
  }
}

}  // namespace harness::measure
