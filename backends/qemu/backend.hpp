#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/runner/runner.hpp"
#include "harness/binary/executable.hpp"
#include "harness/binary/libraries.hpp"
#include "harness/model/allocator.hpp"
#include "harness/model/target.hpp"

/// The QEMU backend, as the commands see it.
namespace harness::qemu {

struct Options {
  std::string emulator;  ///< for the program's own target; empty to look on PATH
  std::string cpu;       ///< empty for the target's fixed model
  std::string sysroot;   ///< empty to look for one
  std::string function;  ///< count only this and what it reaches
  bool use_log = false;  ///< read QEMU's log even if it can load the plugin

  bool models = false;           ///< model the default events too
  bool mix = false;              ///< record the flows, even with no model
  std::optional<Caches> caches;  ///< in place of the target's
  std::string core;              ///< likewise, for the cycle model
  bool follows_calls = false;    ///< fill in Run::calls, and record the flows

  bool follows_memory = false;   ///< fill in Run::memory. On Linux the heap needs wrappers.
  std::vector<Allocator> pools;  ///< to follow beside the C library's allocators
};

/// Whether the backend counts this event exactly for programs of some target.
bool counts(const Event& event);

/// Whether it has a model of it.
bool is_modelled(const Event& event);

/// Whether a profile has it for each function: of the modelled events, all but plain accesses.
bool is_counted_by_function(const Event& event);

/// Whether it is one of Linux's software events, which no emulator can give.
bool is_kept_by_kernel(const Event& event);

/// Throws Error, with the package to install, if there is no emulator to run `target` with.
std::string find_emulator(const Target& target, const Options& options);

/// Where the libraries of `program`, which is for Linux, come from under the emulator.
LibrarySearch library_search(const Job& job, const Executable& program, const Options& options);

/// `program` is what `job` runs, and is for `target`, whose core the models are of.
std::unique_ptr<Runner> make_runner(const Job& job, const Executable& program, const Target& target,
                                    const Options& options);

std::vector<EventInfo> list_events();
std::vector<Finding> diagnose();

}  // namespace harness::qemu
