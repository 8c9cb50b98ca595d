#pragma once

#include <string>
#include <vector>

#include "harness/measure/compare/entry.hpp"
#include "harness/measure/compare/host.hpp"

/// An entry is measured in passes. Each is one Request, carried out here or on another machine.
namespace harness::measure {

enum class Pass {
  First,    ///< one run that records the output, counted exactly wherever that is possible
  Timed,    ///< repeated runs on the real CPU
  Regions,  ///< the same for the build with the runtime, whose totals would include its cost
};

/// The event that makes a pass read the clock.
inline constexpr const char* kClockEvent = "duration_time";

/// Whether the comparison includes exact counts, or numbers from the models.
bool wants_counts(const CompareRequest& compare);
bool wants_models(const CompareRequest& compare);

/// Whether the entry's program runs directly on this machine's CPU in some pass.
bool runs_on_this_cpu(const CompareRequest& compare, const Host& host, const Entry& entry);

/// Whether the entry has timed passes, on this machine or another.
bool is_timed(const CompareRequest& compare, const Host& host, const Entry& entry);

/// The passes that follow the first.
std::vector<Pass> timed_passes(const CompareRequest& compare, const Host& host, const Entry& entry);

/// Whether the first pass went well enough for the others to be run.
inline bool is_worth_timing(const CompareRequest& compare, const Run& run) {
  return (run.complete || compare.gate.allows_incomplete) && run.signal == 0;
}

/// What the region macros become in the program that the entry's first pass runs.
build::Regions regions_of(const CompareRequest& compare, const Host& host, const Entry& entry);

/// The backend for the first pass of an entry on this machine.
std::string first_backend(const CompareRequest& compare, const Host& host, const Entry& entry);

/// Sets the length of SVE's or RISC-V's vectors. The flags decide it, and for a program that was
/// built elsewhere the user does. Throws Error if the code would be wrong with the user's length.
void choose_vector_length(const CompareRequest& compare, Entry& entry);

/// `backend` is that of the first pass; it is empty if another machine is to choose.
Request pass_request(const CompareRequest& compare, const Host& host, const Entry& entry, Pass pass,
                     const std::string& backend);

/// The request that finds the stack and heap of an entry that has been counted.
Request memory_request(const CompareRequest& compare, const Host& host, const Entry& entry);

/// The core that the entry's flags tune for, if there is no cycle model of it; else empty.
std::string unmodelled_core(const CompareRequest& compare, const Entry& entry);

}  // namespace harness::measure
