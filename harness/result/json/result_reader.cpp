#include "harness/result/json/result_reader.hpp"

#include <set>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/result/json/memory_json.hpp"
#include "harness/result/json/node.hpp"
#include "harness/result/json/profile_json.hpp"
#include "harness/result/json/result_json.hpp"
#include "harness/result/json/size_json.hpp"

namespace harness {
namespace {

Facts read_facts(const Node& node) {
  Facts facts;
  for (const auto& [name, value] : node.members()) {
    if (std::optional<Fact> fact = value.fact()) facts.emplace_back(name, std::move(*fact));
  }
  return facts;
}

Sums read_sums(const Node& node) {
  Sums sums;
  for (const auto& [name, value] : node.members()) {
    if (const std::optional<uint64_t> total = value.count()) sums.emplace_back(name, *total);
  }
  return sums;
}

Counter read_counter(const std::string& name, const Node& node) {
  Counter counter{.name = name,
                  .value = node["value"].amount(),
                  .unit = node["unit"].text(),
                  .native_event = node["native_event"].text(),
                  .note = node["note"].text(),
                  .model = node["model"].text(),
                  .parameters = read_facts(node["parameters"]),
                  .reason = node["reason"].text(),
                  .remedy = node["remedy"].text(),
                  .supported = node["supported"].flag(true),
                  .raw_value = node["raw_value"].count(),
                  .enabled_ns = node["enabled_ns"].count(),
                  .running_ns = node["running_ns"].count(),
                  .least = node["min"].count(),
                  .most = node["max"].count(),
                  .deviation = node["stddev"].amount()};
  counter.source = node["source"].required().source(Source::Unavailable);
  if (counter.value.has_value() == (counter.source == Source::Unavailable)) {
    node.fail(counter.value ? "has a value, yet is unavailable"
                            : "has no value, yet is " + std::string(to_string(counter.source)));
  }
  // A ratio to it would overflow.
  if (counter.value > 0 && counter.value < 1e-9) node["value"].fail("is too small to be a count");
  for (const Node& sample : node["samples"].elements()) {
    counter.samples.push_back(sample.required().amount().value_or(0));
  }
  return counter;
}

std::optional<Mix> read_mix(const Node& node) {
  if (!node) return std::nullopt;
  Mix mix;
  for (size_t index = 0; index < Mix::kClasses.size(); ++index) {
    mix.counts[index] = node[std::string(Mix::kClasses[index])].needed_count();
  }
  return mix;
}

/// Reads the sections of one run, which share its `sources` and `bounds`.
class RunReader {
 public:
  explicit RunReader(const Node& run)
      : run_(run), sources_(run["sources"]), bounds_(run["bounds"]) {}

  [[nodiscard]] Run read() const {
    Run run{.label = run_["label"].text(),
            .target = run_["target"].text(),
            .backend = run_["backend"].text(),
            .command = run_["command"].texts(),
            .exit_status = run_["exit_status"].integer(),
            .signal = run_["signal"].integer().value_or(0),
            .complete = run_["complete"].flag(true),
            .may_vary = run_["may_vary"].flag(false),
            .repeats = static_cast<size_t>(run_["repeats"].count().value_or(1)),
            .function = run_["function"].text(),
            .counters = counters(run_["counters"], "counters"),
            .whole_program = counters(run_["whole_program"], "whole_program"),
            .times = counters(run_["times"], "times"),
            .regions = regions(),
            .functions = functions(),
            .phases = phases(),
            .mix = read_mix(run_["mix"]),
            .size = numbers("size"),
            .memory = numbers("memory"),
            .size_detail = read_size_detail(run_["size_detail"]),
            .memory_detail = read_memory_detail(run_["memory_detail"]),
            .machine = read_facts(run_["machine"]),
            .engine = read_facts(run_["engine"]),
            .build = read_facts(run_["build"]),
            .output = read_facts(run_["output"]),
            .warnings = run_["warnings"].texts(),
            .revision = run_["revision"].integer().value_or(1)};
    run.profile = read_profile(run_["profile"], run.functions);
    for (const Node& pid : run_["pids"].elements()) run.pids.push_back(pid.integer().value_or(0));
    return run;
  }

 private:
  [[nodiscard]] std::vector<Counter> counters(const Node& node, const std::string& section) const {
    const std::string prefix = section + ".";
    std::vector<Counter> list;
    for (const auto& [name, counter] : node.members()) {
      list.push_back(read_counter(name, counter));
      list.back().bound = bounds_[prefix + name].bound();
    }
    return list;
  }

  static std::string new_name(const Node& node, std::set<std::string>& names) {
    std::string name = node["name"].required().text();
    if (!names.insert(name).second) node.fail("repeats the name " + quote(name));
    return name;
  }

  [[nodiscard]] std::vector<Region> regions() const {
    std::vector<Region> list;
    std::set<std::string> names;
    for (const Node& node : run_["regions"].elements()) {
      Region region{.name = new_name(node, names),
                    .calls = node["calls"].needed_count(),
                    .threads = node["threads"].count().value_or(1),
                    .items = node["items"].count().value_or(0),
                    .mix = read_mix(node["mix"])};
      region.outermost = node["outermost_calls"].count().value_or(region.calls);
      region.counters = counters(node["counters"], "regions." + region.name);
      for (const auto& [name, counter] : node["counters"].members()) {
        if (counter["per_item"]) region.item_calls = region.calls;
      }
      list.push_back(std::move(region));
    }
    return list;
  }

  [[nodiscard]] std::vector<Phase> phases() const {
    std::vector<Phase> list;
    std::set<std::string> names;
    for (const Node& node : run_["phases"].elements()) {
      Phase phase{.name = new_name(node, names), .mix = read_mix(node["mix"])};
      phase.counters = counters(node["counters"], "phases." + phase.name);
      list.push_back(std::move(phase));
    }
    return list;
  }

  [[nodiscard]] std::vector<Function> functions() const {
    std::vector<Function> list;
    for (const Node& node : run_["functions"].elements()) {
      list.push_back(
          {.name = node["name"].required().text(),
           .symbol = node["symbol"].text(),
           .module = node["module"].text(),
           .file = node["file"].text(),
           .line = node["line"].small_count(),
           .address = node["address"].count(),
           .size = node["size"].count(),
           .static_instructions = node["static_instructions"].count(),
           .calls = node["calls"].count(),
           .self = read_sums(node["self"]),
           .inclusive = read_sums(node["inclusive"]),
           .source = sources_["functions.instructions"].source(Source::Exact),
           .bound = combine(node["bound"].bound(), bounds_["functions.instructions"].bound()),
           .has_inlined_calls = node["inlined_calls"].flag(false)});
    }
    return list;
  }

  [[nodiscard]] std::vector<Counter> numbers(const std::string& section) const {
    const Source usual = sources_[section].source(Source::Exact);
    const std::string prefix = section + ".";
    std::vector<Counter> list;
    for (const auto& [name, node] : run_[section].members()) {
      if (node && !node.fact()) continue;
      Counter number{.name = name, .bound = bounds_[prefix + name].bound()};
      if (node) number.source = sources_[prefix + name].source(usual);
      if (number.source != Source::Unavailable) number.value = node.amount();
      (number.value ? number.note : number.reason) = run_["notes"][prefix + name].text();
      if (!name.ends_with("instructions") && !name.ends_with("allocations")) number.unit = "bytes";
      list.push_back(std::move(number));
    }
    return list;
  }

  Node run_;
  Node sources_;
  Node bounds_;
};

}  // namespace

Result result_from_json(std::string_view text, const std::string& path) {
  const Json document = parse_json(text, path, kResultRemedy);
  check_format(document, "harness-result", kResultVersion, path);
  if (!document.contains("format") && !document.contains("runs")) {
    throw Error(quote(path) + " is JSON, but not a result of harness",
                "name a file that --save wrote, or the output of perf stat -x or -j");
  }
  Result result;
  const Node runs = Node(&document, "", path)["runs"];
  for (const Node& run : runs.required().elements()) {
    result.runs.push_back(RunReader(run.required()).read());
  }
  return result;
}

}  // namespace harness
