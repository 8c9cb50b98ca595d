#include "harness/result/json/result_json.hpp"

#include <algorithm>
#include <cmath>

#include "harness/result/json/memory_json.hpp"
#include "harness/result/json/node.hpp"
#include "harness/result/json/profile_json.hpp"
#include "harness/result/json/size_json.hpp"
#include "harness/result/profile.hpp"

namespace harness {
namespace {

/// A whole number is written as an integer, so that readers with typed JSON see a count.
Json number(double value) {
  constexpr double kTwoTo64 = 0x1p64;
  if (value >= 0 && value < kTwoTo64 && std::floor(value) == value) {
    return static_cast<uint64_t>(value);
  }
  return value;
}

Json facts_json(const Facts& facts) {
  Json json;
  for (const auto& [name, fact] : facts) {
    json[name] = std::visit([](const auto& value) { return Json(value); }, fact);
  }
  return json;
}

Json mix_json(const std::optional<Mix>& mix, Json& sources) {
  Json json;
  if (!mix) return json;
  for (size_t index = 0; index < Mix::kClasses.size(); ++index) {
    json[std::string(Mix::kClasses[index])] = mix->counts[index];
  }
  sources["mix"] = to_string(Source::Exact);
  return json;
}

Json counter_json(const Counter& counter) {
  Json json;
  json["value"] = counter.value ? number(*counter.value) : Json();
  json["source"] = to_string(counter.source);
  put(json, "unit", counter.unit);
  put(json, "native_event", counter.native_event);
  put(json, "model", counter.model);
  put(json, "parameters", facts_json(counter.parameters));
  put(json, "note", counter.note);
  put(json, "reason", counter.reason);
  put(json, "remedy", counter.remedy);
  if (!counter.supported) json["supported"] = false;
  put(json, "raw_value", counter.raw_value);
  put(json, "min", counter.least);
  put(json, "max", counter.most);
  put(json, "enabled_ns", counter.enabled_ns);
  put(json, "running_ns", counter.running_ns);
  put(json, "stddev", counter.deviation);
  for (const double sample : counter.samples) json["samples"].push_back(number(sample));
  return json;
}

Json counters_json(const std::string& section, const std::vector<Counter>& counters, Json& bounds) {
  Json json = Json::object();
  for (const Counter& counter : counters) {
    json[counter.name] = counter_json(counter);
    if (counter.value && counter.bound != Bound::None) {
      bounds[section + "." + counter.name] = to_string(counter.bound);
    }
  }
  return json;
}

Json regions_json(const std::vector<Region>& regions, Json& sources, Json& bounds) {
  Json list;
  for (const Region& region : regions) {
    Json json;
    json["name"] = region.name;
    json["calls"] = region.calls;
    if (region.outermost != region.calls) json["outermost_calls"] = region.outermost;
    json["threads"] = region.threads;
    if (region.items != 0) json["items"] = region.items;
    Json& counters = json["counters"];
    counters = counters_json("regions." + region.name, region.counters, bounds);
    for (const Counter& counter : region.counters) {
      if (const auto mean = mean_of(region, counter))
        counters[counter.name]["mean"] = number(*mean);
      if (const auto each = per_item(region, counter))
        counters[counter.name]["per_item"] = number(*each);
    }
    put(json, "mix", mix_json(region.mix, sources));
    list.push_back(std::move(json));
  }
  return list;
}

Json phases_json(const std::vector<Phase>& phases, Json& sources, Json& bounds) {
  Json list;
  for (const Phase& phase : phases) {
    Json json;
    json["name"] = phase.name;
    json["counters"] = counters_json("phases." + phase.name, phase.counters, bounds);
    put(json, "mix", mix_json(phase.mix, sources));
    list.push_back(std::move(json));
  }
  return list;
}

/// A section of plain numbers, whose sources and bounds are listed apart.
Json numbers_json(const std::string& section, const std::vector<Counter>& numbers, Json& sources,
                  Json& bounds) {
  Json json;
  for (const Counter& each : numbers) {
    const std::string key = section + "." + each.name;
    json[each.name] = each.value ? number(*each.value) : Json();
    sources[key] = to_string(each.source);
    if (each.value && each.bound != Bound::None) bounds[key] = to_string(each.bound);
  }
  return json;
}

/// Why plain numbers are unavailable, and what must be known of the others.
void add_notes(const std::string& section, const std::vector<Counter>& numbers, Json& notes) {
  for (const Counter& each : numbers) {
    const std::string remedy = each.remedy.empty() ? "" : "; " + each.remedy;
    const std::string note = each.value ? each.note : each.reason + remedy;
    if (!note.empty()) notes[section + "." + each.name] = note;
  }
}

Json functions_json(const std::vector<Function>& functions, JsonWriter& writer, Json& sources,
                    Json& bounds) {
  const bool have_own_bounds = std::ranges::adjacent_find(functions, std::not_equal_to(),
                                                          &Function::bound) != functions.end();
  for (const Function& function : functions) {
    if (function.size) sources["functions.size"] = to_string(Source::Exact);
    if (function.static_instructions)
      sources["functions.static_instructions"] = to_string(Source::Exact);
    if (!find_sum(function.inclusive, "instructions")) continue;
    sources["functions.instructions"] = to_string(function.source);
    if (function.bound != Bound::None && !have_own_bounds)
      bounds["functions.instructions"] = to_string(function.bound);
  }
  return writer.list(functions.size(), [&functions, have_own_bounds](size_t id) {
    const Function& function = functions[id];
    Json json;
    json["id"] = id;
    json["name"] = function.name;
    put(json, "symbol", function.symbol);
    put(json, "module", function.module);
    put(json, "address", function.address);
    put(json, "file", function.file);
    if (function.line != 0) json["line"] = function.line;
    put(json, "size", function.size);
    put(json, "static_instructions", function.static_instructions);
    put(json, "calls", function.calls);
    if (function.has_inlined_calls) json["inlined_calls"] = true;
    for (const auto& [name, total] : function.self) json["self"][name] = total;
    for (const auto& [name, total] : function.inclusive) json["inclusive"][name] = total;
    if (have_own_bounds && function.bound != Bound::None) json["bound"] = to_string(function.bound);
    return json;
  });
}

Json run_json(const Run& run, JsonWriter& writer) {
  Json json;
  Json sources;
  Json bounds;
  json["label"] = run.label;
  put(json, "target", run.target);
  json["backend"] = run.backend;
  put(json, "command", run.command);
  put(json, "pids", run.pids);
  put(json, "exit_status", run.exit_status);
  if (run.signal != 0) json["signal"] = run.signal;
  json["complete"] = run.complete;
  if (run.revision > 1) json["revision"] = run.revision;
  if (run.may_vary) json["may_vary"] = true;
  if (run.repeats > 1) json["repeats"] = run.repeats;
  put(json, "function", run.function);
  json["counters"] = counters_json("counters", run.counters, bounds);
  put(json, "whole_program", counters_json("whole_program", run.whole_program, bounds));
  put(json, "times", counters_json("times", run.times, bounds));
  put(json, "regions", regions_json(run.regions, sources, bounds));
  put(json, "phases", phases_json(run.phases, sources, bounds));
  put(json, "functions", functions_json(run.functions, writer, sources, bounds));
  if (run.profile) json["profile"] = profile_json(*run.profile, writer);
  put(json, "mix", mix_json(run.mix, sources));
  put(json, "size", numbers_json("size", run.size, sources, bounds));
  if (run.size_detail) json["size_detail"] = size_detail_json(*run.size_detail, writer);
  put(json, "memory", numbers_json("memory", run.memory, sources, bounds));
  if (run.memory_detail) json["memory_detail"] = memory_detail_json(*run.memory_detail);
  put(json, "output", facts_json(run.output));
  put(json, "machine", facts_json(run.machine));
  put(json, "engine", facts_json(run.engine));
  put(json, "build", facts_json(run.build));
  for (const Profile::Metric& metric :
       run.profile ? run.profile->metrics : std::vector<Profile::Metric>()) {
    sources["functions." + metric.name] = to_string(metric.source);
    if (metric.inclusive_bound != Bound::None)
      bounds["functions." + metric.name] = to_string(metric.inclusive_bound);
  }
  put(json, "sources", sources);
  put(json, "bounds", bounds);
  Json notes;
  add_notes("size", run.size, notes);
  add_notes("memory", run.memory, notes);
  put(json, "notes", notes);
  json["warnings"] = run.warnings;
  return json;
}

}  // namespace

std::string to_json(const Result& result) {
  Json json;
  json["format"] = "harness-result";
  json["version"] = kResultVersion;
  json["runs"] = Json::array();
  JsonWriter writer;
  for (const Run& run : result.runs) json["runs"].push_back(run_json(run, writer));
  return writer.text_of(json);
}

std::string json_string(std::string_view text) { return one_line(Json(text)); }

std::optional<std::string> parse_json_string(std::string_view quoted) {
  const Json json = Json::parse(quoted, nullptr, false);
  return json.is_string() ? std::optional(json.get<std::string>()) : std::nullopt;
}

}  // namespace harness
