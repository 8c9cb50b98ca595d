#include "harness/result/json/result_json.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "harness/result/event_list.hpp"
#include "harness/result/json/run_schema.hpp"

namespace harness {
namespace {

using schema::amount_json;

/// Writes the sections of one run, which share its `sources`, `bounds` and `notes`.
class RunWriter {
 public:
  explicit RunWriter(JsonWriter& writer) : writer_(writer) {}

  Json write(const Run& run) && {
    Json json = schema::kRunIdentity.write(run, writer_);
    if (run.revision > 1) json["revision"] = run.revision;
    schema::kRunExtent.write_into(json, run, writer_);
    json["counters"] = counters("counters", run.counters);
    put(json, "whole_program", counters("whole_program", run.whole_program));
    put(json, "times", counters("times", run.times));
    for (const Region& each : run.regions) json["regions"].push_back(region(each));
    put(json, "function_names", function_names_);
    for (const Phase& each : run.phases) json["phases"].push_back(phase(each));
    put(json, "functions", functions(run.functions));
    if (run.profile) json["profile"] = schema::write_profile(*run.profile, writer_);
    add_mix(run.mix, json);
    put(json, "size", numbers("size", run.size));
    if (run.size_detail) json["size_detail"] = schema::write_size_detail(*run.size_detail, writer_);
    put(json, "memory", numbers("memory", run.memory));
    if (run.memory_detail)
      json["memory_detail"] = schema::write_memory_detail(*run.memory_detail, writer_);
    schema::kRunFacts.write_into(json, run, writer_);
    if (run.profile) {
      for (const Profile::Metric& metric : run.profile->metrics) {
        qualify("functions." + metric.name, metric.source, metric.inclusive_bound);
      }
    }
    put(json, "sources", sources_);
    put(json, "bounds", Json::object_t(bounds_.begin(), bounds_.end()));
    put(json, "notes", notes_);
    json["warnings"] = run.warnings;
    return json;
  }

 private:
  /// Keys that do not apply are left out.
  static void put(Json& object, const char* key, Json value) {
    if (!value.empty()) object[key] = std::move(value);
  }

  void qualify(const std::string& key, Source source, Bound bound = Bound::None) {
    sources_[key] = to_string(source);
    if (bound != Bound::None) bounds_[key] = to_string(bound);
  }

  void add_mix(const std::optional<Mix>& mix, Json& json) {
    if (!mix) return;
    for (size_t index = 0; index < Mix::kClasses.size(); ++index) {
      json["mix"][std::string(Mix::kClasses[index])] = mix->counts[index];
    }
    qualify("mix", Source::Exact);
  }

  Json counters(const std::string& section, const std::vector<Counter>& list) {
    Json json = Json::object();
    for (const Counter& counter : list) {
      json[counter.name] = schema::kCounter.write(counter, writer_);
      if (counter.value && counter.bound != Bound::None) {
        bounds_[section + "." + counter.name] = to_string(counter.bound);
      }
    }
    return json;
  }

  Json region(const Region& region) {
    Json json = {{"name", region.name}, {"calls", region.calls}};
    if (region.outermost != region.calls) json["outermost_calls"] = region.outermost;
    json["threads"] = region.threads;
    if (region.items != 0) json["items"] = region.items;
    if (region.iterations != 0) json["iterations"] = region.iterations;
    json["counters"] = counters("regions." + region.name, region.counters);
    for (const Counter& counter : region.counters) {
      Json& entry = json["counters"][counter.name];
      put(entry, "mean", amount_json(mean_of(region, counter)));
      put(entry, "per_item", amount_json(per_item(region, counter)));
    }
    add_mix(region.mix, json);
    put(json, "functions", region_functions(region.functions));
    return json;
  }

  /// Regions share most of their functions, and a name may be long, so each is written once.
  Json region_functions(const Sums& functions) {
    std::vector<size_t> ids;
    for (const auto& function : functions) {
      const auto [known, is_new] = function_ids_.try_emplace(function.first, function_ids_.size());
      if (is_new) function_names_.push_back(function.first);
      ids.push_back(known->second);
    }
    return writer_.list(functions.size(), [&functions, ids = std::move(ids)](size_t index) {
      return Json::array({ids[index], functions[index].second});
    });
  }

  Json phase(const Phase& phase) {
    Json json = {{"name", phase.name},
                 {"counters", counters("phases." + phase.name, phase.counters)}};
    add_mix(phase.mix, json);
    return json;
  }

  /// A section of plain numbers. The note of an unavailable one gives its reason and remedy.
  Json numbers(const std::string& section, const std::vector<Counter>& list) {
    Json json;
    for (const Counter& each : list) {
      const std::string key = section + "." + each.name;
      json[each.name] = amount_json(each.value);
      qualify(key, each.source, each.value ? each.bound : Bound::None);
      const std::string remedy = each.remedy.empty() ? "" : "; " + each.remedy;
      const std::string note = each.value ? each.note : each.reason + remedy;
      if (!note.empty()) notes_[key] = note;
    }
    return json;
  }

  Json functions(const std::vector<Function>& list) {
    const bool have_own_bounds =
        std::ranges::adjacent_find(list, std::not_equal_to(), &Function::bound) != list.end();
    for (const Function& function : list) {
      if (function.size) qualify("functions.size", Source::Exact);
      if (function.static_instructions) qualify("functions.static_instructions", Source::Exact);
      if (!find_sum(function.inclusive, kInstructions)) continue;
      qualify("functions.instructions", function.source,
              have_own_bounds ? Bound::None : function.bound);
    }
    return writer_.list(list.size(), [&list, &writer = writer_, have_own_bounds](size_t id) {
      Json json = {{"id", id}};
      schema::kFunction.write_into(json, list[id], writer);
      if (have_own_bounds && list[id].bound != Bound::None)
        json["bound"] = to_string(list[id].bound);
      return json;
    });
  }

  JsonWriter& writer_;
  Json sources_;
  std::map<std::string, Json> bounds_;  // a Json would search all its keys for each new one
  Json notes_;
  Json function_names_;
  std::unordered_map<std::string_view, size_t> function_ids_;
};

}  // namespace

std::string to_json(const Result& result) {
  Json json;
  json["format"] = "harness-result";
  json["version"] = kResultVersion;
  json["runs"] = Json::array();
  JsonWriter writer;
  for (const Run& run : result.runs) json["runs"].push_back(RunWriter(writer).write(run));
  return writer.text_of(json);
}

std::string json_string(std::string_view text) { return one_line(Json(text)); }

std::optional<std::string> parse_json_string(std::string_view quoted) {
  const Json json = Json::parse(quoted, nullptr, false);
  return json.is_string() ? std::optional(json.get<std::string>()) : std::nullopt;
}

}  // namespace harness
