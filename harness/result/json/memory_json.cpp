#include "harness/result/json/memory_json.hpp"

#include <algorithm>

#include "harness/result/memory_detail.hpp"

namespace harness {
namespace {

template <typename Item, typename Write>
Json list_json(const std::vector<Item>& items, Write write) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(write(item));
  return list;
}

template <typename Read>
auto read_list(const Node& node, Read read) {
  std::vector<decltype(read(node))> items;
  for (const Node& element : node.elements()) items.push_back(read(element));
  return items;
}

Json frame_json(const CallFrame& frame) {
  Json json;
  put(json, "function", frame.function);
  put(json, "module", frame.module);
  if (frame.address != 0) json["address"] = frame.address;
  put(json, "file", frame.file);
  if (frame.line != 0) json["line"] = frame.line;
  if (frame.bytes != 0) json["bytes"] = frame.bytes;
  if (frame.calls != 1) json["calls"] = frame.calls;
  if (frame.is_gap) json["gap"] = true;
  return json;
}

CallFrame read_frame(const Node& node) {
  return {.module = node["module"].text(),
          .address = node["address"].count().value_or(0),
          .function = node["function"].text(),
          .file = node["file"].text(),
          .line = node["line"].small_count(),
          .bytes = node["bytes"].count().value_or(0),
          .calls = node["calls"].count().value_or(1),
          .is_gap = node["gap"].flag(false)};
}

Json stack_json(const StackUse& stack) {
  Json json;
  json["process"] = stack.process;
  json["thread"] = stack.thread;
  json["order"] = stack.order;
  json["top"] = stack.top;
  json["peak"] = stack.peak;
  put(json, "room", stack.room);
  json["chain"] = list_json(stack.chain, frame_json);
  if (stack.unresolved) json["unresolved"] = frame_json(*stack.unresolved);
  return json;
}

StackUse read_stack(const Node& node) {
  StackUse stack{.process = node["process"].count().value_or(1),
                 .thread = node["thread"].count().value_or(1),
                 .order = node["order"].count().value_or(1),
                 .top = node["top"].count().value_or(0),
                 .peak = node["peak"].needed_count(),
                 .room = node["room"].count(),
                 .chain = read_list(node["chain"], read_frame)};
  if (node["unresolved"]) stack.unresolved = read_frame(node["unresolved"]);
  return stack;
}

Json allocations_json(const Allocations& row) {
  Json json;
  json["allocations"] = row.count;
  json["bytes"] = row.bytes;
  json["at_peak"] = row.at_peak;
  json["unfreed"] = row.unfreed;
  json["unfreed_blocks"] = row.unfreed_blocks;
  json["chain"] = list_json(row.chain, frame_json);
  return json;
}

Allocations read_allocations(const Node& node) {
  return {.chain = read_list(node["chain"], read_frame),
          .count = node["allocations"].needed_count(),
          .bytes = node["bytes"].needed_count(),
          .at_peak = node["at_peak"].needed_count(),
          .unfreed = node["unfreed"].needed_count(),
          .unfreed_blocks = node["unfreed_blocks"].needed_count()};
}

Json heap_json(const HeapUse& heap) {
  Json json;
  json["name"] = heap.is_pool ? "pool" : "heap";
  json["start"] = heap.start;
  json["end"] = heap.end;
  json["functions"] = list_json(heap.functions, allocations_json);
  return json;
}

HeapUse read_heap(const Node& node) {
  return {.is_pool = node["name"].text() == "pool",
          .start = node["start"].count().value_or(0),
          .end = node["end"].count().value_or(0),
          .functions = read_list(node["functions"], read_allocations)};
}

template <typename Kind, size_t Count>
Kind read_kind(const Node& node, const std::array<std::string_view, Count>& names, Kind unknown) {
  const auto* const name = std::find(names.begin(), names.end(), node.text());
  return name != names.end() ? static_cast<Kind>(name - names.begin()) : unknown;
}

Json root_json(const StackRoot& root) {
  Json json;
  json["kind"] = to_string(root.kind);
  json["function"] = root.function;
  json["bytes"] = root.bytes;
  json["chain"] = list_json(root.chain, [](const StaticFrame& frame) {
    Json each = {{"function", frame.function}, {"module", frame.module}, {"bytes", frame.bytes}};
    if (frame.times != 1) each["times"] = frame.times;
    if (frame.address != 0) each["address"] = frame.address;
    put(each, "file", frame.file);
    if (frame.line != 0) each["line"] = frame.line;
    return each;
  });
  json["holes"] = list_json(root.holes, [](const StackHole& hole) {
    Json each = {
        {"kind", to_string(hole.kind)}, {"function", hole.function}, {"module", hole.module}};
    put(each, "import", hole.import);
    put(each, "cycle", hole.cycle);
    return each;
  });
  return json;
}

StackRoot read_root(const Node& node) {
  const auto read_static_frame = [](const Node& frame) {
    return StaticFrame{frame["function"].text(),
                       frame["module"].text(),
                       frame["bytes"].needed_count(),
                       frame["times"].count().value_or(1),
                       frame["address"].count().value_or(0),
                       frame["file"].text(),
                       frame["line"].small_count()};
  };
  const auto read_hole = [](const Node& hole) {
    return StackHole{read_kind(hole["kind"], StackHole::kKindNames, StackHole::Kind::UnknownFrame),
                     hole["function"].text(), hole["module"].text(), hole["import"].text(),
                     hole["cycle"].texts()};
  };
  return {read_kind(node["kind"], StackRoot::kKindNames, StackRoot::Kind::Function),
          node["function"].text(), node["bytes"].needed_count(),
          read_list(node["chain"], read_static_frame), read_list(node["holes"], read_hole)};
}

}  // namespace

Json memory_detail_json(const MemoryDetail& detail) {
  Json json;
  put(json, "stacks", list_json(detail.stacks, stack_json));
  if (detail.in_main) json["in_main"] = stack_json(*detail.in_main);
  put(json, "heaps", list_json(detail.heaps, heap_json));
  put(json, "worst_cases", list_json(detail.worst_case.roots, root_json));
  return json;
}

std::shared_ptr<const MemoryDetail> read_memory_detail(const Node& node) {
  if (!node) return nullptr;
  MemoryDetail detail{.stacks = read_list(node["stacks"], read_stack),
                      .heaps = read_list(node["heaps"], read_heap),
                      .worst_case = {read_list(node["worst_cases"], read_root)}};
  if (node["in_main"]) detail.in_main = read_stack(node["in_main"]);
  return std::make_shared<MemoryDetail>(std::move(detail));
}

}  // namespace harness
