#include "backends/perf_event/generic_events.hpp"

#include <linux/perf_event.h>

#include <array>
#include <span>

#include "harness/base/text.hpp"

namespace harness::perf_event {
namespace {

struct Row {
  std::string_view name;
  std::string_view alias;
  std::string_view description;
};

/// In the order of perf_hw_id.
constexpr std::array<Row, 10> kHardware = {{
    {"cycles", "cpu-cycles", "core clock cycles"},
    {"instructions", "", "instructions retired"},
    {"cache-references", "", "cache accesses; the level depends on the CPU"},
    {"cache-misses", "", "cache misses; the level depends on the CPU"},
    {"branches", "branch-instructions", "branch instructions retired"},
    {"branch-misses", "", "mispredicted branches"},
    {"bus-cycles", "", "bus clock cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", "cycles spent waiting for instructions"},
    {"stalled-cycles-backend", "idle-cycles-backend", "cycles spent waiting for data or a unit"},
    {"ref-cycles", "", "cycles at a fixed reference frequency"},
}};

/// In the order of perf_sw_ids.
constexpr std::array<Row, 12> kSoftware = {{
    {"cpu-clock", "", "time on a CPU, by that CPU's timer"},
    {"task-clock", "", "time on a CPU"},
    {"page-faults", "faults", "page faults"},
    {"context-switches", "cs", "times that the program left a CPU"},
    {"cpu-migrations", "migrations", "moves to another CPU"},
    {"minor-faults", "", "page faults served from memory"},
    {"major-faults", "", "page faults that waited for storage"},
    {"alignment-faults", "", "unaligned accesses that the kernel completed"},
    {"emulation-faults", "", "instructions that the kernel emulated"},
    {"dummy", "", "a placeholder that counts nothing"},
    {"bpf-output", "", "a channel for BPF programs; counts nothing"},
    {"cgroup-switches", "", "context switches to a task of another cgroup"},
}};

struct Cache {
  std::string_view spellings;  ///< the usual one first
  std::string_view description;
  std::array<bool, 3> has_operation;
};

/// In the order of perf_hw_cache_id.
constexpr std::array<Cache, 7> kCaches = {{
    {"L1-dcache l1-d l1d L1-data", "level 1 data cache", {true, true, true}},
    {"L1-icache l1-i l1i L1-instruction", "level 1 instruction cache", {true, false, true}},
    {"LLC L2", "last-level cache", {true, true, true}},
    {"dTLB d-tlb Data-TLB", "data TLB", {true, true, true}},
    {"iTLB i-tlb Instruction-TLB", "instruction TLB", {true, false, false}},
    {"branch bpu btb bpc", "branch predictor", {true, false, false}},
    {"node", "local memory node", {true, true, true}},
}};

/// Singular, plural, then other spellings; in the order of perf_hw_cache_op_id.
constexpr std::array<std::string_view, 3> kOperations = {
    "load loads read", "store stores write",
    "prefetch prefetches speculative-read speculative-load"};
constexpr std::array<std::string_view, 2> kResults = {"refs Reference ops access", "misses miss"};

Code cache_code(uint64_t cache, uint64_t operation, uint64_t result) {
  return {PERF_TYPE_HW_CACHE, {cache | operation << 8U | result << 16U}};
}

void add_rows(std::span<const Row> rows, std::string_view kind, uint32_t type,
              std::vector<GenericEvent>& events) {
  uint64_t config = 0;
  for (const Row& row : rows) {
    events.push_back(
        {std::string(row.name), row.alias, kind, std::string(row.description), {type, {config++}}});
  }
}

void add_cache(size_t cache, size_t operation, std::vector<GenericEvent>& events) {
  const std::string name(split(kCaches[cache].spellings, ' ').front());
  const std::string place(kCaches[cache].description);
  const std::vector<std::string_view> words = split(kOperations[operation], ' ');
  const std::string singular(words[0]);
  const std::string plural(words[1]);
  events.push_back(
      {name + "-" + plural, "", "cache", place + ": " + plural, cache_code(cache, operation, 0)});
  events.push_back({name + "-" + singular + "-misses", "", "cache",
                    place + ": " + plural + " that missed", cache_code(cache, operation, 1)});
}

std::vector<GenericEvent> make_events() {
  std::vector<GenericEvent> events;
  add_rows(kHardware, "hardware", PERF_TYPE_HARDWARE, events);
  for (size_t cache = 0; cache < kCaches.size(); ++cache) {
    for (size_t operation = 0; operation < kOperations.size(); ++operation) {
      if (kCaches[cache].has_operation[operation]) add_cache(cache, operation, events);
    }
  }
  add_rows(kSoftware, "software", PERF_TYPE_SOFTWARE, events);
  return events;
}

/// Removes one of `spellings`, and the hyphen after it, from the front of `text`.
bool take_word(std::string_view spellings, std::string_view& text) {
  for (const std::string_view word : split(spellings, ' ')) {
    if (!text.starts_with(word)) continue;
    const std::string_view rest = text.substr(word.size());
    if (!rest.empty() && (rest.front() != '-' || rest.size() == 1)) continue;
    text = rest.substr(rest.empty() ? 0 : 1);
    return true;
  }
  return false;
}

std::optional<size_t> take_one_of(std::span<const std::string_view> choices,
                                  std::string_view& text) {
  for (size_t index = 0; index < choices.size(); ++index) {
    if (take_word(choices[index], text)) return index;
  }
  return std::nullopt;
}

/// A cache, then an operation and a result in either order; they default to loads and accesses.
std::optional<Code> parse_cache_event(std::string_view text) {
  for (size_t cache = 0; cache < kCaches.size(); ++cache) {
    if (!take_word(kCaches[cache].spellings, text)) continue;
    std::optional<size_t> operation = take_one_of(kOperations, text);
    const std::optional<size_t> result = take_one_of(kResults, text);
    if (!operation) operation = take_one_of(kOperations, text);
    if (!text.empty()) break;
    return cache_code(cache, operation.value_or(0), result.value_or(0));
  }
  return std::nullopt;
}

}  // namespace

const std::vector<GenericEvent>& generic_events() {
  static const std::vector<GenericEvent> events = make_events();
  return events;
}

const GenericEvent* find_generic(std::string_view spelling) {
  if (spelling.empty()) return nullptr;
  for (const GenericEvent& event : generic_events()) {
    if (spelling == event.name || spelling == event.alias) return &event;
  }
  const std::optional<Code> code = parse_cache_event(spelling);
  return code ? find_generic(*code) : nullptr;
}

const GenericEvent* find_generic(const Code& code) {
  return find_by(generic_events(), &GenericEvent::code, code);
}

}  // namespace harness::perf_event
