#include "harness/cli/common_options.hpp"

#include <algorithm>

#include "backends/perf_event/backend.hpp"
#include "harness/analysis/core_models.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/model/target_file.hpp"

namespace harness::cli {
namespace {

Terms core_names() {
  Terms terms = {{"host", "this machine's"}};
  for (const CoreModel& model : core_models()) terms.push_back({std::string(model.name)});
  return terms;
}

}  // namespace

Option output_option(std::optional<std::string>& path) {
  return {"-o,--output", "FILE", "Write the report there; - is standard output",
          [&path](Given text) { path = parse_output("-o", text); }};
}

Option save_option(std::optional<std::string>& path) {
  return {"--save", "FILE", "Write the result as JSON, for compare and report",
          [&path](Given text) { path = parse_output("--save", text); }};
}

Option label_option(std::string& label) {
  return {"--label", "TEXT", "Name the run; the default is its program",
          [&label](Given text) { label = parse_text("--label", text); }};
}

Option baseline_option(std::string& baseline) {
  return {"--baseline", "RUN",
          "What ratios are to: a label, a number or a file; the default is the first",
          [&baseline](Given run) { baseline = parse_text("--baseline", run); }};
}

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

Option counted_function_option(std::string& function) {
  return {"--function", "NAME", "Count only this function and all that it reaches",
          [&function](Given name) {
            if (!function.empty())
              throw Error("--function is given twice", "count one function in each run");
            function = parse_text("--function", name);
          }};
}

Option backend_option(Backend& backend, std::string help, std::vector<Backend> unfit) {
  Terms terms;
  std::vector<std::string> names;
  for (const BackendInfo& info : kBackends) {
    if (std::ranges::find(unfit, info.backend) != unfit.end()) continue;
    terms.push_back({std::string(info.name), std::string(info.description)});
    names.emplace_back(info.name);
  }
  if (help.empty()) help = join(names, ", ") + "; the default is auto";
  return {"--backend", "NAME", std::move(help),
          [&backend](Given name) { backend = backend_named(name); }, [terms] { return terms; }};
}

Terms event_names() {
  Terms terms;
  for (const auto& events : {exact_events(), perf_event::list_events(false)}) {
    for (const EventInfo& event : events) terms.push_back({event.name, event.description});
  }
  return terms;
}

Terms target_names() {
  Terms terms;
  for (const Target* target : known_targets()) terms.push_back({target->name, target->description});
  return terms;
}

}  // namespace harness::cli
