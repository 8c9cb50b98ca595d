#include "harness/cli/common_options.hpp"

#include <algorithm>
#include <bit>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/result/json/target_file.hpp"
#include "harness/timing/core_models.hpp"

namespace harness::cli {
namespace {

Terms core_names() {
  Terms terms = {{"host", "this machine's"}};
  for (const timing::CoreModel& model : timing::core_models())
    terms.push_back({std::string(model.name)});
  return terms;
}

}  // namespace

Option no_progress_option(bool& progress) {
  return {"--no-progress", "", "Show no progress on a terminal",
          [&progress](Given) { progress = false; }};
}

Option timeout_option(std::optional<Duration>& timeout) {
  return {"--timeout", "TIME", "End a run after this long: 30 (seconds), 500ms, 2m",
          [&timeout](Given time) {
            timeout = parse_duration("--timeout", time, std::chrono::seconds(1));
          }};
}

Option env_option(std::vector<std::string>& variables) {
  return {"--env", "NAME=VALUE", "Set a variable for a Linux program; may be repeated",
          [&variables](Given entry) {
            if (!contains(entry, "=") || entry.starts_with('=') || entry.starts_with('-'))
              reject_value("--env", entry, "NAME=VALUE");
            variables.push_back(entry);
          }};
}

Option stop_at_option(std::string& place) {
  return {"--stop-at", "FUNCTION", "Stop firmware when it reaches this function, or 0xADDRESS",
          [&place](Given text) { place = parse_text("--stop-at", text); }};
}

Option cache_option(std::optional<Caches>& caches) {
  return {"--cache", "CACHES",
          "Model these caches, as size/ways/line: L1I=32K/8/64,L1D=32K/8/64,LL=8M/16/64",
          [&caches](Given list) { caches = parse_caches(list, "--cache"); }};
}

Option core_option(std::string& core) {
  return {"--core", "NAME", "Model this core's cycles: cortex-a53, skylake, host",
          [&core](Given name) { core = parse_text("--core", name); }, core_names};
}

Option vector_bits_option(unsigned& bits) {
  return {"--vector-bits", "N",
          "Emulate SVE or RISC-V's V with vectors this long; the default is 128",
          [&bits](Given text) {
            bits = parse_number<unsigned>(text).value_or(0);
            if (bits < kUsualVectorBits || bits > 2048 || !std::has_single_bit(bits)) {
              reject_value("--vector-bits", text, "128, 256, 512, 1024 or 2048");
            }
          },
          one_of({"128", "256", "512", "1024", "2048"})};
}

Option sysroot_option(std::string& folder) {
  return {"--sysroot", "DIR", "Where an emulated program's loader and libraries are",
          [&folder](Given text) { folder = parse_text("--sysroot", text); }};
}

Option machine_option(std::string& machine) {
  return {"--machine", "NAME", "QEMU's machine for firmware, with any properties: virt,secure=on",
          [&machine](Given name) { machine = parse_text("--machine", name); }};
}

Option ram_option(uint64_t& bytes) {
  return {"--ram", "SIZE", "The RAM of QEMU's machine: 64K, 512M",
          [&bytes](Given size) { bytes = parse_bytes("--ram", size); }};
}

Option counted_function_option(std::string& function) {
  return {"--function", "NAME", "Count only this function and all that it reaches",
          [&function](Given name) {
            if (!function.empty())
              throw Error("--function is given twice", "count one function in each run");
            function = parse_text("--function", name);
          }};
}

Option backend_option(std::string& backend, std::string help,
                      const std::vector<Capability>& wanted) {
  Terms terms = backend_names();
  const auto is_unfit = [&](const Term& term) {
    return !wanted.empty() && std::ranges::none_of(wanted, [&](Capability capability) {
      return measure::can(term.name, capability);
    });
  };
  terms.erase(std::remove_if(terms.begin() + 1, terms.end(), is_unfit), terms.end());
  std::vector<std::string> names;
  for (const Term& term : terms) names.push_back(term.name);
  if (help.empty()) help = join(names, ", ") + "; the default is auto";
  return {"--backend", "NAME", std::move(help),
          [&backend](Given name) {
            if (name != "auto") measure::check_backend_name(name);
            backend = name == "auto" ? "" : name;
          },
          [terms] { return terms; }};
}

Terms backend_names() {
  Terms terms = {{"auto", "the PMU if it proves to count, else the fastest exact engine"}};
  for (const auto& backend : measure::all_backends()) {
    if (!backend.description.empty()) terms.push_back({backend.name, backend.description});
  }
  return terms;
}

Terms event_names() {
  Terms terms;
  for (const EventInfo& event : measure::list_events(false)) {
    terms.push_back({event.name, event.description});
  }
  return terms;
}

Terms cpu_names() {
  Terms terms;
  for (const auto& backend : measure::all_backends()) {
    for (const std::string& name : backend.cpu_models)
      terms.push_back({name, backend.name + " backend"});
  }
  return terms;
}

Terms target_names() {
  Terms terms;
  for (const Target* target : known_targets()) terms.push_back({target->name, target->description});
  return terms;
}

}  // namespace harness::cli
