#include "backends/perf_event/resolve.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <array>

#include "backends/perf_event/core_events.hpp"
#include "backends/perf_event/definition.hpp"
#include "backends/perf_event/generic_events.hpp"
#include "backends/perf_event/libpfm.hpp"
#include "backends/perf_event/obstacles.hpp"
#include "backends/perf_event/terms.hpp"
#include "harness/base/text.hpp"
#include "harness/result/result.hpp"

namespace harness::perf_event {
namespace {

using Pmus = std::vector<const Pmu*>;

/// How the names of other machines' PMUs start: an event of one of them is no typing mistake.
constexpr std::array<std::string_view, 3> kCorePmuNames = {"cpu", "armv", "apple_"};
constexpr std::array<std::string_view, 8> kOtherPmuNames = {"msr",  "power", "uncore_", "cstate_",
                                                            "arm_", "amd_",  "intel_",  "i915"};

constexpr std::array<std::string_view, 2> kMounts = {"/sys/kernel/tracing",
                                                     "/sys/kernel/debug/tracing"};

bool has_tracepoint_form(const std::vector<std::string_view>& pieces) {
  return pieces.size() == 2 && is_plain_name(pieces[0]) && is_plain_name(pieces[1]);
}

std::vector<std::string> tracepoint_names(Kernel& kernel) {
  for (const std::string_view mount : kMounts) {
    const auto listed = kernel.text_of(fmt::format("{}/available_events", mount));
    if (!listed) continue;
    const std::vector<std::string_view> lines = split(*listed, '\n');
    return {lines.begin(), lines.end()};
  }
  return {};
}

/// The tracepoint "subsystem:name", if tracefs shows it.
std::optional<Definition> find_tracepoint(Kernel& kernel, std::string_view name) {
  const std::vector<std::string_view> pieces = split(name, ':');
  if (!has_tracepoint_form(pieces)) return std::nullopt;
  for (const std::string_view mount : kMounts) {
    const auto id = parse_number<uint64_t>(
        kernel.text_of(fmt::format("{}/events/{}/{}/id", mount, pieces[0], pieces[1]))
            .value_or(""));
    if (!id) continue;
    // The kernel attributes these two kinds to the user code that caused them.
    const bool from_user = pieces[0] == "syscalls" || pieces[0] == "uprobes";
    Definition definition{.kind = Kind::Software, .kernel_only = !from_user};
    definition.parts.push_back(
        {.code = {PERF_TYPE_TRACEPOINT, {*id}}, .native = fmt::format("tracepoint {}", name)});
    return definition;
  }
  return std::nullopt;
}

/// An unavailable event, if the name has a tracepoint's form and tracefs cannot be read to check.
std::optional<Definition> unreadable_tracepoint(Kernel& kernel, std::string_view name) {
  const std::vector<std::string_view> pieces = split(name, ':');
  // Subsystems are in lower case, which tells them from a misspelt name of libpfm4's.
  if (!has_tracepoint_form(pieces) || lower_case(pieces[0]) != pieces[0] ||
      !tracepoint_names(kernel).empty()) {
    return std::nullopt;
  }
  return Definition{
      .kind = Kind::Software,
      .obstacle = Obstacle{"tracepoints are listed in /sys/kernel/tracing, which cannot be read",
                           "run as root, after 'mount -t tracefs nodev /sys/kernel/tracing' if "
                           "that folder is empty"}};
}

Definition software_event(const Code& code, std::string native) {
  Definition definition{.kind = Kind::Software};
  definition.parts.push_back({.code = code, .native = std::move(native)});
  const GenericEvent* const generic = find_generic(code);
  if (generic == nullptr) return definition;
  definition.is_clock = generic->name.ends_with("-clock");
  definition.kernel_only =
      generic->name.ends_with("-switches") || generic->name == "cpu-migrations";
  if (definition.is_clock) definition.unit = kNanoseconds;
  return definition;
}

Definition generic_event(Sysfs& sysfs, const GenericEvent& event, const Pmus& cores) {
  return {.parts =
              transformed(cores, [&](auto* core) { return generic_part(sysfs, core, event); })};
}

Definition generic_event(Sysfs& sysfs, const GenericEvent& event) {
  if (event.code.type == PERF_TYPE_SOFTWARE) return software_event(event.code, event.name);
  return generic_event(sysfs, event, sysfs.cores_or_default());
}

Definition raw_event(Sysfs& sysfs, uint64_t number) {
  Definition definition;
  for (const Pmu* core : sysfs.cores_or_default()) {
    const std::string native = core == nullptr ? fmt::format("r{:x}", number)
                                               : fmt::format("{}/r{:x}/", core->name, number);
    definition.parts.push_back(coded_part(sysfs, core, {PERF_TYPE_RAW, {number}}, native));
  }
  return definition;
}

/// `pmus` is one PMU, or several core PMUs.
Definition event_of_terms(Sysfs& sysfs, const Pmus& pmus, std::string_view terms) {
  Definition definition;
  for (const Pmu* pmu : pmus) {
    const EncodedTerms encoded = encode_terms(sysfs, *pmu, terms);
    const std::string native =
        fmt::format("{}/{}/", pmu->name, sysfs.event(*pmu, terms).value_or(std::string(terms)));
    if (pmu->is_core) {
      definition.parts.push_back(coded_part(sysfs, pmu, encoded.code, native));
    } else if (pmu->type == PERF_TYPE_SOFTWARE || pmu->type == PERF_TYPE_TRACEPOINT) {
      definition = software_event(encoded.code, native);
      if (pmu->type == PERF_TYPE_TRACEPOINT) definition.kernel_only = true;
      return definition;
    } else {
      definition.kind = Kind::OtherPmu;
      definition.parts.push_back({.code = encoded.code, .native = native});
      if (pmu->is_shared) definition.obstacle = shared_pmu();
    }
    definition.unit = encoded.unit;
    definition.scale = encoded.scale;
  }
  return definition;
}

/// The generic hardware event in terms such as "cycles" or "cycles,name=big".
const GenericEvent* generic_in(std::string_view terms) {
  std::vector<std::string_view> pieces = split(terms, ',');
  std::erase_if(pieces, [](std::string_view piece) { return trim(piece).starts_with("name="); });
  const GenericEvent* const event = pieces.size() == 1 ? find_generic(trim(pieces[0])) : nullptr;
  return event != nullptr && event->code.type != PERF_TYPE_SOFTWARE ? event : nullptr;
}

std::optional<Definition> pmu_event(Sysfs& sysfs, std::string_view text) {
  const size_t slash = text.find('/');
  const std::string_view name = text.substr(0, slash);
  const std::string_view terms = text.substr(slash + 1, text.size() - slash - 2);
  Pmus pmus;
  if (const Pmu* const pmu = sysfs.find(name)) {
    pmus.push_back(pmu);
  } else if (name == "cpu") {
    pmus = sysfs.cores();
    std::erase_if(pmus, [](const Pmu* core) { return !core->name.starts_with("cpu_"); });
  }
  if (pmus.empty()) {
    const bool is_core = starts_with_any(name, kCorePmuNames);
    if (!is_core && !starts_with_any(name, kOtherPmuNames)) return std::nullopt;
    return Definition{
        .kind = is_core ? Kind::Core : Kind::OtherPmu,
        .obstacle = is_core && sysfs.cores().empty() ? no_pmu() : absent_pmu(sysfs, name)};
  }
  const GenericEvent* const generic = pmus.front()->is_core ? generic_in(terms) : nullptr;
  if (generic != nullptr) return generic_event(sysfs, *generic, pmus);
  return event_of_terms(sysfs, pmus, terms);
}

/// An event that sysfs names: on every core type that has it, else on the first PMU that does.
std::optional<Definition> sysfs_event(Sysfs& sysfs, const std::string& name) {
  Pmus pmus = sysfs.cores();
  std::erase_if(pmus, [&](const Pmu* core) { return !sysfs.event(*core, name); });
  for (const Pmu& pmu : sysfs.pmus()) {
    if (pmus.empty() && sysfs.event(pmu, name)) pmus.push_back(&pmu);
  }
  if (pmus.empty()) return std::nullopt;
  return event_of_terms(sysfs, pmus, name);
}

/// libpfm4 describes one core type: the one whose type it gives, else that of the first CPU.
Pmus cores_for_table(Sysfs& sysfs, const Code& code) {
  Pmus cores = sysfs.cores_or_default();
  if (cores.size() == 1 || is_arm_common_event(*cores.front(), code)) return cores;
  const auto rank = [&](const Pmu* core) {
    return core->type == code.type ? -1 : core->cpus.empty() ? 0 : core->cpus.front();
  };
  return {std::ranges::min(cores, {}, rank)};
}

Definition libpfm_event(Sysfs& sysfs, const libpfm::Encoded& encoded) {
  if (encoded.is_shared) return {.kind = Kind::OtherPmu, .obstacle = shared_pmu()};
  Definition definition;
  if (const GenericEvent* const generic = find_generic(encoded.code)) {
    definition = generic_event(sysfs, *generic);
  } else if (encoded.code.type == PERF_TYPE_SOFTWARE || encoded.code.type == PERF_TYPE_TRACEPOINT) {
    definition = software_event(encoded.code, encoded.native);
    definition.kernel_only = encoded.code.type == PERF_TYPE_TRACEPOINT;
  } else if (encoded.code.type == PERF_TYPE_HARDWARE || encoded.code.type == PERF_TYPE_HW_CACHE) {
    definition = generic_event(sysfs, {.name = encoded.native, .code = encoded.code});
  } else {
    for (const Pmu* core : cores_for_table(sysfs, encoded.code)) {
      definition.parts.push_back(coded_part(sysfs, core, encoded.code, encoded.native));
    }
  }
  definition.modifiers = encoded.modifiers;
  return definition;
}

/// The names that need neither libpfm4 nor tracefs.
std::optional<Definition> kernel_event(Sysfs& sysfs, const std::string& name) {
  if (const GenericEvent* const generic = find_generic(name)) return generic_event(sysfs, *generic);
  if (const TimeEvent* const time = find_by(kTimeEvents, &TimeEvent::name, name))
    return Definition{.kind = time->kind, .unit = kNanoseconds};
  if (const auto number = parse_raw_code(name)) return raw_event(sysfs, *number);
  if (name.ends_with('/') && name.find('/') + 1 < name.size()) return pmu_event(sysfs, name);
  return sysfs_event(sysfs, name);
}

void reject_bad_modifier(Sysfs& sysfs, const std::string& name) {
  const size_t colon = name.find(':');
  if (colon == std::string::npos || !kernel_event(sysfs, name.substr(0, colon))) return;
  throw Error(
      "the event " + quote(name) + " has the unknown modifier " + quote(name.substr(colon + 1)),
      "use u for user code and k for the kernel, as in 'cycles:uk'");
}

}  // namespace

std::optional<Definition> resolve(Sysfs& sysfs, const Event& event) {
  std::optional<Definition> definition = kernel_event(sysfs, event.base);
  if (!definition && event.base.find('/') == std::string::npos) {
    reject_bad_modifier(sysfs, event.base);
    if (event.base.starts_with("mem:")) {
      throw Error("the event " + quote(event.base) + " is a breakpoint, which is not supported",
                  "count it with 'perf stat'");
    }
    definition = find_tracepoint(sysfs.kernel(), event.base);
    if (!definition) {
      if (const auto encoded = libpfm::encode(event.base, event.modifiers)) {
        return libpfm_event(sysfs, *encoded);
      }
      definition = sysfs_event(sysfs, lower_case(event.base));
    }
    if (!definition) {
      if (const auto model = libpfm::model_with(event.base)) {
        return Definition{.obstacle = event_of_other_cpu(*model)};
      }
      definition = unreadable_tracepoint(sysfs.kernel(), event.base);
    }
  }
  if (definition) definition->modifiers = event.modifiers;
  return definition;
}

Error unknown_event(Sysfs& sysfs, const Event& event, const std::vector<std::string>& other_names) {
  std::vector<std::string> known = other_names;
  for (const GenericEvent& generic : generic_events()) {
    known.push_back(generic.name);
    if (!generic.alias.empty()) known.emplace_back(generic.alias);
  }
  for (const TimeEvent& time : kTimeEvents) known.emplace_back(time.name);
  const size_t slash = event.base.find('/');
  for (const Pmu& pmu : sysfs.pmus()) {
    if (slash != std::string::npos) known.push_back(pmu.name + event.base.substr(slash));
    for (std::string& name : sysfs.event_names(pmu)) known.push_back(std::move(name));
  }
  // The larger lists are searched only when the everyday names offer nothing.
  std::vector<std::string> near = near_names(event.base, known);
  if (near.empty()) {
    known = tracepoint_names(sysfs.kernel());
    for (libpfm::Entry& entry : libpfm::entries()) known.push_back(std::move(entry.name));
    near = near_names(event.base, known);
  }
  if (near.empty()) near = near_names(event.base, libpfm::all_names());
  return {"unknown event " + quote(event.base),
          near.empty() ? "'harness list' shows the events" : did_you_mean(near)};
}

}  // namespace harness::perf_event
