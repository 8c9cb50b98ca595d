#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/result/facts.hpp"

namespace harness {

/// Where a number came from.
enum class Source {
  Measured,     ///< a real counter or clock
  Scaled,       ///< a real counter that ran for part of the time
  Exact,        ///< counted one by one, in software or by an emulator
  Modelled,     ///< from a cache, branch or cycle model
  Unavailable,  ///< no number
};
std::string_view to_string(Source source);

/// Whether a value is only a bound on the truth. `Neither` is off in an unknown direction.
enum class Bound { None, Lower, Upper, Neither };
std::string_view to_string(Bound bound);
Bound combine(Bound first, Bound second);

/// The enumerator, up to `last`, that to_string() gives this name.
template <typename Enum>
std::optional<Enum> enumerator_named(std::string_view name, Enum last) {
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    if (to_string(static_cast<Enum>(index)) == name) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

/// The unit of every time, and the name of time among a function's costs.
inline constexpr const char* kNanoseconds = "ns";

struct Counter {
  std::string name;             ///< as the user asked for it, modifiers included
  std::optional<double> value;  ///< absent exactly when the source is Unavailable
  Source source = Source::Unavailable;
  Bound bound = Bound::None;
  std::string unit;          ///< kNanoseconds for clocks, empty for counts
  std::string native_event;  ///< what the hardware or kernel was asked to count
  std::string note;          ///< what a reader must know to use the value
  std::string model;         ///< the name of what gave a modelled value
  Facts parameters;          ///< of that model

  std::string reason;  ///< why it is unavailable
  std::string remedy;
  bool supported = true;  ///< false if it cannot be counted here, true if it merely was not

  std::optional<uint64_t> raw_value;  ///< before scaling, or with harness's own cost
  std::optional<uint64_t> enabled_ns;
  std::optional<uint64_t> running_ns;

  std::optional<uint64_t> min;  ///< in one call of a region
  std::optional<uint64_t> max;

  std::vector<double> samples;  ///< of repeated runs; `value` is their mean
  std::optional<double> deviation;
};

inline constexpr const char* kCacheModel = "LRU caches";

/// Whether the counter comes from the cache model.
inline bool is_of_caches(const Counter& counter) { return counter.model == kCacheModel; }

Counter counted(std::string name, uint64_t value, Source source, std::string unit = "");
Counter unsupported(std::string name, std::string reason, std::string remedy);
const Counter* find_counter(const std::vector<Counter>& counters, std::string_view name);

/// The instructions that ran, by class. The classes sum to their total.
struct Mix {
  static constexpr std::array<std::string_view, 7> kClasses = {
      "load", "store", "branch", "integer", "float", "vector", "other"};
  std::array<uint64_t, kClasses.size()> counts{};
};

inline constexpr std::string_view kStartUpPhase = "start-up";
inline constexpr std::string_view kMainPhase = "main";
inline constexpr std::string_view kExitPhase = "exit";

/// A program's phases follow one another and sum to the whole.
struct Phase {
  std::string name;
  std::vector<Counter> counters;
  std::optional<Mix> mix;
};

/// Totals by what was counted: "instructions", "cycles", "ns".
using Sums = std::vector<std::pair<std::string, uint64_t>>;
std::optional<uint64_t> find_sum(const Sums& sums, std::string_view name);

/// Names repeat, so a function's identity is its index in Run::functions. What is absent was not
/// measured.
struct Function {
  std::string name;    ///< demangled
  std::string symbol;  ///< if it differs from the name
  std::string module;
  std::string file;  ///< of its source
  uint32_t line = 0;
  std::optional<uint64_t> address;  ///< as linked
  std::optional<uint64_t> size;
  std::optional<uint64_t> static_instructions;

  std::optional<uint64_t> calls;
  Sums self;
  Sums inclusive;
  Source source = Source::Exact;  ///< of its calls and instructions, as is the bound
  Bound bound = Bound::None;
  bool has_inlined_calls = false;  ///< which a compiler may combine, so that `calls` is approximate
};

/// The bound on a function's calls in a run with no profile. A profile has bounds of its own.
inline Bound bound_of_calls(const Function& function) {
  if (function.has_inlined_calls) return Bound::Neither;
  return function.bound == Bound::Upper ? Bound::None : function.bound;
}

/// A stretch of code between markers, over all its calls and threads.
struct Region {
  std::string name;
  uint64_t calls = 0;
  uint64_t outermost = 0;  ///< the calls that were not inside another of it, which the counters sum
  uint64_t threads = 0;
  uint64_t items = 0;       ///< 0 if the program gave no count
  uint64_t item_calls = 0;  ///< the calls that gave those
  uint64_t iterations = 0;  ///< that harness fixed for each round of a benchmark; 0 if it did not
  uint64_t strays = 0;      ///< ends without a begin
  uint64_t unclosed = 0;    ///< begins without an end
  std::vector<Counter> counters;
  std::optional<Mix> mix;
  /// The instructions that each function ran in it, without its callees', by the function's name
  /// and with the largest first. Empty if they were not recorded.
  Sums functions;
};

/// A region's counter divided among its outermost calls, or its items; nothing if there are none,
/// or if the items are not those of exactly its calls.
std::optional<double> mean_of(const Region& region, const Counter& counter);
std::optional<double> per_item(const Region& region, const Counter& counter);

// Each has a header of its own, which only those who look inside need.
struct SizeDetail;
struct MemoryDetail;
struct Profile;

/// Grows when a quantity comes to mean less than it did, so that an older baseline would hide
/// growth.
inline constexpr int kRevision = 2;

/// One program measured by one backend.
struct Run {
  std::string label;
  std::string target;
  std::string backend;
  std::vector<std::string> command;
  std::vector<int> pids;           ///< of an attached run
  std::optional<int> exit_status;  ///< 128 + signal if killed
  int signal = 0;
  bool complete = true;
  bool may_vary = false;  ///< an exact count that another run need not repeat
  size_t repeats = 1;

  std::string function;                ///< if set, `counters` cover only this function
  std::vector<Counter> counters;       ///< in the order asked for
  std::vector<Counter> whole_program;  ///< the same counters without the limit to `function`
  std::vector<Counter> times;          ///< elapsed, user and system, of runs on a real CPU
  std::vector<Region> regions;
  std::vector<Function> functions;
  std::vector<Phase> phases;
  std::optional<Mix> mix;
  std::vector<Counter> size;    ///< of the program's file
  std::vector<Counter> memory;  ///< at run time; known_counters.hpp names these three lists
  std::shared_ptr<const SizeDetail> size_detail;
  std::shared_ptr<const MemoryDetail> memory_detail;
  std::shared_ptr<const Profile> profile;

  Facts machine;
  Facts engine;
  Facts build;
  Facts commit;      ///< of the repository that it was built from
  Facts output;      ///< what the program printed, if it was captured: `bytes`, `checksum`, `start`
  Facts parameters;  ///< the values that -P gave it
  std::string series;  ///< with parameters: the label that it shares with the runs of other values
  std::vector<std::string> warnings;
  int revision = kRevision;  ///< of the harness that measured it
};

/// Whether an exact engine ran it. Its counts are then those of the engine's CPU model. A run says
/// so with the engine fact "exact", which the format implies for the backends that it began with.
inline bool ran_in_engine(const Run& run) {
  return find_fact(run.engine, fact::kExact) != nullptr || run.backend == "qemu" ||
         run.backend == "native";
}

/// Whether an emulator ran it. Only such an engine says by which method it was observed.
inline bool ran_in_emulator(const Run& run) {
  return find_fact(run.engine, fact::kMethod) != nullptr;
}

/// The backend of a run that was read from perf's output. Unlike harness, perf counts the kernel's
/// work too unless an event's name says otherwise.
inline constexpr std::string_view kPerfStatBackend = "perf-stat";

/// Adds a warning, unless the run has it.
void warn(Run& run, std::string warning);

/// Records that part of the run was not counted, and why.
void mark_incomplete(Run& run, std::string warning);

struct Result {
  std::vector<Run> runs;
};

}  // namespace harness
