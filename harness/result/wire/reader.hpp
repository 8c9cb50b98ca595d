#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/result/result.hpp"
#include "harness/result/wire/report.hpp"

namespace harness {

/// Makes runs of the records of a log, one record at a time, by the rules of
/// docs/reference/formats.md. A report that a later one supersedes is forgotten at once.
class WireReader {
 public:
  /// Is shown each report when its end arrives, or when another cuts it short.
  using Observer = std::function<void(const WireReport&)>;

  explicit WireReader(Observer observer = {}) : observer_(std::move(observer)) {}

  /// `number` is that of the record's line.
  void add(uint64_t number, WireLine line);

  /// About how many bytes the records take that are still needed.
  [[nodiscard]] size_t size() const { return size_; }

  /// Ends the log. Throws Error if it has records, and all are damaged or of a newer version.
  std::vector<Run> finish();

  /// The same, with every report added to `run`, whose caller has seen how the program ended.
  void finish_into(Run& run);

  /// The reports of instrumented programs, which are no part of those runs; whole once the log is
  /// ended.
  [[nodiscard]] const std::vector<CallRun>& calls() const { return calls_; }

 private:
  /// A report, and then all reports of a boot.
  struct Part {
    WireReport report;  // emptied once `run` is made of it
    uint64_t stream = 0;
    uint64_t first_sequence = 0;
    uint64_t first_line = 0;
    uint64_t last_line = 0;
    size_t size = 0;
    ShortList damaged;   // lines whose loss shows in `run`
    ShortList replaced;  // lines that were not needed, since a whole report stands for them

    Run run;
    std::optional<WireRecord> begin;
    bool is_whole = false;
    bool is_fragment = false;  // it lacks its beginning or its end
    bool has_older_regions = false;
    bool is_announced = false;
  };
  using Iterator = std::map<uint64_t, Part>::iterator;

  Iterator open(uint64_t number, const WireRecord& record);
  void close(Iterator position);
  void add_exit(uint64_t number, const WireRecord& record);
  void close_process(Iterator position, bool is_announcement);
  void close_firmware(Iterator position);
  void close_fragment(Iterator position);
  Iterator before(Iterator position, bool with_begin);
  void absorb(Part& part, Iterator fragment);
  void forget(Iterator position);
  void close_all();
  void annotate(Part& part) const;
  void add_parts(const std::vector<Part*>& parts, Run& run) const;

  Observer observer_;
  std::vector<CallRun> calls_;
  std::map<uint64_t, Part> parts_;  // in the order in which they began
  uint64_t parts_begun_ = 0;
  std::map<uint64_t, Iterator> open_;                            // by stream
  std::map<std::pair<std::string, uint64_t>, Iterator> newest_;  // by `run` and stream
  std::optional<WireRecord> previous_;
  size_t size_ = 0;
  bool has_firmware_ = false;
  ShortList damaged_;
  ShortList unplaced_;  // those of `damaged_` since the last good record
  ShortList newer_;
  unsigned newest_version_ = 0;
};

}  // namespace harness
