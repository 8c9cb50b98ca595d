#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/perf_event/sysfs.hpp"

namespace harness::perf_event {

/// Why something cannot be counted, and what to do about it.
struct Obstacle {
  std::string reason;
  std::string remedy;
};

/// What selects an event in perf_event_attr.
struct Code {
  uint32_t type = 0;
  std::array<uint64_t, 3> config{};  ///< config, config1 and config2

  friend bool operator==(const Code&, const Code&) = default;
};

/// One kernel event. A name has one part for each core type that can count it.
struct Part {
  Code code;                  ///< a generic code is kept without its PMU's type
  const Pmu* core = nullptr;  ///< null for other PMUs, and where sysfs shows none
  std::string native;         ///< what the code really counts
  /// The core PMU's own code for a generic event, for kernels without the extended type.
  std::optional<Code> own_code;
  std::string inexact;        ///< why the count is only close to what the name says
  bool unadvertised = false;  ///< the core does not claim the event, so a count of 0 means nothing
};

enum class Kind {
  Core,      ///< the CPU's PMU
  OtherPmu,  ///< msr and the like
  Software,  ///< the kernel's own counts, and tracepoints
  Elapsed,   ///< this and the next two come from waiting for the program
  UserTime,
  SystemTime,
};

/// What an event's name means on this machine. It points into a Sysfs.
struct Definition {
  Kind kind = Kind::Core;
  std::vector<Part> parts;
  std::string modifiers;
  std::string unit;
  double scale = 1;
  bool kernel_only = false;          ///< it never happens in user code
  bool is_clock = false;             ///< it runs on in the kernel, whatever the modifiers
  std::optional<Obstacle> obstacle;  ///< known from the name alone
};

}  // namespace harness::perf_event
