#include "harness/result/json/size_json.hpp"

#include "harness/base/text.hpp"
#include "harness/result/size_detail.hpp"

namespace harness {
namespace {

void put_flag(Json& object, const char* key, bool value) {
  if (value) object[key] = true;
}

Json json_of(const SizeSection& section) {
  Json json = {{"name", section.name},
               {"address", section.address},
               {"load_address", section.load_address},
               {"size", section.size},
               {"column", to_string(section.column)}};
  put_flag(json, "code", section.code);
  put_flag(json, "flash", section.flash);
  put_flag(json, "ram", section.ram);
  put_flag(json, "per_thread", section.per_thread);
  put_flag(json, "eeprom", section.eeprom);
  return json;
}

Json json_of(const SizeOrigin& origin) {
  Json json = {{"owner", to_string(origin.owner)}};
  put(json, "file", origin.file);
  put(json, "object", origin.object);
  put(json, "library", origin.library);
  put_flag(json, "guessed", origin.guessed);
  return json;
}

Json json_of(const SizeRegion& region) {
  Json json = {{"name", region.name}, {"origin", region.origin}, {"used", region.used}};
  put(json, "length", region.length);
  if (region.gaps != 0) json["gaps"] = region.gaps;
  return json;
}

Json json_of(const SizeItem& item) {
  Json json;
  json["kind"] = to_string(item.kind);
  put(json, "symbol", item.symbol);
  put(json, "aliases", item.aliases);
  put(json, "folded", item.folded);
  json["section"] = item.section;
  json["address"] = item.address;
  json["size"] = item.size;
  put(json, "instructions", item.instructions);
  if (item.origin != 0) json["origin"] = item.origin;
  if (item.line != 0) json["line"] = item.line;
  if (item.fingerprint != 0) json["fingerprint"] = item.fingerprint;
  put_flag(json, "local", item.local);
  put_flag(json, "guessed", item.guessed);
  for (const SizeItem::Inlined& inlined : item.inlined) {
    json["inlined"].push_back({{"symbol", inlined.symbol}, {"size", inlined.size}});
  }
  return json;
}

template <typename T>
Json list_json(const std::vector<T>& list, JsonWriter& writer) {
  return writer.list(list.size(), [&list](size_t index) { return json_of(list[index]); });
}

/// A name that a later version added reads as `unknown`.
template <typename Enum>
Enum read_enum(const Node& node, Enum last, Enum unknown) {
  const std::string name = node.text();
  for (uint8_t value = 0; value <= static_cast<uint8_t>(last); ++value) {
    if (to_string(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  return unknown;
}

SizeSection read_section(const Node& node) {
  return {.name = node["name"].text(),
          .address = node["address"].count().value_or(0),
          .load_address = node["load_address"].count().value_or(0),
          .size = node["size"].needed_count(),
          .column = read_enum(node["column"], SizeColumn::Bss, SizeColumn::Text),
          .code = node["code"].flag(false),
          .flash = node["flash"].flag(false),
          .ram = node["ram"].flag(false),
          .per_thread = node["per_thread"].flag(false),
          .eeprom = node["eeprom"].flag(false)};
}

SizeItem read_item(const Node& node, const SizeDetail& detail) {
  using Kind = SizeItem::Kind;
  SizeItem item{.kind = read_enum(node["kind"], Kind::StackAndHeap, Kind::Unattributed),
                .local = node["local"].flag(false),
                .guessed = node["guessed"].flag(false),
                .section = node["section"].index_below(detail.sections.size()),
                .origin = node["origin"].index_below(detail.origins.size()),
                .line = node["line"].small_count(),
                .fingerprint = node["fingerprint"].small_count(),
                .address = node["address"].count().value_or(0),
                .size = node["size"].needed_count(),
                .instructions = node["instructions"].count(),
                .symbol = node["symbol"].text(),
                .aliases = node["aliases"].texts(),
                .folded = node["folded"].texts()};
  for (const Node& inlined : node["inlined"].elements()) {
    item.inlined.push_back({inlined["symbol"].text(), inlined["size"].count().value_or(0)});
  }
  return item;
}

void check_sums(const Node& items, const SizeDetail& detail) {
  std::vector<uint64_t> sums(detail.sections.size());
  for (const SizeItem& item : detail.items) sums[item.section] += item.size;
  for (size_t index = 0; index < sums.size(); ++index) {
    const SizeSection& section = detail.sections[index];
    if (sums[index] != section.size) items.fail("do not sum to the size of " + quote(section.name));
  }
}

}  // namespace

Json size_detail_json(const SizeDetail& detail, JsonWriter& writer) {
  Json json = {{"path", detail.path}, {"type", detail.type}};
  put(json, "machine", detail.machine);
  put_flag(json, "stripped", detail.stripped);
  put_flag(json, "instructions_guessed", detail.instructions_guessed);
  put(json, "guessed_totals", detail.guessed_totals);
  if (detail.outside_stack != 0) json["outside_stack"] = detail.outside_stack;
  if (detail.outside_heap != 0) json["outside_heap"] = detail.outside_heap;
  put(json, "padding_instructions", detail.padding_instructions);
  put(json, "warnings", detail.warnings);
  put(json, "regions", list_json(detail.regions, writer));
  json["sections"] = list_json(detail.sections, writer);
  json["origins"] = list_json(detail.origins, writer);
  json["items"] = list_json(detail.items, writer);
  return json;
}

std::shared_ptr<const SizeDetail> read_size_detail(const Node& node) {
  if (!node) return nullptr;
  SizeDetail detail{.path = node["path"].text(),
                    .type = node["type"].text(),
                    .machine = node["machine"].text(),
                    .stripped = node["stripped"].flag(false),
                    .instructions_guessed = node["instructions_guessed"].flag(false),
                    .guessed_totals = node["guessed_totals"].texts(),
                    .origins = {},
                    .outside_stack = node["outside_stack"].count().value_or(0),
                    .outside_heap = node["outside_heap"].count().value_or(0),
                    .padding_instructions = node["padding_instructions"].count(),
                    .warnings = node["warnings"].texts()};
  for (const Node& region : node["regions"].elements()) {
    detail.regions.push_back({region["name"].text(), region["origin"].needed_count(),
                              region["length"].count(), region["used"].needed_count(),
                              region["gaps"].count().value_or(0)});
  }
  for (const Node& each : node["sections"].elements())
    detail.sections.push_back(read_section(each));
  for (const Node& origin : node["origins"].elements()) {
    detail.origins.push_back(
        {origin["file"].text(), origin["object"].text(), origin["library"].text(),
         read_enum(origin["owner"], Owner::Vendor, Owner::Unknown), origin["guessed"].flag(false)});
  }
  if (detail.origins.empty()) detail.origins.emplace_back();
  for (const Node& item : node["items"].elements()) detail.items.push_back(read_item(item, detail));
  check_sums(node["items"], detail);
  return std::make_shared<const SizeDetail>(std::move(detail));
}

}  // namespace harness
