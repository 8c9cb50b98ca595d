#include "harness/analysis/models.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/event_list.hpp"
#include "harness/timing/pipeline/cycles.hpp"
#include "harness/timing/pipeline/mix.hpp"

namespace harness {
namespace {

using timing::CoreFamily;
using timing::CoreModel;

/// The run, a phase or a region.
struct Part {
  const EdgeProfile& flow;
  std::vector<Counter>& counters;
  std::optional<Mix>& mix;
};

std::vector<Part> parts_of(Run& run) {
  std::vector<Part> parts;
  const auto add = [&](auto& part) {
    if (part.flow) parts.push_back({*part.flow, part.counters, part.mix});
  };
  add(run);
  std::ranges::for_each(run.phases, add);
  std::ranges::for_each(run.regions, add);
  return parts;
}

bool awaits_cycles(const Counter& counter) {
  const std::string_view name = counter.name;
  return counter.source == Source::Modelled &&
         canonical_event(name.substr(0, name.find_first_of(":#"))) == "cycles";
}

void set_cycles(const Part& part, const Counter& cycles) {
  for (Counter& counter : part.counters) {
    if (!awaits_cycles(counter)) continue;
    Counter named = cycles;
    named.name = std::move(counter.name);
    if (named.value) named.bound = counter.bound;
    counter = std::move(named);
  }
}

CoreFamily arm_family(std::string_view core) {
  return core.starts_with("cortex-m") ? CoreFamily::CortexM : CoreFamily::Arm;
}

CoreFamily family_of(InstructionSet set, std::string_view core) {
  switch (set) {
    case InstructionSet::X86_64:
      return CoreFamily::X86_64;
    case InstructionSet::Aarch64:
      return CoreFamily::Aarch64;
    case InstructionSet::Riscv64:
      return CoreFamily::Riscv64;
    default:
      return arm_family(core);
  }
}

CoreFamily family_of(const Target& target) {
  switch (target.elf_machine) {
    case EM_X86_64:
      return CoreFamily::X86_64;
    case EM_AARCH64:
      return CoreFamily::Aarch64;
    case EM_RISCV:
      return CoreFamily::Riscv64;
    default:
      return arm_family(target.emulated_cpu);
  }
}

std::vector<std::string> core_names(CoreFamily family) {
  std::vector<std::string> names;
  for (const CoreModel& model : timing::core_models()) {
    if (model.family == family) names.emplace_back(model.name);
  }
  return names;
}

std::string choose_a_core(CoreFamily family) {
  return "give --core one of " + join(core_names(family), ", ");
}

}  // namespace

std::optional<timing::Pricing> add_models(Run& run, const Core& core) {
  const std::vector<Part> parts = parts_of(run);
  if (parts.empty()) return std::nullopt;
  const auto refuse = [&](std::string_view reason, std::string_view remedy) {
    const Counter none = unsupported("", std::string(reason), std::string(remedy));
    for (const Part& part : parts) set_cycles(part, none);
    return std::nullopt;
  };
  if (!decoder_version()) {
    warn(run, fmt::format("there is no instruction mix: {}; {}", kNoDecoder, kNoDecoderRemedy));
    return refuse(kNoDecoder, kNoDecoderRemedy);
  }
  if (run.code.empty()) return refuse("no instructions were seen to run", "check that it starts");

  const CoreFamily family = family_of(run.code.front().set, core.name);
  const CoreModel* const model = timing::find_core_model(family, core.name);
  const timing::DecodedCode code(run.code,
                                 model != nullptr ? std::string(model->timed_as) : core.name);
  std::vector<const EdgeProfile*> flows;
  bool wanted = false;
  for (const Part& part : parts) {
    part.mix = mix_of(part.flow, code);
    flows.push_back(&part.flow);
    wanted = wanted || std::ranges::any_of(part.counters, awaits_cycles);
  }
  if (!wanted) return std::nullopt;

  const std::optional<timing::CycleModel> cycles =
      model != nullptr ? timing::CycleModel::create(*model, core, code, flows) : std::nullopt;
  if (!cycles)
    return refuse("there is no cycle model of " + quote(core.name), choose_a_core(family));
  for (const Part& part : parts) {
    Counter counter = cycles->cycles(part.flow);
    counter.parameters.emplace_back("caches", to_string(core.caches));
    set_cycles(part, counter);
  }
  return run.flow ? std::optional(cycles->pricing(*run.flow)) : std::nullopt;
}

std::string resolve_core(const std::string& name, const Target& target) {
  const CoreFamily family = family_of(target);
  std::string core = name == "host" ? host_core() : name;
  if (timing::find_core_model(family, core) != nullptr) return core;
  const std::string guess =
      name == "host" ? "" : did_you_mean(near_names(core, core_names(family)));
  throw Error(fmt::format("there is no cycle model of {}{} for {}",
                          name == "host" ? "this machine's core " : "", quote(core), target.name),
              guess.empty() ? choose_a_core(family) : guess);
}

}  // namespace harness
