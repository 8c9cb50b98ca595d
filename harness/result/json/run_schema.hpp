#pragma once

#include <cmath>
#include <variant>
#include <vector>

#include "harness/result/json/node.hpp"
#include "harness/result/json/schema.hpp"
#include "harness/result/json/writer.hpp"
#include "harness/result/memory_detail.hpp"
#include "harness/result/profile.hpp"
#include "harness/result/size_detail.hpp"

/// The parts of a run that its writer and its reader treat alike.
namespace harness::schema {

/// A whole number is written as an integer, so that readers with typed JSON see a count.
inline Json amount_json(const std::optional<double>& value) {
  if (!value) return {};
  const bool is_count = *value >= 0 && *value < 0x1p64 && std::floor(*value) == *value;
  return is_count ? Json(static_cast<uint64_t>(*value)) : Json(*value);
}

struct Amount : Plain {
  static Json write(const std::optional<double>& value, JsonWriter& /*writer*/) {
    return amount_json(value);
  }
  static Json write(const std::vector<double>& values, JsonWriter& /*writer*/) {
    Json json;
    for (const double value : values) json.push_back(amount_json(value));
    return json;
  }
};

/// Facts and sums, which are objects with any keys.
struct Dictionary {
  static Json write(const Facts& facts, JsonWriter& /*writer*/) {
    Json json;
    for (const auto& [name, fact] : facts) {
      json[name] = std::visit([](const auto& value) { return Json(value); }, fact);
    }
    return json;
  }
  static void read(const Node& node, Facts& facts, const auto& /*root*/) {
    for (const auto& [name, value] : node.members()) {
      if (std::optional<Fact> fact = value.fact()) facts.emplace_back(name, std::move(*fact));
    }
  }

  static Json write(const Sums& sums, JsonWriter& /*writer*/) {
    Json json;
    for (const auto& [name, total] : sums) json[name] = total;
    return json;
  }
  static void read(const Node& node, Sums& sums, const auto& /*root*/) {
    for (const auto& [name, value] : node.members()) {
      if (const std::optional<uint64_t> total = value.count()) sums.emplace_back(name, *total);
    }
  }
};

inline constexpr Object kCounter{
    always("value", &Counter::value, Amount{}),
    required("source", &Counter::source),
    sparse("unit", &Counter::unit),
    sparse("native_event", &Counter::native_event),
    sparse("model", &Counter::model),
    sparse("parameters", &Counter::parameters, Dictionary{}),
    sparse("note", &Counter::note),
    sparse("reason", &Counter::reason),
    sparse("remedy", &Counter::remedy),
    sparse("supported", &Counter::supported),
    sparse("raw_value", &Counter::raw_value),
    sparse("min", &Counter::min),
    sparse("max", &Counter::max),
    sparse("enabled_ns", &Counter::enabled_ns),
    sparse("running_ns", &Counter::running_ns),
    sparse("stddev", &Counter::deviation),
    sparse("samples", &Counter::samples, Amount{}),
};

inline constexpr Object kFunction{
    required("name", &Function::name),
    sparse("symbol", &Function::symbol),
    sparse("module", &Function::module),
    sparse("address", &Function::address),
    sparse("file", &Function::file),
    sparse("line", &Function::line),
    sparse("size", &Function::size),
    sparse("static_instructions", &Function::static_instructions),
    sparse("calls", &Function::calls),
    sparse("inlined_calls", &Function::has_inlined_calls),
    sparse("self", &Function::self, Dictionary{}),
    sparse("inclusive", &Function::inclusive, Dictionary{}),
};

inline constexpr Object kRunIdentity{
    always("label", &Run::label),     sparse("target", &Run::target),
    always("backend", &Run::backend), sparse("command", &Run::command),
    sparse("pids", &Run::pids),       sparse("exit_status", &Run::exit_status),
    sparse("signal", &Run::signal),   always("complete", &Run::complete),
};

inline constexpr Object kRunExtent{
    sparse("may_vary", &Run::may_vary),
    sparse("repeats", &Run::repeats),
    sparse("function", &Run::function),
};

inline constexpr Object kRunFacts{
    sparse("output", &Run::output, Dictionary{}),
    sparse("machine", &Run::machine, Dictionary{}),
    sparse("engine", &Run::engine, Dictionary{}),
    sparse("build", &Run::build, Dictionary{}),
    sparse("commit", &Run::commit, Dictionary{}),
    sparse("parameters", &Run::parameters, Dictionary{}),
    sparse("series", &Run::series),
};

// The large sections of a run, as docs/reference/formats.md describes them. What is written must
// outlast the writer.

Json write_memory_detail(const MemoryDetail& detail, JsonWriter& writer);
MemoryDetail read_memory_detail(const Node& node);

Json write_size_detail(const SizeDetail& detail, JsonWriter& writer);
/// Throws Error unless the items of each section sum to its size.
SizeDetail read_size_detail(const Node& node);

Json write_profile(const Profile& profile, JsonWriter& writer);
/// `functions` is the run's list, which the profile refers to.
Profile read_profile(const Node& node, const std::vector<Function>& functions);

}  // namespace harness::schema
