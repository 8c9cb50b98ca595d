#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "harness/result/result.hpp"
#include "harness/result/wire/calls.hpp"
#include "harness/result/wire/memory.hpp"
#include "harness/result/wire/record.hpp"

namespace harness {

/// The records of one report of one process or firmware, as far as they have arrived.
class WireReport {
 public:
  /// Takes records in the order of their sequence numbers.
  void add(WireRecord record);

  [[nodiscard]] bool continues_with(const WireRecord& record) const {
    return record.sequence >= next_sequence_;
  }
  [[nodiscard]] const std::optional<WireRecord>& begin() const { return begin_; }
  [[nodiscard]] bool has_end() const { return end_.has_value(); }
  [[nodiscard]] bool is_whole() const { return begin_ && end_ && gaps_.empty(); }

  /// Whether it is the single line by which a process says that a report is to come.
  [[nodiscard]] bool is_announcement() const {
    return begin_ && begin_->number("started") && next_sequence_ == 1;
  }

  /// Whether it is an instrumented program's, of its calls.
  [[nodiscard]] bool has_calls() const { return begin_ && begin_->number("probed"); }
  CallReport to_calls() &&;

  /// Its regions, with warnings that name what is missing. `facts` is its own begin record, or one
  /// that stands in for that.
  [[nodiscard]] Run to_run(const WireRecord& facts) const;

 private:
  [[nodiscard]] const WireRecord* count_of(uint64_t region, uint64_t event) const;
  [[nodiscard]] std::string describe_gaps() const;
  [[nodiscard]] std::vector<std::string> missing_by_name() const;
  void warn_of_lost_counts(Run& run) const;

  uint64_t stream_ = 0;
  uint64_t next_sequence_ = 0;
  std::optional<WireRecord> begin_;
  std::optional<WireRecord> end_;
  WireMemory memory_;
  std::vector<WireRecord> calls_;
  std::map<uint64_t, WireRecord> events_;
  std::map<uint64_t, WireRecord> regions_;
  std::map<std::pair<uint64_t, uint64_t>, WireRecord> counts_;  // by region and event
  std::vector<std::pair<uint64_t, uint64_t>> gaps_;             // first and last sequence number
};

/// The first few of any number of things that a warning names.
class ShortList {
 public:
  void add(std::string item);
  void add_range(uint64_t first, uint64_t last);
  void add(const ShortList& more);
  [[nodiscard]] bool empty() const { return named_.empty(); }

  /// "3, 5-9 and 2 more".
  [[nodiscard]] std::string text() const;
  /// The same after `noun` or its plural.
  [[nodiscard]] std::string text(const std::string& noun) const;

 private:
  std::vector<std::string> named_;
  uint64_t others_ = 0;
};

}  // namespace harness
