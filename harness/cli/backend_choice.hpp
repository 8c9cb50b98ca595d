#pragma once

#include <algorithm>
#include <array>

#include "backends/exact/event_kinds.hpp"
#include "backends/native/host.hpp"
#include "backends/qemu/emulator.hpp"
#include "backends/qemu/system/backend.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/measure/job.hpp"
#include "harness/measure/measure.hpp"
#include "harness/measure/workload.hpp"

// What `compare` uses of the backends until it makes requests of its own.
namespace harness::qemu {
using BoardOptions = EngineOptions;
}

namespace harness::perf_event {
struct PmuProof {
  bool counts;
};
inline PmuProof prove_pmu() { return {measure::has_pmu()}; }
}  // namespace harness::perf_event

namespace harness::cli {

using measure::board_only_option;
using measure::clean_environment;
using measure::refuse_image;

enum class Backend { Auto, Perf, Native, Qemu, QemuLog, Probe };
inline constexpr std::array kBackendNames = {"auto", "perf", "native", "qemu", "qemu-log", "probe"};

inline std::string name_of(Backend backend) { return kBackendNames[static_cast<size_t>(backend)]; }
inline bool is_exact(Backend backend) {
  return measure::can(name_of(backend), &Capabilities::exact);
}
inline bool reads_counters(Backend backend) {
  return backend != Backend::Auto && !is_exact(backend);
}
inline bool is_native_cpu(const std::string& name) {
  return measure::backend_of_cpu(name) != nullptr;
}

inline Option backend_option(Backend& backend) {
  static std::string unused;
  Option option = backend_option(unused);
  auto& [names, value, help, take, terms] = option;
  take = [&backend, check = take](Given name) {
    check(name);
    backend = static_cast<Backend>(std::ranges::find(kBackendNames, name) - kBackendNames.begin());
  };
  return option;
}

}  // namespace harness::cli
