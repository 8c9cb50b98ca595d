// The layouts are those of perf_event_open(2), "MMAP layout".

#include "backends/perf_event/sample_table.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace harness::perf_event {
namespace {

/// The field that lies `offset` bytes after the header; 0 if the record is too short.
template <typename T>
T field_at(std::string_view record, size_t offset) {
  T value{};
  offset += sizeof(perf_event_header);
  if (offset + sizeof value <= record.size()) std::memcpy(&value, &record[offset], sizeof value);
  return value;
}

perf_event_header header_of(std::string_view record) {
  perf_event_header header{};
  std::memcpy(&header, record.data(), sizeof header);
  return header;
}

}  // namespace

uint64_t SampleTable::sample_type(uint64_t weight) {
  constexpr uint64_t kAlways = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  return weight != 0 ? kAlways : kAlways | PERF_SAMPLE_PERIOD;
}

void SampleTable::add(std::string_view record) {
  if (record.size() < sizeof(perf_event_header) + 16) return;
  const bool is_sample = header_of(record).type == PERF_RECORD_SAMPLE;
  const auto time = field_at<uint64_t>(record, is_sample ? 16 : record.size() - 16);
  newest_ = std::max(newest_, time);
  waiting_.emplace_back(time, record);
}

void SampleTable::end_round() { apply_until(std::exchange(newest_before_, newest_)); }

void SampleTable::apply_until(uint64_t time) {
  std::ranges::stable_sort(waiting_, {}, &std::pair<uint64_t, std::string>::first);
  auto next = waiting_.begin();
  for (; next != waiting_.end() && next->first <= time; ++next) apply(next->second);
  waiting_.erase(waiting_.begin(), next);
}

void SampleTable::apply(std::string_view record) {
  const perf_event_header header = header_of(record);
  const auto pid = field_at<uint32_t>(record, 0);
  if (header.type == PERF_RECORD_SAMPLE) count(record);
  if (header.type == PERF_RECORD_MMAP) map(record);
  if (header.type == PERF_RECORD_LOST) samples_.lost += field_at<uint64_t>(record, 8);
  if (header.type == PERF_RECORD_LOST_SAMPLES) samples_.lost += field_at<uint64_t>(record, 0);
  if (header.type == PERF_RECORD_THROTTLE) was_throttled_ = true;
  if (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    process(pid).mappings.clear();
    thread(pid, pid);
  }
  if (header.type != PERF_RECORD_FORK) return;
  const Process& parent = process(field_at<uint32_t>(record, 4));
  if (&process(pid) != &parent) process(pid).mappings = parent.mappings;
  thread(pid, field_at<uint32_t>(record, 8));
}

void SampleTable::map(std::string_view record) {
  constexpr size_t kName = sizeof(perf_event_header) + 32;
  const auto start = field_at<uint64_t>(record, 8);
  const uint64_t end = start + field_at<uint64_t>(record, 16);
  std::string_view name = record.substr(std::min(kName, record.size()));
  name = name.substr(0, name.find('\0'));
  std::map<uint64_t, Mapping>& mappings = process(field_at<uint32_t>(record, 0)).mappings;
  // What it covers is gone, but for the rest of a mapping that reaches beyond it.
  if (const auto after = mappings.lower_bound(end);
      after != mappings.begin() && std::prev(after)->second.end > end) {
    mappings.emplace(end, std::prev(after)->second);
  }
  mappings.erase(mappings.lower_bound(start), mappings.lower_bound(end));
  mappings[start] = {end, start - field_at<uint64_t>(record, 24),
                     module(name.starts_with("//") ? "" : std::string(name))};
}

void SampleTable::count(std::string_view record) {
  const auto address = field_at<uint64_t>(record, 0);
  const auto pid = field_at<uint32_t>(record, 8);
  const std::map<uint64_t, Mapping>& mappings = process(pid).mappings;
  const auto after = mappings.upper_bound(address);
  const Mapping* const mapping = after != mappings.begin() && address < std::prev(after)->second.end
                                     ? &std::prev(after)->second
                                     : nullptr;
  const bool is_user =
      (header_of(record).misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
  Samples::Site site{.thread = thread(pid, field_at<uint32_t>(record, 12))};
  site.module = !is_user ? module("[kernel]") : mapping != nullptr ? mapping->module : module("");
  if (is_user && mapping != nullptr) site.offset = address - mapping->file_start;
  const auto [known, is_new] =
      indices_.try_emplace({site.thread, site.module, site.offset}, samples_.sites.size());
  if (is_new) samples_.sites.push_back(site);
  ++samples_.sites[known->second].samples;
  samples_.sites[known->second].weight += weight_ != 0 ? weight_ : field_at<uint64_t>(record, 24);
}

SampleTable::Process& SampleTable::process(uint32_t pid) {
  const auto number = static_cast<uint32_t>(processes_.size() + 1);
  return processes_.try_emplace(pid, Process{number}).first->second;
}

uint32_t SampleTable::thread(uint32_t pid, uint32_t tid) {
  const auto [known, is_new] = threads_.try_emplace({pid, tid}, thread_numbers_.size());
  if (is_new) thread_numbers_.emplace_back(process(pid).number, ++process(pid).threads);
  return known->second;
}

uint32_t SampleTable::module(const std::string& path) {
  return modules_.try_emplace(path, modules_.size()).first->second;
}

Samples SampleTable::finish() && {
  apply_until(UINT64_MAX);
  for (const auto& [number, own] : thread_numbers_) {
    const std::string whose =
        processes_.size() > 1 ? "process " + std::to_string(number) + ", " : "";
    samples_.threads.push_back(whose + "thread " + std::to_string(own));
  }
  // Only the files that have samples are worth opening.
  std::vector<std::string> paths(modules_.size());
  for (const auto& [path, index] : modules_) paths[index] = path;
  std::map<uint32_t, uint32_t> used;
  for (Samples::Site& site : samples_.sites) {
    const auto [known, is_new] = used.try_emplace(site.module, used.size());
    if (is_new) samples_.modules.push_back(paths[site.module]);
    site.module = known->second;
  }
  return std::move(samples_);
}

}  // namespace harness::perf_event
