#include "harness/result/wire/reader.hpp"

#include <algorithm>
#include <set>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/regions.hpp"

namespace harness {
namespace {

size_t size_of(const WireRecord& record) {
  constexpr size_t kUpkeep = 128;  // of a node in a map
  size_t size = 4 * kUpkeep + record.type.size();
  for (const auto& [key, value] : record.fields) size += kUpkeep + key.size() + value.size();
  return size;
}

std::optional<uint64_t> report_number(const std::optional<WireRecord>& begin) {
  return begin ? begin->number("report") : std::nullopt;
}

const Region* find_region(const Run& run, const std::string& name) {
  return find_by(run.regions, &Region::name, name);
}

/// Whether `later` can hold all the calls of `earlier`. Unless it is whole, it may lack regions.
bool covers(const Run& later, bool is_whole, const Run& earlier) {
  return std::ranges::all_of(earlier.regions, [&](const Region& region) {
    const Region* const same = find_region(later, region.name);
    return same != nullptr ? same->calls >= region.calls : !is_whole;
  });
}

auto values_in(const Region& region) {
  return std::ranges::count_if(region.counters,
                               [](const Counter& counter) { return counter.value.has_value(); });
}

/// Puts into `later` the regions of `earlier` that it has lost, in whole or in part. Counts of two
/// reports are never mixed in one region, as they cover different calls. Returns whether any were.
bool fill_in(Run& later, const Run& earlier) {
  std::vector<Region> regions;
  bool has_older = false;
  for (const Region& region : earlier.regions) {
    const Region* const same = find_region(later, region.name);
    const bool is_lost = same == nullptr || values_in(*same) < values_in(region);
    regions.push_back(is_lost ? region : *same);
    has_older = has_older || is_lost;
  }
  for (const Region& region : later.regions) {
    if (find_region(earlier, region.name) == nullptr) regions.push_back(region);
  }
  later.regions = std::move(regions);
  fill_in_memory(later.memory, earlier.memory);
  return has_older;
}

void add_facts(Facts& facts, const Facts& more) {
  for (const auto& fact : more) {
    if (find_fact(facts, fact.first) == nullptr) facts.push_back(fact);
  }
}

void add_run(Run& run, const Run& more) {
  add_regions(run.regions, more.regions);
  add_memory(run.memory, more.memory);
  add_facts(run.engine, more.engine);
  add_facts(run.machine, more.machine);
  for (const std::string& warning : more.warnings) warn(run, warning);
  run.complete = run.complete && more.complete;
}

void mark_damaged(Run& run, const ShortList& lines) {
  if (!lines.empty()) mark_incomplete(run, "damaged and left out: " + lines.text("line"));
}

/// Firmware that says how it ends in one boot would have said so in the others.
void mark_unended_boots(std::vector<Run>& runs) {
  std::set<std::string> programs;
  for (const Run& run : runs) {
    if (run.exit_status) programs.insert(run.label);
  }
  for (Run& run : runs) {
    if (run.exit_status || !programs.contains(run.label)) continue;
    mark_incomplete(run, "the board was reset, or the log stops, before the firmware ended");
  }
}

}  // namespace

void WireReader::add(uint64_t number, WireLine line) {
  if (line.kind == WireLine::Kind::Damaged) {
    damaged_.add(std::to_string(number));
    unplaced_.add(std::to_string(number));
    if (previous_ && previous_->sequence == 0) previous_.reset();  // the same again is a reset
  }
  if (line.kind == WireLine::Kind::NewerVersion) newer_.add(std::to_string(number));
  newest_version_ = std::max(newest_version_, line.version);
  if (line.kind != WireLine::Kind::Record) return;
  if (line.record == previous_) return;  // a terminal has logged the line twice
  previous_ = line.record;
  if (line.record.type == "exit") return add_exit(number, line.record);

  const auto position = open(number, line.record);
  Part& part = position->second;
  part.last_line = number;
  part.size += size_of(line.record);
  size_ += size_of(line.record);
  part.report.add(std::move(line.record));
  if (part.report.has_end()) close(position);
}

/// Firmware has ended. If that boot has made no report, this is all that its run has.
void WireReader::add_exit(uint64_t number, const WireRecord& record) {
  if (const auto current = open_.find(record.stream); current != open_.end())
    close(current->second);
  const std::optional<int> status = record.status("status");
  const uint64_t unclosed = record.number("unclosed").value_or(0);
  if (record.number("report").value_or(0) == 0 || parts_.empty() ||
      parts_.rbegin()->second.run.exit_status) {
    if (status == 0 && unclosed == 0 && record.number("report") == 0U) return;
    Part empty{.stream = record.stream, .first_line = number, .last_line = number};
    mark_incomplete(empty.run, "the log has no report from before the firmware ended");
    parts_.emplace(parts_begun_++, std::move(empty));
  }
  Part& part = parts_.rbegin()->second;
  if (part.begin && report_number(part.begin).value_or(0) + 1 != record.number("report")) {
    mark_incomplete(part.run, "the firmware's last report is not in the log");
  }
  if (unclosed != 0) {
    mark_incomplete(part.run, "the firmware ended with " + plural(unclosed, "region") + " open");
  }
  part.run.exit_status = status;
  part.is_fragment = false;  // no later report can stand for it
  part.damaged.add(std::exchange(unplaced_, {}));
  has_firmware_ = true;
}

/// The report that `record` belongs to. Damaged lines just before it are charged to their report.
WireReader::Iterator WireReader::open(uint64_t number, const WireRecord& record) {
  if (const auto current = open_.find(record.stream); current != open_.end()) {
    const auto position = current->second;
    position->second.damaged.add(std::exchange(unplaced_, {}));
    if (position->second.report.continues_with(record)) return position;
    close(position);
  }
  Part part{.stream = record.stream, .first_sequence = record.sequence, .first_line = number};
  (record.sequence == 0 ? part.replaced : part.damaged) = std::exchange(unplaced_, {});
  const auto position = parts_.emplace(parts_begun_++, std::move(part)).first;
  open_[record.stream] = position;
  return position;
}

void WireReader::close(Iterator position) {
  Part& part = position->second;
  open_.erase(part.stream);
  WireReport report = std::exchange(part.report, {});
  if (observer_) observer_(report);
  if (report.has_calls()) {
    add_call_report(std::move(report).to_calls(), calls_);
    return forget(position);
  }
  part.begin = report.begin();
  part.is_whole = report.is_whole();
  part.is_fragment = !part.begin || !report.has_end();

  WireRecord facts = part.begin.value_or(WireRecord{});
  if (!part.begin && has_firmware_) {
    // Without this, an emulator's cycles would pass for measured ones.
    const auto last = before(position, true);
    if (last != parts_.end()) facts = last->second.begin.value_or(facts);
  }
  part.run = report.to_run(facts);

  if (!part.begin) return close_fragment(position);
  if (report_number(part.begin)) return close_firmware(position);
  if (!facts.text("run").empty()) close_process(position, report.is_announcement());
}

/// A process's later report holds all that its earlier ones did.
void WireReader::close_process(Iterator position, bool is_announcement) {
  Part& part = position->second;
  part.is_announced = is_announcement;
  const auto [newest, is_first] =
      newest_.try_emplace({part.begin->text("run"), part.stream}, position);
  if (is_first) return;
  Part& earlier = newest->second->second;
  earlier.is_announced = part.is_announced = part.is_announced || earlier.is_announced;
  forget(is_announcement ? position : std::exchange(newest->second, position));
}

/// The nearest earlier part of the same stream, or the end.
WireReader::Iterator WireReader::before(Iterator position, bool with_begin) {
  for (auto other = position; other != parts_.begin();) {
    const Part& part = (--other)->second;
    if (part.stream == position->second.stream && (part.begin || !with_begin)) return other;
  }
  return parts_.end();
}

void WireReader::forget(Iterator position) {
  size_ -= position->second.size;
  parts_.erase(position);
}

/// Leaves out a report that `part` stands for, and notes its lines if it was not whole.
void WireReader::absorb(Part& part, Iterator fragment) {
  const Part& other = fragment->second;
  ShortList lines = other.replaced;
  if (!other.is_whole) lines.add_range(other.first_line, other.last_line);
  lines.add(other.damaged);
  if (other.first_line > part.first_line) std::swap(lines, part.replaced);
  lines.add(part.replaced);
  part.replaced = lines;
  forget(fragment);
}

/// After a whole report in a RAM buffer may lie the end of an older and longer one.
void WireReader::close_fragment(Iterator position) {
  const Part& part = position->second;
  if (!has_firmware_ || part.first_sequence <= 1 || !part.damaged.empty()) return;
  const auto last = before(position, false);
  if (last == parts_.end() || !last->second.is_whole || !report_number(last->second.begin)) return;
  if (covers(last->second.run, true, part.run)) absorb(last->second, position);
}

void WireReader::close_firmware(Iterator position) {
  has_firmware_ = true;
  Part& part = position->second;
  const auto is_same_program = [&](const Part& other) {
    return !other.begin || (report_number(other.begin) && other.run.label == part.run.label &&
                            other.run.target == part.run.target);
  };
  bool follows_reset = false;
  // What a reset cut short, or what the capture began in the middle of.
  for (auto last = before(position, false); part.is_whole && last != parts_.end();
       last = before(position, false)) {
    const Part& other = last->second;
    if (!other.is_fragment || !is_same_program(other) || !covers(part.run, true, other.run)) break;
    follows_reset = follows_reset || other.begin;  // or it would have joined the part before it
    absorb(part, last);
  }

  if (find_fact(part.run.engine, fact::kEmulator) != nullptr) {
    // Reports that lost their beginning could not say so themselves.
    for (auto last = before(position, false); last != parts_.end() && !last->second.begin;
         last = before(last, false)) {
      mark_emulated(last->second.run);
    }
  }

  const auto last = before(position, true);
  if (follows_reset || last == parts_.end()) return;
  const Part& earlier = last->second;
  const bool is_same_boot = is_same_program(earlier) && !earlier.run.exit_status &&
                            report_number(earlier.begin) < report_number(part.begin) &&
                            covers(part.run, part.is_whole, earlier.run);
  if (!is_same_boot) return;
  if (part.is_whole) return absorb(part, last);

  part.has_older_regions = fill_in(part.run, earlier.run);
  part.is_fragment = part.is_fragment && earlier.is_fragment;
  part.damaged.add(earlier.damaged);
  part.replaced.add(earlier.replaced);
  for (const std::string& warning : earlier.run.warnings) {
    // Those of the reports' own faults would pile up; the latest says that there were some.
    if (part.has_older_regions && !warning.starts_with("report ")) warn(part.run, warning);
  }
  forget(last);
}

void WireReader::close_all() {
  if (!parts_.empty()) parts_.rbegin()->second.damaged.add(std::exchange(unplaced_, {}));
  while (!open_.empty()) close(open_.begin()->second);
  if (!parts_.empty() || !calls_.empty()) return;
  if (!newer_.empty()) {
    throw Error("the log is in wire format " + std::to_string(newest_version_) +
                    ", and this harness reads format " + std::to_string(kWireVersion),
                "use a newer harness");
  }
  if (!damaged_.empty()) {
    throw Error("every record of the log is damaged (" + damaged_.text("line") + ")",
                "capture it again, with no wrapping or editing of its lines");
  }
}

void WireReader::annotate(Part& part) const {
  if (!has_firmware_) return;
  mark_damaged(part.run, part.damaged);
  if (part.has_older_regions) {
    warn(part.run, "regions that the last report has lost are taken from an earlier one");
  }
  if (!part.replaced.empty()) {
    warn(part.run, "left out, as an intact report replaces what is damaged or cut short there: " +
                       part.replaced.text("line"));
  }
}

/// A process whose report is cut short may have had more calls of any region.
void WireReader::add_parts(const std::vector<Part*>& parts, Run& run) const {
  for (Part* const part : parts) {
    annotate(*part);
    add_run(run, part->run);
  }
  const auto is_cut_short = [](const Part* part) { return part->is_fragment; };
  if (!has_firmware_ && parts.size() > 1 && std::ranges::any_of(parts, is_cut_short)) {
    std::ranges::for_each(run.regions, mark_as_partial);
  }
  // Processes write at the same time, so a damaged line may be any one's.
  if (!has_firmware_) mark_damaged(run, damaged_);
  if (!newer_.empty()) {
    mark_incomplete(run, "in wire format " + std::to_string(newest_version_) +
                             " and left out: " + newer_.text("line"));
  }
  warn_of_mismatches(run);
  warn_of_short_regions(run);
}

std::vector<Run> WireReader::finish() {
  close_all();
  std::vector<std::vector<Part*>> groups;
  std::map<std::string, size_t> indices;  // by the key `run`
  for (auto& [order, part] : parts_) {
    const bool is_process = part.begin && !report_number(part.begin);
    const std::string key = is_process ? part.begin->text("run") : "";
    const size_t position =
        key.empty() ? groups.size() : indices.emplace(key, groups.size()).first->second;
    if (position == groups.size()) groups.emplace_back();
    groups[position].push_back(&part);
  }
  std::vector<Run> runs;
  for (const std::vector<Part*>& parts : groups) {
    Run run{.label = parts[0]->run.label, .target = parts[0]->run.target, .backend = "probe"};
    add_parts(parts, run);
    const auto first = std::ranges::find_if(
        parts, [](const Part* part) { return part->stream < kFirstChildStream; });
    if (first != parts.end()) {
      run.exit_status = (*first)->run.exit_status;
    } else if (std::ranges::any_of(parts, &Part::is_announced)) {
      // A runtime that announces its reports also sends one from a first process with no regions.
      mark_incomplete(run,
                      "only forked children reported: the first process crashed, was killed, "
                      "is still running, or ended by _exit() or exec");
    }
    const bool only_forked =
        !has_firmware_ && run.complete && run.exit_status == 0 && run.regions.empty();
    if (!only_forked) runs.push_back(std::move(run));
  }
  if (has_firmware_) mark_unended_boots(runs);
  return runs;
}

void WireReader::finish_into(Run& run) {
  close_all();
  std::vector<Part*> parts;
  for (auto& [order, part] : parts_) parts.push_back(&part);
  add_parts(parts, run);
}

}  // namespace harness
