#include "harness/measure/compare/program_output.hpp"

#include <algorithm>
#include <array>

#include "harness/analysis/compare/comparable.hpp"

namespace harness::measure {
namespace {

constexpr size_t kShownBytes = 200;
constexpr const char* kWithoutTimes = "checksum_without_times";
constexpr size_t kMostSearchedBytes = size_t{1} << 20U;
constexpr size_t kMostComparedBytes = size_t{64} << 20U;

bool starts_with_unit_of_time(std::string_view text) {
  constexpr auto kUnits = std::to_array<std::string_view>(
      {"s", "ms", "us", "ns", "sec", "secs", "msec", "usec", "nsec", "seconds", "milliseconds",
       "microseconds", "nanoseconds", "ticks", "clocks", "cycles"});
  text.remove_prefix(text.starts_with(' ') ? 1 : 0);
  const std::string_view word =
      text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
  return text.starts_with("µs") || std::ranges::find(kUnits, word) != kUnits.end();
}

/// Without the numbers that may be times or rates: those with decimals or a unit of time, and the
/// "inf" of a division by no time at all.
std::string without_times(std::string_view text) {
  std::string rest;
  while (!text.empty()) {
    const size_t length =
        text.starts_with("inf") ? 3 : std::min(text.find_first_not_of("0123456789."), text.size());
    const std::string_view number = text.substr(0, std::max<size_t>(length, 1));
    text.remove_prefix(number.size());
    const bool is_time = length > 0 && (number == "inf" || number.find('.') < length - 1 ||
                                        starts_with_unit_of_time(text));
    if (!is_time) {
      rest += number;
    } else if (rest.ends_with(' ')) {
      rest.erase(rest.find_last_not_of(' ') + 1);  // a column's padding varies with it
    }
  }
  return rest;
}

/// `start` is as much of the output as was kept.
Facts digest_of(uint64_t size, const Checksum& checksum, std::string_view start) {
  Facts facts = {{fact::kOutputBytes, static_cast<int64_t>(size)},
                 {fact::kChecksum, checksum.text()},
                 {fact::kOutputStart, std::string(start.substr(0, kShownBytes))}};
  if (size > kMostSearchedBytes) return facts;
  const std::string rest = without_times(start);
  if (rest != start) facts.emplace_back(kWithoutTimes, Checksum().add(rest).text());
  return facts;
}

}  // namespace

void OutputDigest::add(std::string_view bytes) {
  if (runs_ == 1) checksum_.add(bytes);
  start_ += bytes.substr(0, (runs_ == 1 ? kMostSearchedBytes : kMostComparedBytes) - start_.size());
  size_ += bytes.size();
}

Facts OutputDigest::facts() const {
  if (runs_ == 1) return digest_of(size_, checksum_, start_);
  if (size_ % runs_ != 0) return {{"varies", true}};
  const std::string_view kept = start_;
  if (size_ / runs_ > kept.size() / 2) return {};
  const std::string_view first = kept.substr(0, static_cast<size_t>(size_ / runs_));
  if (!kept.starts_with(kept.substr(first.size()))) return {{"varies", true}};
  return digest_of(first.size(), Checksum().add(first), first);
}

// Output that holds fine times or addresses differs between any two runs, and says nothing. Output
// that differs only with the engine shows that the engine has changed what the program does.
void compare_outputs(const Facts& memory, const Facts& timed, Run& run) {
  const auto differs = [&](const Facts& other) {
    const std::string rest = fact_text(other, kWithoutTimes);
    return !other.empty() && other != run.output &&
           (rest.empty() || rest != fact_text(run.output, kWithoutTimes));
  };
  const bool is_steady = ran_in_engine(run) && find_fact(timed, fact::kChecksum) != nullptr;
  if (is_steady && differs(timed) && (!differs(memory) || memory == timed)) {
    mark_incomplete(
        run, "it printed " + output_of(run.output) + " when it was counted, and " +
                 output_of(timed) +
                 " in each run on the real CPU, so the counted run may have done different work; "
                 "try another --backend, or -r 0 if that difference is harmless");
  } else if (differs(timed) || differs(memory)) {
    warn(run, "its own runs printed different output, so they may not have done the same work");
  }
  if (!is_steady || differs(timed) || !differs(memory)) return;
  for (Counter& use : run.memory) {
    use = {.name = use.name,
           .unit = use.unit,
           .reason = "the program printed other output while its memory was followed",
           .remedy = "run it under harness memory to see why"};
  }
}

}  // namespace harness::measure
