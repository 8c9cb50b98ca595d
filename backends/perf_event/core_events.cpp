#include "backends/perf_event/core_events.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "backends/perf_event/terms.hpp"
#include "harness/base/error.hpp"

namespace harness::perf_event {
namespace {

struct ArmEvent {
  std::string_view pmu;  ///< how the PMU's name starts
  std::string_view generic;
  uint64_t number;
  std::string_view name;  ///< as sysfs spells it
  std::string_view meaning;
  std::string_view inexact;
};

constexpr std::string_view kCortexA9 = "armv7_cortex_a9";

/// What Linux's Arm drivers count for the generic names. The first row that fits applies.
constexpr std::array<ArmEvent, 25> kArmEvents = {{
    {kCortexA9, "instructions", 0x68, "inst_renamed", "instructions leaving register renaming",
     "the Cortex-A9 counts instructions before they retire, so mispredicted paths add to it"},
    {kCortexA9, "stalled-cycles-frontend", 0x60, "stall_icache", "instruction cache stalls"},
    {kCortexA9, "stalled-cycles-backend", 0x66, "stall_dispatch", "cycles without dispatch"},
    {"armv7_cortex_a15", "branches", 0x76, "pc_write_spec", "speculative writes to the PC"},
    {"armv7_cortex_a12", "branches", 0x76, "pc_write_spec", "speculative writes to the PC"},
    {"armv7_cortex_a17", "branches", 0x76, "pc_write_spec", "speculative writes to the PC"},
    {"armv7_cortex_a15", "L1-dcache-loads", 0x40, "l1d_cache_ld", "level 1 data cache reads"},
    {"armv7_cortex_a15", "L1-dcache-load-misses", 0x42, "l1d_cache_refill_ld", "read refills"},
    {"armv", "cycles", 0x11, "cpu_cycles"},
    {"armv", "instructions", 0x08, "inst_retired"},
    {"armv", "cache-references", 0x04, "l1d_cache", "level 1 data cache accesses"},
    {"armv", "cache-misses", 0x03, "l1d_cache_refill", "level 1 data cache refills"},
    {"armv", "branches", 0x21, "br_retired"},
    {"armv", "branches", 0x0c, "pc_write_retired", "writes to the PC"},
    {"armv", "branch-misses", 0x10, "br_mis_pred", "mispredictions, speculative ones too"},
    {"armv", "bus-cycles", 0x1d, "bus_cycles"},
    {"armv", "stalled-cycles-frontend", 0x23, "stall_frontend"},
    {"armv", "stalled-cycles-backend", 0x24, "stall_backend"},
    {"armv", "L1-dcache-loads", 0x04, "l1d_cache", "level 1 data cache reads and writes"},
    {"armv", "L1-dcache-load-misses", 0x03, "l1d_cache_refill", "refills for reads and writes"},
    {"armv", "L1-icache-loads", 0x14, "l1i_cache"},
    {"armv", "L1-icache-load-misses", 0x01, "l1i_cache_refill"},
    {"armv", "dTLB-load-misses", 0x05, "l1d_tlb_refill", "level 1 data TLB refills"},
    {"armv", "iTLB-load-misses", 0x02, "l1i_tlb_refill", "level 1 instruction TLB refills"},
    {"armv", "branch-load-misses", 0x10, "br_mis_pred"},
}};

/// The x86 codes whose generic name hides the cache level, as sysfs spells them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kX86Meanings = {{
    {"event=0x2e,umask=0x4f", "last-level cache references"},
    {"event=0x2e,umask=0x41", "last-level cache misses"},
    {"event=0x60,umask=0xff", "level 2 cache requests"},
    {"event=0x64,umask=0x09", "level 2 cache misses"},
}};

constexpr uint64_t kArmCommonEvents = 0x40;

std::string with_meaning(const std::string& native, std::string_view meaning) {
  return meaning.empty() ? native : fmt::format("{} ({})", native, meaning);
}

/// Nothing for a name that the PMU lacks, or whose terms the kernel describes in a newer way.
std::optional<Code> code_of(Sysfs& sysfs, const Pmu& core, std::string_view name) {
  if (!sysfs.event(core, name)) return std::nullopt;
  try {
    return encode_terms(sysfs, core, name).code;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool describe_from_sysfs(Sysfs& sysfs, const GenericEvent& event, Part& part) {
  for (const std::string_view name : {std::string_view(event.name), event.alias}) {
    const std::optional<std::string> terms = sysfs.event(*part.core, name);
    if (!terms) continue;
    part.native = fmt::format("{}/{}/", part.core->name, *terms);
    for (const auto& [known, meaning] : kX86Meanings) {
      if (*terms == known) part.native = with_meaning(part.native, meaning);
    }
    if (sysfs.is_hybrid()) part.own_code = code_of(sysfs, *part.core, name);
    return true;
  }
  return false;
}

void describe_arm(Sysfs& sysfs, const GenericEvent& event, Part& part) {
  const Pmu& core = *part.core;
  for (const ArmEvent& row : kArmEvents) {
    if (row.generic != event.name || !core.name.starts_with(row.pmu)) continue;
    // sysfs lists the common events that the core has, and none that are its own.
    if (row.number < kArmCommonEvents && !sysfs.event(core, row.name)) continue;
    part.native = with_meaning(fmt::format("{}/event={:#04x}/ {}", core.name, row.number, row.name),
                               row.meaning);
    // Where a core has both, Linux has preferred each in turn.
    if (row.name == "br_retired" && sysfs.event(core, "pc_write_retired")) {
      part.native += " or, on some kernels, pc_write_retired";
    }
    part.own_code = Code{core.type, {row.number}};
    part.inexact = row.inexact;
    return;
  }
}

bool advertises(Sysfs& sysfs, const Pmu& core, uint64_t number) {
  // The A9's driver lists the architecture's events, these two included, though the core lacks
  // them.
  if (core.name == kCortexA9 && (number == 0x08 || number == 0x0e)) return false;
  const std::vector<std::string> names = sysfs.event_names(core);
  return names.empty() || std::any_of(names.begin(), names.end(), [&](const std::string& name) {
           const std::optional<Code> code = code_of(sysfs, core, name);
           return code && code->config[0] == number;
         });
}

}  // namespace

Part generic_part(Sysfs& sysfs, const Pmu* core, const GenericEvent& event) {
  Part part{.code = event.code, .core = core, .native = event.name};
  if (core == nullptr) return part;
  part.native = fmt::format("{}/{}/", core->name, event.name);
  if (!describe_from_sysfs(sysfs, event, part)) describe_arm(sysfs, event, part);
  return part;
}

Part coded_part(Sysfs& sysfs, const Pmu* core, Code code, std::string native) {
  if (core != nullptr) code.type = core->type;
  return {.code = code,
          .core = core,
          .native = std::move(native),
          .unadvertised = core != nullptr && is_arm_common_event(*core, code) &&
                          !advertises(sysfs, *core, code.config[0])};
}

bool is_arm_common_event(const Pmu& core, const Code& code) {
  return core.name.starts_with("armv") && code.config[0] < kArmCommonEvents;
}

}  // namespace harness::perf_event
