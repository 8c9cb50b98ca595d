#include "harness/result/json/run_schema.hpp"
#include "harness/result/json/schema.hpp"

namespace harness::schema {
namespace {

constexpr Object kCallFrame{
    sparse("function", &CallFrame::function), sparse("module", &CallFrame::module),
    sparse("address", &CallFrame::address),   sparse("file", &CallFrame::file),
    sparse("line", &CallFrame::line),         sparse("bytes", &CallFrame::bytes),
    sparse("calls", &CallFrame::calls),       sparse("gap", &CallFrame::is_gap),
};

constexpr Object kStackUse{
    always("process", &StackUse::process),
    always("thread", &StackUse::thread),
    always("order", &StackUse::order),
    always("top", &StackUse::top),
    required("peak", &StackUse::peak),
    sparse("room", &StackUse::room),
    always("chain", &StackUse::chain, List{kCallFrame}),
    sparse("unresolved", &StackUse::unresolved, kCallFrame),
};

constexpr Object kAllocations{
    required("allocations", &Allocations::count),
    required("bytes", &Allocations::bytes),
    required("at_peak", &Allocations::at_peak),
    required("unfreed", &Allocations::unfreed),
    required("unfreed_blocks", &Allocations::unfreed_blocks),
    always("chain", &Allocations::chain, List{kCallFrame}),
};

struct HeapName {
  static Json write(bool is_pool, JsonWriter& /*writer*/) { return is_pool ? "pool" : "heap"; }
  static void read(const Node& node, bool& is_pool, const MemoryDetail& /*root*/) {
    is_pool = node.text() == "pool";
  }
};

constexpr Object kHeapUse{
    always("name", &HeapUse::is_pool, HeapName{}),
    always("start", &HeapUse::start),
    always("end", &HeapUse::end),
    always("functions", &HeapUse::functions, List{kAllocations}),
};

constexpr Object kMemoryDetail{
    sparse("stacks", &MemoryDetail::stacks, List{kStackUse}),
    sparse("in_main", &MemoryDetail::in_main, kStackUse),
    sparse("heaps", &MemoryDetail::heaps, List{kHeapUse}),
};

constexpr Object kStaticFrame{
    always("function", &StaticFrame::function), always("module", &StaticFrame::module),
    required("bytes", &StaticFrame::bytes),     sparse("times", &StaticFrame::times),
    sparse("address", &StaticFrame::address),   sparse("file", &StaticFrame::file),
    sparse("line", &StaticFrame::line),
};

constexpr Object kStackHole{
    always("kind", &StackHole::kind,
           Named{StackHole::Kind::LazyBinding, StackHole::Kind::UnknownFrame}),
    always("function", &StackHole::function),
    always("module", &StackHole::module),
    sparse("import", &StackHole::import),
    sparse("cycle", &StackHole::cycle),
};

constexpr Object kStackRoot{
    always("kind", &StackRoot::kind, Named{StackRoot::Kind::Handler, StackRoot::Kind::Function}),
    always("function", &StackRoot::function),
    required("bytes", &StackRoot::bytes),
    always("chain", &StackRoot::chain, List{kStaticFrame}),
    always("holes", &StackRoot::holes, List{kStackHole}),
};

constexpr Object kWorstCases{sparse("worst_cases", &StaticStack::roots, List{kStackRoot})};

}  // namespace

Json write_memory_detail(const MemoryDetail& detail, JsonWriter& writer) {
  Json json = kMemoryDetail.write(detail, writer);
  kWorstCases.write_into(json, detail.worst_case, writer);
  return json;
}

MemoryDetail read_memory_detail(const Node& node) {
  MemoryDetail detail;
  kMemoryDetail.read(node, detail, detail);
  kWorstCases.read(node, detail.worst_case, detail);
  return detail;
}

}  // namespace harness::schema
