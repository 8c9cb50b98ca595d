#include "harness/measure/collect/capture.hpp"

#include <algorithm>
#include <array>

#include "harness/base/text.hpp"

namespace harness::measure {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Duration kTick = 50ms;  // how soon a signal is seen
constexpr Duration kLinger = 1s;  // of waiting, so that a log that flows is not cut off
constexpr Duration kLongestLinger = 30s;
constexpr size_t kMostBytesKept = size_t{256} << 20U;
constexpr size_t kHeadSize = 4096;

/// What to do about a file that is known by its first bytes to be no log; empty for any other.
std::string remedy_for_format(std::string_view head) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kFormats = {{
      {"\177ELF", "it is a program: run it, and name the log of its output"},
      {"\x1f\x8b", "it is compressed: pipe it through zcat"},
      {"PK\3\4", "it is a ZIP archive: unpack it"},
      {"S0", "if it is Motorola S-records, convert it with objcopy -I srec -O binary"},
      {"S3", "if it is Motorola S-records, convert it with objcopy -I srec -O binary"},
      {":0", "if it is Intel HEX, dump the memory of the buffer, after the firmware has reported"},
  }};
  if (head.find("\"harness-result\"") != std::string_view::npos) return "it is a result already";
  for (const auto& [start, remedy] : kFormats) {
    if (head.starts_with(start)) return std::string(remedy);
  }
  return "";
}

bool is_live(LogSource::Kind kind) {
  return kind != LogSource::Kind::File && kind != LogSource::Kind::Pipe;
}

}  // namespace

Capture::Capture(CaptureOptions options)
    : options_(std::move(options)),
      filter_([this](uint64_t number, WireLine line) {
        if (!has_enough() || lingers_ || line.record.type == "exit") {
          reader_.add(number, std::move(line));
        }
      }),
      reader_([this](const WireReport& report) { count(report); }) {
  if (options_.log_path) log_file_.emplace(*options_.log_path, false);
}

void Capture::count(const WireReport& report) {
  const std::optional<WireRecord>& begin = report.begin();
  if (report.is_announcement()) return;
  if (!begin || !report.is_whole()) {
    if (is_reading_ && is_live(kind_) && !std::exchange(has_told_of_damage_, true)) {
      console_.say("part of a report was lost; waiting for a whole one (Ctrl-C keeps the rest)");
    }
    return;
  }
  ++whole_;
  if (options_.wants_calls && !report.has_calls()) return;
  const bool is_process = !begin->number("report") && begin->number("run");
  const bool is_plain_pipe = kind_ == LogSource::Kind::Pipe && !options_.reports;
  // A pipe from a Linux program closes when the last of its processes has reported.
  if (is_plain_pipe && !begin->number("report")) return;
  if (is_process && begin->stream >= kFirstChildStream) return;
  ++counted_;
  lingers_ = lingers_ || is_plain_pipe || (is_process && kind_ == LogSource::Kind::Listener);
}

void Capture::take(std::string_view bytes) {
  bytes_ += bytes.size();
  head_ += bytes.substr(0, kHeadSize - head_.size());
  try {
    if (log_file_ && !bytes.empty()) log_file_->write(bytes);
  } catch (const Error& error) {
    failure_ = error;  // the reports are still worth having
    log_file_.reset();
  }
  const std::string text = filter_.feed(hex_.feed(bytes));
  if (options_.show_log) console_.show(text);
}

Capture::Stop Capture::wait(LogSource& source) {
  const auto start = Clock::now();
  Duration lingered{};
  Duration waited{};
  for (;;) {
    if (source.has_ended()) return Stop::Ended;
    if (has_enough() && (!lingers_ || waited >= kLinger || lingered >= kLongestLinger)) {
      return Stop::Enough;
    }
    if (source.is_interrupted()) return Stop::Interrupted;
    if (kind_ != LogSource::Kind::File && reader_.size() > kMostBytesKept) return Stop::Full;
    const auto before = Clock::now();
    const Duration left = options_.timeout.value_or(Duration::max()) - (before - start);
    if (left <= 0s) return Stop::TimedOut;

    const bool is_lingering = has_enough();
    const std::string bytes = source.read(std::min(left, kTick));
    if (is_lingering) waited += Clock::now() - before;
    take(bytes);
    if (is_lingering) lingered += Clock::now() - before;
  }
}

std::string Capture::describe(const LogSource& source, Stop stop) {
  if (stop == Stop::TimedOut) return "the time ran out";
  if (stop == Stop::Interrupted) return "reading was interrupted";
  if (stop == Stop::Full) return "the log has more runs than harness keeps at once";
  if (source.kind() == LogSource::Kind::Serial) return "the port was unplugged or closed";
  if (source.failure() != 0) return "reading failed (" + errno_text(source.failure()) + ")";
  return source.kind() == LogSource::Kind::Connection ? "the connection was closed"
                                                      : "the log ended";
}

Error Capture::nothing_found(const LogSource& source, Stop stop) const {
  const std::string name = quote(source.name());
  if (stop == Stop::Ended && source.failure() == 0 && !is_live(kind_)) {
    const std::string remedy = remedy_for_format(head_);
    if (remedy.empty() && options_.wants_calls)
      return {name + " has no report of calls",
              "let the program exit, or instrument it with --report-at FUNCTION"};
    return {name + " has no records of harness's wire format",
            !remedy.empty() ? remedy
                            : "run the program with HARNESS_OUTPUT=FILE, and let it reach a region "
                              "and exit; firmware must send its report"};
  }
  const std::string cause = describe(source, stop) + " with no record from " + name;
  if (bytes_ == 0) {
    return {cause + ", which sent nothing",
            kind_ == LogSource::Kind::Serial ? "check the wiring, and reset the board once "
                                               "harness collect is waiting"
                                             : "run the program once harness collect is waiting"};
  }
  return {cause + " in " + with_commas(bytes_) + " bytes",
          std::string(kind_ == LogSource::Kind::Serial ? "check --baud, and " : "check ") +
              "that the program sends its report; --show-log shows what arrives"};
}

std::optional<Error> Capture::shortfall(const LogSource& source, Stop stop) const {
  const std::string cause = describe(source, stop);
  if (stop == Stop::Full) return Error(cause, "keep it with --save-log, and read it in parts");
  if (kind_ == LogSource::Kind::File && stop != Stop::Ended && stop != Stop::Enough) {
    return Error(cause + " before the end of " + quote(source.name()), "read it again");
  }
  if (!is_live(kind_) && source.failure() != 0) return Error(cause, "read it again");
  if (has_enough()) return std::nullopt;
  if (options_.reports && wanted_ != CaptureOptions::kAllReports) {
    return Error(cause + " after " + with_commas(counted_) + " of " + with_commas(wanted_) +
                     " whole reports",
                 "what arrived is kept; wait longer, or ask for fewer");
  }
  if (whole_ != 0 || (stop == Stop::Ended && !is_live(kind_))) return std::nullopt;
  return Error(cause + " before a whole report arrived",
               "what arrived is kept; run the program again for the rest");
}

std::vector<Run> Capture::read(LogSource& source) {
  kind_ = source.kind();
  wanted_ =
      options_.reports.value_or(kind_ == LogSource::Kind::File ? CaptureOptions::kAllReports : 1);
  // A script that asked for port 0 reads the address from this.
  if (kind_ == LogSource::Kind::Listener) {
    console_.say("listening on " + printable(source.name()));
  } else if (is_live(kind_)) {
    console_.say("waiting for a report from " + printable(source.name()));
  }
  is_reading_ = true;
  const Stop stop = wait(source);
  is_reading_ = false;
  take(source.rest());
  std::string text = filter_.feed(hex_.finish());
  text += filter_.finish();
  if (options_.show_log) console_.show(text);
  console_.end_line();
  if (stop == Stop::Enough && kind_ == LogSource::Kind::Pipe && !options_.reports) {
    console_.say("stopped after a whole report, with the pipe still open; --reports all reads on");
  }

  // A program holds the text that its records begin with, which would pass for a damaged one.
  if (whole_ == 0 && head_.starts_with("\177ELF")) throw nothing_found(source, stop);
  std::vector<Run> runs = reader_.finish();
  if (runs.empty() && calls().empty()) throw nothing_found(source, stop);
  if (const std::optional<Error> error = shortfall(source, stop)) {
    if (!runs.empty()) mark_incomplete(runs.back(), error->cause());
    failure_ = error;
  }
  if (!options_.wants_calls) finish_region_runs(source, runs);
  return runs;
}

void Capture::finish_region_runs(const LogSource& source, std::vector<Run>& runs) const {
  if (!calls().empty()) {
    const Error error("the log has an instrumented program's report of calls",
                      "name that program with --elf");
    if (runs.empty()) throw Error(error);
    warn(runs.back(), error.what());
  }
  for (Run& run : runs) {
    if (run.complete && !run.regions.empty() && run.regions.front().counters.empty()) {
      warn(run,
           "the log has calls but no counts; for a run under an exact engine, use harness stat "
           "--save");
    }
    if (run.label.empty()) run.label = source.name();
  }
}

}  // namespace harness::measure
