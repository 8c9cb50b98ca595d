#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "backends/qemu/backend.hpp"
#include "backends/runner/runner.hpp"
#include "harness/binary/executable.hpp"

namespace harness::cli {

enum class Backend { Auto, Perf, Qemu, QemuLog };

struct BackendInfo {
  Backend backend;
  std::string_view name;
  std::string_view description;
};

inline constexpr std::array<BackendInfo, 4> kBackends = {{
    {Backend::Auto, "auto", "the PMU if it proves to count, else exact counts under QEMU"},
    {Backend::Perf, "perf", "hardware and software counters, through Linux's perf_event"},
    {Backend::Qemu, "qemu", "exact counts for any target, from a plugin in QEMU"},
    {Backend::QemuLog, "qemu-log", "the same from QEMU's log: slow, and for one process"},
}};

/// Throws Error, with the names, if there is no such backend.
Backend backend_named(std::string_view name);

struct Choice {
  std::unique_ptr<Runner> runner;
  std::string reason;   ///< why `auto` emulates a program that this machine could run
  std::string warning;  ///< why `auto` could not, where that would have given more
};

/// `program` is absent when the job only attaches to running processes.
Choice choose_backend(Backend wanted, const Job& job, const std::optional<Executable>& program,
                      qemu::Options options);

}  // namespace harness::cli
