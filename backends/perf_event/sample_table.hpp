#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/result/samples.hpp"

namespace harness::perf_event {

/// Turns the kernel's records into samples by file and offset. Each CPU has a buffer of its own, so
/// records arrive out of order, and wait until all that may be older have been read.
class SampleTable {
 public:
  /// `weight` is the number of events that every sample stands for, or 0 if each says so itself.
  explicit SampleTable(uint64_t weight) : weight_(weight) {}

  /// What the events must ask for, with `sample_id_all`.
  static uint64_t sample_type(uint64_t weight);

  /// One whole record, with its header.
  void add(std::string_view record);

  /// Every buffer has been emptied once more.
  void end_round();

  Samples finish() &&;

  [[nodiscard]] bool was_throttled() const { return was_throttled_; }

 private:
  struct Mapping {
    uint64_t end = 0;
    uint64_t file_start = 0;  ///< the address that offset 0 would have
    uint32_t module = 0;
  };
  struct Process {
    uint32_t number = 0;
    uint32_t threads = 0;
    std::map<uint64_t, Mapping> mappings;
  };

  void apply_until(uint64_t time);
  void apply(std::string_view record);
  void map(std::string_view record);
  void count(std::string_view record);
  Process& process(uint32_t pid);
  uint32_t thread(uint32_t pid, uint32_t tid);
  uint32_t module(const std::string& path);

  uint64_t weight_;
  std::vector<std::pair<uint64_t, std::string>> waiting_;  // with their times
  uint64_t newest_ = 0;
  uint64_t newest_before_ = 0;  // as the last round ended

  std::map<uint32_t, Process> processes_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> threads_;
  std::vector<std::pair<uint32_t, uint32_t>> thread_numbers_;
  std::map<std::string, uint32_t> modules_;
  std::map<std::tuple<uint32_t, uint32_t, uint64_t>, size_t> indices_;
  Samples samples_;
  bool was_throttled_ = false;
};

}  // namespace harness::perf_event
