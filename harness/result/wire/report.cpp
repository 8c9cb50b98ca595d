#include "harness/result/wire/report.hpp"

#include <cmath>
#include <set>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/regions.hpp"
#include "harness/result/wire/record.hpp"

namespace harness {
namespace {

/// Nothing for an event that is unavailable.
std::optional<Source> source_of(const WireRecord& event) {
  if (!event.text("cause").empty()) return std::nullopt;
  return enumerator_named(event.text("source"), Source::Modelled);
}

/// A word that is not known still says that the value is not the truth.
Bound bound_of(const WireRecord& record) {
  return enumerator_named(record.text("bound"), Bound::Upper).value_or(Bound::Neither);
}

/// Text in the record itself goes before that of its `cause`.
ProbeCause cause_of(const WireRecord& record) {
  ProbeCause cause = probe_cause(record.text("cause"));
  if (!record.text("reason").empty()) cause.reason = record.text("reason");
  if (!record.text("remedy").empty()) cause.remedy = record.text("remedy");
  return cause;
}

void scale(Counter& counter, uint64_t counted_calls, uint64_t all_calls) {
  counter.value = std::round(counter.value.value_or(0) * static_cast<double>(all_calls) /
                             static_cast<double>(counted_calls));
  counter.source = Source::Scaled;
  if (!counter.note.empty()) counter.note += "; ";
  counter.note += "counted in only some of a region's calls, and scaled to all";
}

Counter counter_of(const WireRecord& event, const WireRecord* count, const Region& region) {
  const std::string name = event.text("name");
  const std::optional<Source> source = source_of(event);
  if (!source) {
    const ProbeCause cause = cause_of(event);
    return unsupported(name, cause.reason, cause.remedy);
  }
  if (region.outermost == 0) return never_ended(name);
  const auto total = count != nullptr ? count->number("total") : std::nullopt;
  if (!total) {
    ProbeCause cause = count != nullptr ? cause_of(*count) : ProbeCause{};
    if (cause.reason.empty()) cause.reason = "the log has no count of it for this region";
    return {.name = name, .reason = cause.reason, .remedy = cause.remedy};
  }
  const uint64_t calls = count->number("calls").value_or(region.outermost);
  if (calls == 0) return {.name = name, .reason = "it was counted in no call of this region"};

  Counter counter = counted(name, *total, *source, event.text("unit"));
  counter.native_event = event.text("native");
  counter.note = event.text("note");
  counter.raw_value = count->number("raw");
  counter.min = count->number("min");
  counter.max = count->number("max");
  counter.bound = combine(bound_of(event), bound_of(*count));
  if (counter.bound == Bound::None && !count->text("why").empty()) counter.bound = Bound::Lower;
  if (calls < region.outermost) scale(counter, calls, region.outermost);
  return counter;
}

Region region_of(const WireRecord& record) {
  const uint64_t calls = record.number("calls").value_or(0);
  return {.name = region_name(record.text("name")),
          .calls = calls,
          .outermost = record.number("outermost").value_or(calls),
          .threads = record.number("threads").value_or(1),
          .items = record.number("items").value_or(0),
          .item_calls = record.number("item_calls").value_or(record.number("items") ? calls : 0),
          .strays = record.number("strays").value_or(0),
          .unclosed = record.number("unclosed").value_or(0)};
}

std::string explain_loss(const std::string& why) {
  if (why == "wrap") {
    return "its counter may have wrapped unseen; poll the counters from an interrupt or a tick, "
           "or shorten the region";
  }
  if (why == "saturated")
    return "the sum overflowed its field in the runtime; measure fewer or shorter calls";
  return printable(why);
}

}  // namespace

void WireReport::add(WireRecord record) {
  stream_ = record.stream;
  if (record.sequence > next_sequence_) gaps_.emplace_back(next_sequence_, record.sequence - 1);
  next_sequence_ = record.sequence + 1;
  const auto id = record.number("id");
  const auto region = record.number("region");
  const auto event = record.number("event");
  if (record.type == "begin") {
    begin_ = std::move(record);
  } else if (record.type == "end") {
    end_ = std::move(record);
  } else if (has_calls()) {
    calls_.push_back(std::move(record));
  } else if (record.type == "event" && id) {
    events_[*id] = std::move(record);
  } else if (record.type == "region" && id) {
    regions_[*id] = std::move(record);
  } else if (record.type == "count" && region && event) {
    counts_[{*region, *event}] = std::move(record);
  } else {
    memory_.add(std::move(record));
  }
}

CallReport WireReport::to_calls() && {
  return {begin_.value_or(WireRecord{}), std::move(calls_), is_whole(), end_, is_announcement()};
}

const WireRecord* WireReport::count_of(uint64_t region, uint64_t event) const {
  const auto count = counts_.find({region, event});
  return count != counts_.end() ? &count->second : nullptr;
}

/// What the records that did arrive show to be missing.
std::vector<std::string> WireReport::missing_by_name() const {
  std::vector<std::string> names;
  if (!begin_) names.emplace_back("its beginning");
  std::set<std::string> unnamed;
  for (const auto& [ids, count] : counts_) {
    if (!regions_.contains(ids.first)) unnamed.insert("region " + std::to_string(ids.first));
    if (!events_.contains(ids.second)) unnamed.insert("event " + std::to_string(ids.second));
  }
  for (const std::string& what : unnamed) names.push_back("the name of " + what);
  for (const auto& [region_id, region] : regions_) {
    if (region_of(region).outermost == 0) continue;
    for (const auto& [event_id, event] : events_) {
      if (!source_of(event) || count_of(region_id, event_id) != nullptr) continue;
      names.push_back(quote(event.text("name")) + " in region " + quote(region.text("name")));
    }
  }
  return names;
}

std::string WireReport::describe_gaps() const {
  uint64_t missing = 0;
  ShortList numbers;
  for (const auto& [first, last] : gaps_) {
    missing += last - first + 1;
    numbers.add_range(first, last);
  }
  ShortList names;
  for (std::string& name : missing_by_name()) names.add(std::move(name));
  return "lacks " + with_commas(missing) + " of its records: " + numbers.text("sequence number") +
         (names.empty() ? "" : " (" + names.text() + ")");
}

/// `run` has a region for each of `regions_`, and that a counter for each of `events_`.
void WireReport::warn_of_lost_counts(Run& run) const {
  auto region = run.regions.begin();
  for (const auto& [region_id, region_record] : regions_) {
    auto counter = region->counters.begin();
    for (const auto& [event_id, event] : events_) {
      const WireRecord* const count = count_of(region_id, event_id);
      if (counter->value && count != nullptr && !count->text("why").empty()) {
        mark_incomplete(run, quote(counter->name) + " in region " + quote(region->name) +
                                 " is only a lower bound: " + explain_loss(count->text("why")));
      }
      ++counter;
    }
    ++region;
  }
}

Run WireReport::to_run(const WireRecord& facts) const {
  constexpr size_t kMaxEvents = 1'000;
  constexpr size_t kMaxCounts = 1'000'000;
  if (events_.size() > kMaxEvents || regions_.size() * events_.size() > kMaxCounts) {
    throw Error("a report has " + plural(events_.size(), "event") + " in " +
                    plural(regions_.size(), "region") + ", and harness reads at most " +
                    plural(kMaxEvents, "event") + " and " + plural(kMaxCounts, "count"),
                "measure fewer at a time");
  }
  Run run{.label = facts.text("program"), .target = facts.text("target"), .backend = "probe"};
  for (const char* key : {fact::kProbe, fact::kEmulator}) {
    if (!facts.text(key).empty()) run.engine.emplace_back(key, facts.text(key));
  }
  if (!facts.text(fact::kCpu).empty()) run.machine.emplace_back(fact::kCpu, facts.text(fact::kCpu));
  for (const auto& [region_id, record] : regions_) {
    Region& region = run.regions.emplace_back(region_of(record));
    for (const auto& [event_id, event] : events_) {
      region.counters.push_back(counter_of(event, count_of(region_id, event_id), region));
    }
    memory_.describe_region(record, region, run);
    if (record.number("handed_off")) {
      warn(run, "region " + quote(region.name) +
                    " is a lower bound: other threads or processes worked while it was open, and "
                    "only its own thread is counted; put a region in the code that they run");
    }
  }
  memory_.describe(run);
  if (!facts.text("emulator").empty()) mark_emulated(run);
  warn_of_lost_counts(run);

  const std::string number = begin_ ? begin_->text("report") : "";
  const std::string subject = number.empty() ? "the report of stream " + std::to_string(stream_)
                                             : "report " + printable(number);
  if (!gaps_.empty()) mark_incomplete(run, subject + " " + describe_gaps());
  if (!end_) {
    mark_incomplete(run, is_announcement() ? kNoReport
                                           : subject + " is cut short after sequence number " +
                                                 std::to_string(next_sequence_ - 1));
    return run;
  }
  if (const auto dropped = end_->number("dropped")) {
    warn_of_full_table(run, *dropped, end_->text("first"));
  }
  if (stream_ < kFirstChildStream) run.exit_status = end_->status("exit");
  return run;
}

void ShortList::add(std::string item) {
  constexpr size_t kMaxNamed = 5;
  if (named_.size() == kMaxNamed) {
    ++others_;
  } else if (named_.empty() || named_.back() != item) {
    named_.push_back(std::move(item));
  }
}

void ShortList::add_range(uint64_t first, uint64_t last) {
  add(std::to_string(first) + (last != first ? "-" + std::to_string(last) : ""));
}

void ShortList::add(const ShortList& more) {
  for (const std::string& item : more.named_) add(item);
  others_ += more.others_;
}

std::string ShortList::text() const {
  return join(named_, ", ") + (others_ != 0 ? " and " + with_commas(others_) + " more" : "");
}

std::string ShortList::text(const std::string& noun) const {
  const std::string items = text();
  return noun + (items.find_first_of(",-") != std::string::npos ? "s " : " ") + items;
}

}  // namespace harness
