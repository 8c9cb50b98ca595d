#include "harness/result/json/probe_table.hpp"

#include "harness/result/json/schema.hpp"

namespace harness {
namespace schema {
namespace {

void check_mark(const Node& node, const std::optional<uint32_t>& mark, const ProbeTable& table) {
  if (mark > table.marks) node.fail("refers to a mark that is not there");
}

constexpr Row kProbedBlock{required("start", &ProbeTable::Block::start), Length{},
                           always("mark", &ProbeTable::Block::mark, Checked{Plain{}, check_mark})};

constexpr Object kProbedFunction{
    always("symbol", &ProbeTable::Function::symbol),
    sparse("address", &ProbeTable::Function::address),
    sparse("user", &ProbeTable::Function::is_user),
    sparse("skipped", &ProbeTable::Function::skipped),
    sparse("untimed_calls", &ProbeTable::Function::has_untimed_calls),
    sparse("unseen_calls", &ProbeTable::Function::has_unseen_calls),
    sparse("early", &ProbeTable::Function::may_run_early),
    sparse("blocks", &ProbeTable::Function::blocks, List{kProbedBlock}),
};

struct Bytes {
  static Json write(const std::string& bytes, JsonWriter& /*writer*/) {
    return std::vector<uint8_t>(bytes.begin(), bytes.end());
  }
  static void read(const Node& node, std::string& bytes, const ProbeTable& /*root*/) {
    for (const Node& byte : node.elements()) bytes += static_cast<char>(byte.needed_count());
  }
};

using Replaced = decltype(ProbeTable::replaced)::value_type;
constexpr Row kReplaced{always("address", &Replaced::first),
                        always("bytes", &Replaced::second, Bytes{})};

constexpr Object kProbeTable{
    required("identity", &ProbeTable::identity),
    always("firmware", &ProbeTable::is_firmware),
    always("coverage", &ProbeTable::has_coverage),
    always("entry", &ProbeTable::entry),
    always("added_code", &ProbeTable::added_code),
    always("marks", &ProbeTable::marks),
    always("regions", &ProbeTable::regions),
    sparse("functions", &ProbeTable::functions, List{kProbedFunction}),
    sparse("replaced", &ProbeTable::replaced, List{kReplaced}),
};

constexpr std::string_view kProbeTableFormat = "harness-probes";

}  // namespace
}  // namespace schema

std::string to_json(const ProbeTable& table) {
  Json json = {{"format", schema::kProbeTableFormat}, {"version", ProbeTable::kVersion}};
  JsonWriter writer;
  schema::kProbeTable.write_into(json, table, writer);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

ProbeTable read_probe_table(std::string_view text, const std::string& path) {
  const Json document = parse_json(text, path, "instrument the program again");
  check_format(document, schema::kProbeTableFormat, ProbeTable::kVersion, path);
  ProbeTable table;
  schema::kProbeTable.read(Node(&document, "", path), table, table);
  return table;
}

}  // namespace harness
