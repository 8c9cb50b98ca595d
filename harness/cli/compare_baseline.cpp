#include "harness/cli/compare_baseline.hpp"

#include <algorithm>

#include "backends/exact/events.hpp"
#include "backends/exact/models.hpp"
#include "backends/native/backend.hpp"
#include "backends/perf_event/backend.hpp"
#include "backends/runner/machine.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/compare_local.hpp"

namespace harness::cli {
namespace {

bool judges_growth(const CompareOptions& options) {
  return std::ranges::any_of(options.gate.limits,
                             [](const Limit& limit) { return limit.kind != Limit::Kind::Fixed; });
}

bool is_of_event(const Limit& limit, bool (*is_of_kind)(const Event&)) {
  return is_of_kind({.base = limit.quantity.substr(0, limit.quantity.find(':'))});
}

/// Whether a limit needs a number that a PMU and an engine would each give in their own way.
bool judges_growth_of_counts(const CompareOptions& options) {
  return std::ranges::any_of(options.gate.limits, [](const Limit& limit) {
    return limit.kind != Limit::Kind::Fixed &&
           (is_of_event(limit, exact::counts) || is_of_event(limit, exact::is_modelled) ||
            is_of_event(limit, exact::is_kept_by_kernel) || lower_case(limit.quantity) == "ipc");
  });
}

void refuse_limits_on_models(const CompareOptions& options) {
  for (const Limit& limit : options.gate.limits) {
    if (!limit.accepts_model &&
        (!is_of_event(limit, exact::is_modelled) || perf_event::prove_pmu().counts)) {
      continue;
    }
    throw Error(
        "the baseline is from the native backend, which has no models for " + quote(limit.text),
        "save it again with --backend qemu");
  }
}

/// The saved run of the entry's label or, where runs are not paired by label, the first. That of
/// --baseline comes before others.
const Entry* counterpart_of(const CompareOptions& options, const Entry& entry,
                            const std::vector<Entry>& entries) {
  std::vector<const Entry*> saved;
  for (const Entry& other : entries) {
    if (!other.origin.empty()) saved.push_back(&other);
  }
  std::ranges::stable_partition(saved, [&](const Entry* each) {
    return each->origin == options.gate.baseline || each->run.label == options.gate.baseline;
  });
  const auto namesake_of = [&](const Entry& measured) {
    return std::ranges::find(saved, measured.label,
                             [](const Entry* each) { return each->run.label; });
  };
  if (const auto namesake = namesake_of(entry); namesake != saved.end()) return *namesake;
  const bool is_paired = std::ranges::any_of(entries, [&](const Entry& other) {
    return other.origin.empty() && namesake_of(other) != saved.end();
  });
  // Without a gate, variants beside a saved run keep the CPUs and models of their own flags.
  const bool is_free = entry.recipe && !options.variants.empty() && !judges_growth(options);
  return saved.empty() || is_paired || is_free ? nullptr : saved.front();
}

/// What the run's models assumed of one thing; empty if it has no such model.
std::string assumption_of(const Run& run, std::string_view parameter) {
  for (const Counter& counter : run.counters) {
    if (std::string text = fact_text(counter.parameters, parameter); !text.empty()) return text;
  }
  return "";
}

void follow_qemu(const CompareOptions& options, const Run& baseline, Entry& entry) {
  const Target& target = *entry.target;
  if (is_native_cpu(entry.cpu) || qemu::obstacle(target)) return;
  entry.backend = entry.backend == Backend::Auto ? Backend::Qemu : entry.backend;
  // The usual CPU is not named, so that a program which needs a newer one still gets that.
  const std::string cpu = fact_text(baseline.engine, "cpu");
  if (entry.cpu.empty() && options.vector_bits == 0 && cpu != target.emulated_cpu) entry.cpu = cpu;
  if (!options.models) return;
  if (entry.core.empty()) entry.core = assumption_of(baseline, "core");
  const std::string caches = assumption_of(baseline, "caches");
  if (!entry.caches && !caches.empty())
    entry.caches = parse_caches(caches, "the baseline's caches");
}

void follow(const CompareOptions& options, const Run& baseline, Entry& entry) {
  entry.inherits_environment = fact_text(baseline.engine, "environment") == "inherited";
  if (baseline.backend == "qemu" && entry.backend != Backend::Native &&
      !reads_counters(entry.backend)) {
    return follow_qemu(options, baseline, entry);
  }
  const bool needs_qemu = entry.caches || !entry.core.empty() || !options.sysroot.empty() ||
                          (!entry.cpu.empty() && !is_native_cpu(entry.cpu));
  const bool may_switch =
      entry.backend == Backend::Auto && !needs_qemu && runs_on_this_cpu(options, entry);
  if (baseline.backend == "native" && (may_switch || entry.backend == Backend::Native) &&
      !native::obstacle()) {
    refuse_limits_on_models(options);
    entry.backend = Backend::Native;
    if (entry.cpu.empty()) entry.cpu = fact_text(baseline.engine, "cpu");
  } else if (baseline.backend == "perf" && may_switch && judges_growth_of_counts(options) &&
             options.function.empty() && entry.cpu.empty() &&
             fact_text(baseline.machine, "cpu") == fact_text(describe_machine(), "cpu")) {
    entry.backend = Backend::Perf;
  }
}

}  // namespace

void choose_counting(const CompareOptions& options, std::vector<Entry>& entries) {
  for (Entry& entry : entries) {
    if (entry.is_done) continue;
    entry.backend = options.backend;
    entry.cpu = cpu_for(options, *entry.target);
    entry.core = options.core;
    entry.caches = options.caches;
    // Limits without a sign compare nothing, and may need what the baseline's engine lacks.
    if (!options.gate.limits.empty() && !judges_growth(options)) continue;
    const Entry* const saved = counterpart_of(options, entry, entries);
    if (saved == nullptr || saved->run.target.empty() || entry.machine) continue;
    if (saved->run.target == entry.target->name) {
      follow(options, saved->run, entry);
    } else if (judges_growth(options) && options.targets.empty()) {
      throw Error(quote(saved->origin) + " is of " + printable(saved->run.target) + ", and " +
                      quote(entry.label) + " is for " + entry.target->name,
                  "give the baseline's --target, or name the other one to judge across targets");
    }
  }
}

}  // namespace harness::cli
