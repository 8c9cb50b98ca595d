#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "backends/qemu/system/backend.hpp"
#include "harness/cli/workload.hpp"

namespace harness::cli {

enum class Backend { Auto, Perf, Native, Qemu, QemuLog, Probe };

struct BackendInfo {
  Backend backend;
  std::string_view name;
  std::string_view description;
};

inline constexpr std::array<BackendInfo, 6> kBackends = {{
    {Backend::Auto, "auto", "the PMU if it proves to count, else the fastest exact engine"},
    {Backend::Perf, "perf", "hardware and software counters, through Linux's perf_event"},
    {Backend::Native, "native", "exact counts for x86-64, on this CPU at close to full speed"},
    {Backend::Qemu, "qemu", "exact counts for any target, from a plugin in QEMU"},
    {Backend::QemuLog, "qemu-log", "the same from QEMU's log: slow, and for one process"},
    {Backend::Probe, "probe", "the regions as the program's own probe reports them"},
}};

inline bool is_exact(Backend backend) {
  return backend == Backend::Native || backend == Backend::Qemu || backend == Backend::QemuLog;
}

/// Whether the backend reads the counters of a real CPU.
inline bool reads_counters(Backend backend) {
  return backend == Backend::Perf || backend == Backend::Probe;
}

std::string name_of(Backend backend);

/// Whether that value of `--cpu` is meant for the native backend. None of QEMU's is spelt so.
bool is_native_cpu(const std::string& name);

/// The option that only firmware has a use for, if one was given.
std::string board_only_option(const qemu::BoardOptions& board);

/// The events that exact engines count or model, and whether this machine has one that does.
std::vector<EventInfo> exact_events();

/// Throws Error, with the names, if there is no such backend.
Backend backend_named(std::string_view name);

struct Choice {
  std::unique_ptr<Runner> runner;
  std::string reason;   ///< why `auto` counts a program of this machine's with no PMU
  std::string warning;  ///< why `auto` could not, where that would have given more
};

struct EngineOptions {
  Backend backend = Backend::Auto;
  qemu::Options qemu;
  qemu::BoardOptions board;
};

Choice choose_backend(const Workload& subject, EngineOptions engine);

}  // namespace harness::cli
