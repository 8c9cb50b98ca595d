#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/exact/handover.hpp"
#include "backends/exact/options.hpp"
#include "backends/runner/runner.hpp"
#include "harness/base/error.hpp"
#include "harness/binary/executable.hpp"
#include "harness/binary/libraries.hpp"
#include "harness/result/allocator.hpp"
#include "harness/result/target.hpp"

/// The QEMU backend, as the commands see it.
namespace harness::qemu {

struct Options : exact::Options {
  std::string emulator;  ///< for the program's own target; empty to look on PATH
  std::string sysroot;   ///< empty to look for one
  bool use_log = false;  ///< read QEMU's log even if it can load the plugin

  bool follows_memory = false;   ///< fill in Run::memory. On Linux the heap needs wrappers.
  std::vector<Allocator> pools;  ///< to follow beside the C library's allocators
  std::string stand_in;          ///< a copy of the program with wrappers, to load in its place
};

/// Throws Error, with the package to install, if there is no emulator to run `target` with.
std::string find_emulator(const Target& target, const Options& options);

/// What find_emulator would throw, if anything.
std::optional<Error> obstacle(const Target& target);

/// Where the libraries of `program`, which is for Linux, come from under the emulator.
LibrarySearch library_search(const Job& job, const Executable& program, const Options& options);

/// `program` is what `job` runs, and is for `target`, whose core the models are of.
std::unique_ptr<Runner> make_runner(const Job& job, const Executable& program, const Target& target,
                                    const Options& options);

/// An exact::TakeOver, for a run that is counted with these options.
std::optional<Launch> take_over(const exact::Options& options, const exact::Handover& handover,
                                exact::SharedCounters& ledger);

/// What `doctor` says of one emulator, and what `setup` can do about it.
struct EmulatorState {
  const Target* target = nullptr;
  Finding finding;
  std::vector<std::string> packages;  ///< Debian's that are missing
  bool needs_build = false;
};

std::vector<EmulatorState> examine_emulators();

std::vector<Finding> diagnose();

}  // namespace harness::qemu
