#include "harness/result/probe_table.hpp"

#include "harness/base/text.hpp"
#include "harness/result/json/node.hpp"

namespace harness {
namespace {

constexpr std::string_view kProbeTableFormat = "harness-probes";

Json probed_function_json(const ProbeTable::Function& function) {
  Json json = {{"symbol", function.symbol}};
  put(json, "address", function.address);
  if (function.is_user) json["user"] = true;
  put(json, "skipped", function.skipped);
  if (function.has_untimed_calls) json["untimed_calls"] = true;
  if (function.has_unseen_calls) json["unseen_calls"] = true;
  if (function.may_run_early) json["early"] = true;
  for (const ProbeTable::Block& block : function.blocks) {
    json["blocks"].push_back(Json::array(
        {block.start, block.end - block.start, block.mark ? Json(*block.mark) : Json()}));
  }
  return json;
}

ProbeTable::Function read_probed_function(const Node& node, uint32_t marks) {
  ProbeTable::Function function{
      node["symbol"].text(),  node["address"].count(),           node["user"].flag(false),
      node["skipped"].text(), node["untimed_calls"].flag(false), node["unseen_calls"].flag(false)};
  function.may_run_early = node["early"].flag(false);
  for (const Node& row : node["blocks"].elements()) {
    const std::vector<Node> cells = row.elements();
    if (cells.size() < 3 || cells[2].count().value_or(0) > marks) row.fail("is no block");
    const uint64_t start = cells[0].count().value_or(0);
    function.blocks.push_back({start, start + cells[1].count().value_or(0)});
    if (const auto mark = cells[2].count())
      function.blocks.back().mark = static_cast<uint32_t>(*mark);
  }
  return function;
}

}  // namespace

std::string to_json(const ProbeTable& table) {
  Json json = {{"format", kProbeTableFormat},    {"version", ProbeTable::kVersion},
               {"identity", table.identity},     {"firmware", table.is_firmware},
               {"coverage", table.has_coverage}, {"entry", table.entry},
               {"added_code", table.added_code}, {"marks", table.marks},
               {"regions", table.regions}};
  for (const ProbeTable::Function& function : table.functions)
    json["functions"].push_back(probed_function_json(function));
  for (const auto& [address, bytes] : table.replaced) {
    json["replaced"].push_back(
        Json::array({address, std::vector<uint8_t>(bytes.begin(), bytes.end())}));
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

ProbeTable read_probe_table(std::string_view text, const std::string& path) {
  const Json document = parse_json(text, path, "instrument the program again");
  check_format(document, kProbeTableFormat, ProbeTable::kVersion, path);
  const Node node(&document, "", path);
  ProbeTable table{.identity = node["identity"].needed_count(),
                   .is_firmware = node["firmware"].flag(false),
                   .has_coverage = node["coverage"].flag(false),
                   .entry = node["entry"].count().value_or(0),
                   .added_code = node["added_code"].count().value_or(0),
                   .marks = node["marks"].small_count(),
                   .regions = node["regions"].texts()};
  for (const Node& function : node["functions"].elements())
    table.functions.push_back(read_probed_function(function, table.marks));
  for (const Node& row : node["replaced"].elements()) {
    const std::vector<Node> cells = row.elements();
    if (cells.size() < 2) row.fail("is too short");
    std::string& bytes = table.replaced.emplace_back(cells[0].count().value_or(0), "").second;
    for (const Node& byte : cells[1].elements())
      bytes += static_cast<char>(byte.count().value_or(0));
  }
  return table;
}

}  // namespace harness
