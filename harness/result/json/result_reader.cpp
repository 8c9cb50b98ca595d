
#include <map>
#include <set>

#include "harness/base/error.hpp"
#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/result/json/result_json.hpp"
#include "harness/result/json/run_schema.hpp"

namespace harness {
namespace {

Counter read_counter(const std::string& name, const Node& node) {
  Counter counter{.name = name};
  schema::kCounter.read(node, counter, counter);
  if (counter.value.has_value() == (counter.source == Source::Unavailable)) {
    node.fail(counter.value ? "has a value, yet is unavailable"
                            : "has no value, yet is " + std::string(to_string(counter.source)));
  }
  // A ratio to it would overflow.
  if (counter.value > 0 && counter.value < 1e-9) node["value"].fail("is too small to be a count");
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
  explicit RunReader(const Node& run) : run_(run), sources_(run["sources"]) {
    for (auto& [key, node] : run["bounds"].members()) bounds_.emplace(key, std::move(node));
  }

  [[nodiscard]] Run read() const {
    Run run{.counters = counters(run_["counters"], "counters"),
            .whole_program = counters(run_["whole_program"], "whole_program"),
            .times = counters(run_["times"], "times"),
            .regions = regions(),
            .functions = functions(),
            .phases = phases(),
            .mix = read_mix(run_["mix"]),
            .size = numbers("size"),
            .memory = numbers("memory"),
            .revision = run_["revision"].integer().value_or(1)};
    schema::Plain::read(run_["warnings"], run.warnings, run);
    schema::kRunIdentity.read(run_, run, run);
    schema::kRunExtent.read(run_, run, run);
    schema::kRunFacts.read(run_, run, run);
    if (const Node node = run_["size_detail"])
      run.size_detail = std::make_shared<SizeDetail>(schema::read_size_detail(node));
    if (const Node node = run_["memory_detail"])
      run.memory_detail = std::make_shared<MemoryDetail>(schema::read_memory_detail(node));
    if (const Node node = run_["profile"])
      run.profile = std::make_shared<Profile>(schema::read_profile(node, run.functions));
    return run;
  }

 private:
  [[nodiscard]] Bound bound_at(const std::string& key) const {
    const auto found = bounds_.find(key);
    return found != bounds_.end() ? found->second.bound() : Bound::None;
  }

  [[nodiscard]] std::vector<Counter> counters(const Node& node, const std::string& section) const {
    const std::string prefix = section + ".";
    std::vector<Counter> list;
    for (const auto& [name, counter] : node.members()) {
      list.push_back(read_counter(name, counter));
      list.back().bound = bound_at(prefix + name);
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
    const std::vector<std::string> functions =
        transformed(run_["function_names"].elements(), &Node::text);
    for (const Node& node : run_["regions"].elements()) {
      Region region{.name = new_name(node, names),
                    .calls = node["calls"].needed_count(),
                    .threads = node["threads"].count().value_or(1),
                    .items = node["items"].count().value_or(0),
                    .iterations = node["iterations"].count().value_or(0),
                    .mix = read_mix(node["mix"])};
      region.outermost = node["outermost_calls"].count().value_or(region.calls);
      region.counters = counters(node["counters"], "regions." + region.name);
      for (const auto& [name, counter] : node["counters"].members()) {
        if (counter["per_item"]) region.item_calls = region.calls;
      }
      for (const Node& function : node["functions"].elements()) {
        const Node::Elements pair = function.elements();
        if (pair.size() != 2) function.fail("is not a function's number and its instructions");
        region.functions.emplace_back(functions[pair[0].required().index_below(functions.size())],
                                      pair[1].needed_count());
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
    const Node::Elements nodes = run_["functions"].elements();
    list.reserve(nodes.size());
    for (const Node& node : nodes) {
      Function& function = list.emplace_back();
      schema::kFunction.read(node, function, function);
      function.source = sources_["functions.instructions"].source(Source::Exact);
      function.bound = combine(node["bound"].bound(), bound_at("functions.instructions"));
    }
    return list;
  }

  [[nodiscard]] std::vector<Counter> numbers(const std::string& section) const {
    const Source usual = sources_[section].source(Source::Exact);
    const std::string prefix = section + ".";
    std::vector<Counter> list;
    for (const auto& [name, node] : run_[section].members()) {
      if (node && !node.fact()) continue;
      Counter number{.name = name, .bound = bound_at(prefix + name)};
      if (node) number.source = sources_[prefix + name].source(usual);
      if (number.source != Source::Unavailable) number.value = node.amount();
      (number.value ? number.note : number.reason) = run_["notes"][prefix + name].text();
      // The file gives no units, and may have names of a later version: its format has this rule.
      if (!name.ends_with("instructions") && !name.ends_with("allocations")) number.unit = "bytes";
      list.push_back(std::move(number));
    }
    return list;
  }

  Node run_;
  Node sources_;
  std::map<std::string, Node> bounds_;  // each counter of each region may have one
};

}  // namespace

Result result_from_json(std::string_view text, const std::string& path) {
  const Json document = parse_outline(text, path, kResultRemedy);
  check_format(document, "harness-result", kResultVersion, path);
  if (!document.contains("format") && !document.contains("runs")) {
    throw Error(quote(path) + " is JSON, but not a result of harness",
                "name a file that --save wrote, or the output of perf stat -x or -j");
  }
  const Node runs = Node(&document, "", path, text)["runs"];
  const auto read = [](const Node& run) { return RunReader(run.required()).read(); };
  return {transformed(runs.required().elements(), read)};
}

}  // namespace harness
