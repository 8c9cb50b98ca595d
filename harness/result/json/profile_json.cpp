// The many small records are rows without keys; docs/reference/formats.md names their columns.

#include "harness/result/json/profile_json.hpp"

#include <array>

#include "harness/result/profile.hpp"

namespace harness {
namespace {

constexpr std::array<std::pair<const char*, Bound Profile::Body::*>, 3> kBodyBounds = {
    {{"calls_bound", &Profile::Body::calls_bound},
     {"self_bound", &Profile::Body::self_bound},
     {"inclusive_bound", &Profile::Body::inclusive_bound}}};

Json reference(uint32_t place) { return place != Profile::kNone ? Json(place) : Json(); }

Json row_json(const Profile::Call& call) {
  return Json::array({reference(call.caller), call.callee, reference(call.file), call.line,
                      call.calls, call.nested, call.inclusive});
}
Json row_json(const Profile::Node& node) {
  return Json::array({reference(node.parent), node.function, node.self});
}
Json row_json(const Profile::Share& share) { return Json::array({share.function, share.self}); }

Json row_json(const Profile::Span& span) {
  return Json::array({span.subject, span.is_region, span.depth, span.start, span.end});
}

Json row_json(const Profile::Body& body) {
  Json json;
  json["module"] = body.module;
  if (body.is_user) json["user"] = true;
  put(json, "covered", body.covered);
  put(json, "instructions_run", body.instructions_run);
  for (const Profile::LineCost& line : body.lines) {
    json["lines"].push_back(Json::array({line.file, line.line, line.cost}));
  }
  for (const Profile::Stretch& stretch : body.stretches) {
    json["code"].push_back(Json::array({stretch.start, stretch.end - stretch.start, stretch.cost}));
  }
  if (!body.folded.empty()) json["folded"] = body.folded;
  for (const auto& [key, bound] : kBodyBounds) {
    if (body.*bound != Bound::None) json[key] = to_string(body.*bound);
  }
  if (body.is_too_short) json["too_short"] = true;
  for (const Profile::Stretch& stretch : body.unknown)
    json["unknown"].push_back(Json::array({stretch.start, stretch.end - stretch.start}));
  for (const Profile::Inlined& inlined : body.inlined) {
    json["inlined"].push_back(Json::array(
        {inlined.name, reference(inlined.file), inlined.line, inlined.self, inlined.inclusive}));
  }
  return json;
}

Json row_json(const Profile::File& file) {
  Json json;
  json["path"] = file.path;
  put(json, "checksum", file.checksum);
  for (const Profile::Line& line : file.lines) {
    Json row =
        Json::array({line.number, line.is_user, line.hits ? Json(*line.hits) : Json(), line.cost});
    if (!line.branches.empty()) row.push_back(line.branches);
    json["lines"].push_back(std::move(row));
  }
  return json;
}

template <typename Row>
Json rows_json(const std::vector<Row>& rows, JsonWriter& writer) {
  return writer.list(rows.size(), [&rows](size_t index) { return row_json(rows[index]); });
}

class ProfileReader {
 public:
  ProfileReader(const Node& node, size_t functions) : node_(node), functions_(functions) {}

  Profile read() && {
    for (const Node& metric : node_["metrics"].elements()) {
      profile_.metrics.push_back({metric["name"].required().text(),
                                  metric["source"].required().source(Source::Exact),
                                  metric["bound"].bound(), metric["inclusive_bound"].bound()});
    }
    if (profile_.metrics.empty()) node_["metrics"].fail("is empty");
    profile_.has_calls = node_["has_calls"].flag(true);
    profile_.samples = node_["samples"].count();
    profile_.lost_samples = node_["lost_samples"].count();
    for (const Node& module : node_["modules"].elements()) {
      profile_.modules.push_back({module["path"].text(), module["checksum"].text()});
    }
    for (const Node& file : node_["files"].elements()) profile_.files.push_back(read_file(file));
    for (const Node& body : node_["bodies"].elements()) profile_.bodies.push_back(read_body(body));
    if (profile_.bodies.size() != functions_) node_["bodies"].fail("is not one for each function");
    profile_.calls = read_calls(node_["calls"]);
    profile_.tree = read_tree(node_["tree"]);
    for (const Node& thread : node_["threads"].elements()) {
      profile_.threads.push_back({thread["name"].text(), read_shares(thread["functions"]),
                                  read_calls(thread["calls"]), read_tree(thread["tree"])});
    }
    profile_.is_probed = node_["probed"].flag(false);
    profile_.timeline.regions = node_["timeline"]["regions"].texts();
    for (const Node& track : node_["timeline"]["tracks"].elements())
      profile_.timeline.tracks.push_back(read_track(track));
    return std::move(profile_);
  }

 private:
  static std::vector<Node> cells_of(const Node& row, size_t least) {
    std::vector<Node> cells = row.elements();
    if (cells.size() < least) row.fail("is too short");
    return cells;
  }
  static uint32_t line_number(const Node& node) { return node.required().small_count(); }
  static uint32_t place(const Node& node, size_t count) {
    return node.required().index_below(count);
  }
  static uint32_t place_or_none(const Node& node, size_t count) {
    return node ? place(node, count) : Profile::kNone;
  }
  static std::vector<uint64_t> numbers(const Node& node) {
    std::vector<uint64_t> list;
    for (const Node& each : node.elements()) list.push_back(each.needed_count());
    return list;
  }

  [[nodiscard]] Profile::Costs costs(const Node& node) const {
    Profile::Costs list = numbers(node);
    if (list.size() != profile_.metrics.size()) node.fail("is not one number for each metric");
    return list;
  }

  [[nodiscard]] std::vector<Profile::Call> read_calls(const Node& node) const {
    std::vector<Profile::Call> calls;
    for (const Node& row : node.elements()) {
      const std::vector<Node> cells = cells_of(row, 7);
      calls.push_back({place_or_none(cells[0], functions_), place(cells[1], functions_),
                       place_or_none(cells[2], profile_.files.size()), line_number(cells[3]),
                       cells[4].needed_count(), cells[5].needed_count(), costs(cells[6])});
    }
    return calls;
  }

  [[nodiscard]] std::vector<Profile::Node> read_tree(const Node& node) const {
    std::vector<Profile::Node> tree;
    for (const Node& row : node.elements()) {
      const std::vector<Node> cells = cells_of(row, 3);
      tree.push_back({place_or_none(cells[0], tree.size()), place(cells[1], functions_),
                      cells[2].needed_count()});
    }
    return tree;
  }

  [[nodiscard]] std::vector<Profile::Share> read_shares(const Node& node) const {
    std::vector<Profile::Share> shares;
    for (const Node& row : node.elements()) {
      const std::vector<Node> cells = cells_of(row, 2);
      shares.push_back({place(cells[0], functions_), costs(cells[1])});
    }
    return shares;
  }

  [[nodiscard]] Profile::Body read_body(const Node& node) const {
    Profile::Body body{.module = place(node["module"], profile_.modules.size()),
                       .is_user = node["user"].flag(false),
                       .instructions_run = node["instructions_run"].count()};
    if (node["covered"]) body.covered = node["covered"].flag(false);
    for (const Node& row : node["lines"].elements()) {
      const std::vector<Node> cells = cells_of(row, 3);
      body.lines.push_back(
          {place(cells[0], profile_.files.size()), line_number(cells[1]), cells[2].needed_count()});
    }
    for (const Node& row : node["code"].elements()) {
      const std::vector<Node> cells = cells_of(row, 3);
      body.stretches.push_back({cells[0].needed_count(),
                                cells[0].needed_count() + cells[1].needed_count(),
                                cells[2].needed_count()});
    }
    body.folded = node["folded"].texts();
    for (const auto& [key, bound] : kBodyBounds) body.*bound = node[key].bound();
    body.is_too_short = node["too_short"].flag(false);
    for (const Node& row : node["unknown"].elements()) {
      const std::vector<Node> cells = cells_of(row, 2);
      body.unknown.push_back(
          {cells[0].needed_count(), cells[0].needed_count() + cells[1].needed_count()});
    }
    for (const Node& row : node["inlined"].elements()) {
      const std::vector<Node> cells = cells_of(row, 5);
      body.inlined.push_back({cells[0].text(), place_or_none(cells[1], profile_.files.size()),
                              line_number(cells[2]), cells[3].needed_count(),
                              cells[4].needed_count()});
    }
    return body;
  }

  [[nodiscard]] Profile::Track read_track(const Node& node) const {
    Profile::Track track{node["name"].text(), {}, node["lost"].count().value_or(0)};
    for (const Node& row : node["spans"].elements()) {
      const std::vector<Node> cells = cells_of(row, 5);
      const bool is_region = cells[1].flag(false);
      track.spans.push_back(
          {place(cells[0], is_region ? profile_.timeline.regions.size() : profile_.bodies.size()),
           is_region, line_number(cells[2]), cells[3].needed_count(),
           std::max(cells[3].needed_count(), cells[4].needed_count())});
    }
    return track;
  }

  static Profile::File read_file(const Node& node) {
    Profile::File file{node["path"].required().text(), node["checksum"].text()};
    for (const Node& row : node["lines"].elements()) {
      const std::vector<Node> cells = cells_of(row, 4);
      file.lines.push_back(
          {line_number(cells[0]), cells[1].flag(false), cells[2].count(), cells[3].needed_count()});
      for (const Node& branch : cells.size() > 4 ? cells[4].elements() : std::vector<Node>()) {
        file.lines.back().branches.push_back(numbers(branch));
      }
    }
    return file;
  }

  Node node_;
  size_t functions_;
  Profile profile_;
};

}  // namespace

Json profile_json(const Profile& profile, JsonWriter& writer) {
  Json json;
  for (const Profile::Metric& metric : profile.metrics) {
    Json each = {{"name", metric.name}, {"source", to_string(metric.source)}};
    if (metric.bound != Bound::None) each["bound"] = to_string(metric.bound);
    if (metric.inclusive_bound != Bound::None) {
      each["inclusive_bound"] = to_string(metric.inclusive_bound);
    }
    json["metrics"].push_back(std::move(each));
  }
  json["has_calls"] = profile.has_calls;
  if (profile.is_probed) json["probed"] = true;
  put(json, "samples", profile.samples);
  put(json, "lost_samples", profile.lost_samples);
  for (const Profile::Module& module : profile.modules) {
    json["modules"].push_back({{"path", module.path}, {"checksum", module.checksum}});
  }
  json["files"] = rows_json(profile.files, writer);
  json["bodies"] = rows_json(profile.bodies, writer);
  json["calls"] = rows_json(profile.calls, writer);
  json["tree"] = rows_json(profile.tree, writer);
  for (const Profile::Track& track : profile.timeline.tracks) {
    json["timeline"]["regions"] = profile.timeline.regions;
    json["timeline"]["tracks"].push_back(
        {{"name", track.name}, {"lost", track.lost}, {"spans", rows_json(track.spans, writer)}});
  }
  for (const Profile::Thread& thread : profile.threads) {
    json["threads"].push_back({{"name", thread.name},
                               {"functions", rows_json(thread.functions, writer)},
                               {"calls", rows_json(thread.calls, writer)},
                               {"tree", rows_json(thread.tree, writer)}});
  }
  return json;
}

std::shared_ptr<const Profile> read_profile(const Node& node,
                                            const std::vector<Function>& functions) {
  if (!node) return nullptr;
  auto profile = std::make_shared<Profile>(ProfileReader(node, functions.size()).read());
  for (size_t index = 0; index < functions.size(); ++index) {
    for (const Profile::Metric& metric : profile->metrics) {
      if (!find_sum(functions[index].self, metric.name) ||
          (profile->has_calls && !find_sum(functions[index].inclusive, metric.name))) {
        node["metrics"].fail("names a cost that function " + std::to_string(index) + " lacks");
      }
    }
  }
  return profile;
}

}  // namespace harness
