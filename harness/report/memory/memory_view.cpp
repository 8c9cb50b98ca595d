#include "harness/report/memory/memory_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/stat/stat_view.hpp"
#include "harness/result/known_counters.hpp"

namespace harness {
namespace {

using Part = Document::Part;

Part summary_of(const Run& run) {
  Part part{"", {{{""}, {"amount", true}, {"source"}, {""}}}};
  const auto add = [&](const std::string& title, const Counter& number, const KnownCounter& line) {
    part.grid.rows.push_back(
        {{title},
         {value_text({.counter = number}, Charset::Ascii),
          line.role == KnownCounter::Role::Peak ? Style::Bold : Style::Plain},
         {std::string(to_string(number.source)), Style::Faint},
         {std::string(number.note.empty() ? line.meaning : number.note), Style::Faint}});
  };
  const Counter* headline = nullptr;
  for (const KnownCounter& line : known::kMemory) {
    const Counter* const number = find_counter(run.memory, line);
    if (number == nullptr) continue;
    const bool is_detail = line.role == KnownCounter::Role::Detail;
    const std::string title = (is_detail ? "  " : "") + std::string(line.title);
    if (!is_detail) headline = number;
    if (number->value) {
      add(title, *number, line);
    } else if (!is_detail || headline == nullptr || headline->reason != number->reason) {
      part.grid.rows.push_back({{title},
                                {"-", Style::Faint},
                                {"unavailable", Style::Faint},
                                {unavailable_text(*number), Style::Faint}});
    }
  }
  for (const Counter& number : run.memory) {  // of the tasks whose stacks firmware has painted
    if (number.name.starts_with(known::kTaskPrefix) && number.value) add(number.name, number, {});
  }
  return part;
}

std::string name_of(const StackUse& stack, const MemoryDetail& detail) {
  const auto differs = [&](const StackUse& other) { return other.process != stack.process; };
  std::string name = "thread " + std::to_string(stack.thread);
  if (std::ranges::any_of(detail.stacks, differs)) {
    name = fmt::format("process {}, {}", stack.process, name);
  }
  return stack.order == 1 ? name : fmt::format("{}, stack at {:#x}", name, stack.top);
}

Part chain_part(const std::string& title, const StackUse& stack) {
  Part part{fmt::format("{}: {}{} bytes", title, stack.unresolved ? "at least " : "",
                        with_commas(stack.peak)),
            {{{"frame", true}, {"depth", true}, {"function"}, {"where"}}}};
  uint64_t depth = 0;
  for (const CallFrame& frame : stack.chain) {
    depth += frame.bytes;
    const std::string calls = frame.calls > 1 ? " (" + plural(frame.calls, "call") + ")" : "";
    part.grid.rows.push_back({{with_commas(frame.bytes)},
                              {with_commas(depth)},
                              {(frame.is_gap ? "..." : frame.function) + calls},
                              {place_of(frame.module, frame.file, frame.line), Style::Faint}});
  }
  if (stack.unresolved) {
    part.notes.push_back(
        fmt::format("{} makes a frame whose size no access shows", stack.unresolved->function));
  }
  return part;
}

Part stacks_part(const MemoryDetail& detail, size_t max_rows) {
  Part part{"Each stack", {{{"peak", true}, {"room", true}, {"stack"}, {"largest frame"}}}};
  for (const StackUse& stack : detail.stacks) {
    if (part.grid.rows.size() == max_rows) break;
    const auto largest = std::ranges::max_element(stack.chain, {}, &CallFrame::bytes);
    part.grid.rows.push_back({{(stack.unresolved ? ">=" : "") + with_commas(stack.peak)},
                              {stack.room ? with_commas(*stack.room) : "-"},
                              {name_of(stack, detail)},
                              {largest != stack.chain.end() ? largest->function : ""}});
  }
  note_more(detail.stacks.size(), part);
  return part;
}

void add_stacks(const MemoryDetail& detail, size_t max_rows, Document& document) {
  if (detail.stacks.empty()) return;
  const bool is_one = detail.stacks.size() == 1;
  if (!is_one) document.parts.push_back(stacks_part(detail, max_rows));
  for (const StackUse& stack : detail.stacks) {
    const std::string whose = is_one ? "" : " of " + name_of(stack, detail);
    document.parts.push_back(chain_part("Calls at the peak" + whose, stack));
    if (max_rows != SIZE_MAX) break;
  }
  const StackUse& deepest = detail.stacks.front();
  if (detail.in_main && detail.in_main->top - detail.in_main->peak != deepest.top - deepest.peak) {
    document.parts.push_back(chain_part("Calls at the peak from main", *detail.in_main));
  }
}

std::string callers_of(const Allocations& row) {
  constexpr size_t kMaxCallers = 3;
  if (row.chain.empty()) return "";
  const CallFrame& own = row.chain.front();
  std::string text = place_of(own.module, own.file, own.line);
  for (size_t index = 1; index < row.chain.size() && index <= kMaxCallers; ++index) {
    if (row.chain[index - 1].function == "main") break;
    const std::string& function = row.chain[index].function;
    text += " < " + function.substr(0, function.find('(', 1));
  }
  return text;
}

Part heap_part(const HeapUse& heap, size_t max_rows) {
  Part part{heap.is_pool ? "Pool by function" : "Heap by function"};
  // What was never freed is shown, however small.
  size_t leaks = 0;
  for (const Allocations& row : heap.functions) {
    const bool is_leak = row.unfreed_blocks != 0 && leaks++ < max_rows;
    if (part.grid.rows.size() >= max_rows && !is_leak) continue;
    const std::string unfreed = row.unfreed_blocks == 0 ? "0"
                                                        : with_commas(row.unfreed) + " in " +
                                                              plural(row.unfreed_blocks, "block");
    add_row(part.grid,
            {{{"at peak", true}, {with_commas(row.at_peak)}},
             {{"allocations", true}, {with_commas(row.count)}},
             {{"in all", true}, {with_commas(row.bytes)}},
             {{"never freed", true},
              {unfreed, row.unfreed_blocks != 0 ? Style::Caution : Style::Faint}},
             {{"function"}, {row.chain.empty() ? "(unknown)" : row.chain.front().function}},
             {{"where"}, {callers_of(row), Style::Faint}}});
  }
  note_more(heap.functions.size(), part);
  return part;
}

void add_regions(const Run& run, Document& document) {
  Part part{"Stack by region", {{{"peak", true}, {"region"}}}};
  for (const Region& region : run.regions) {
    const Counter* const peak = find_counter(region.counters, known::kStackPeak);
    if (peak == nullptr) continue;
    part.grid.rows.push_back(
        {{peak->value ? value_text({.counter = *peak}, Charset::Ascii) : "unavailable"},
         {region.name}});
  }
  if (!part.grid.rows.empty()) document.parts.push_back(std::move(part));
}

/// Gives the parts from `first` on the source of the first of these numbers that the run has.
void set_source(const Run& run, std::initializer_list<std::string_view> names, size_t first,
                Document& document) {
  for (const std::string_view name : names) {
    const Counter* const counter = find_counter(run.memory, name);
    if (counter == nullptr || !counter->value) continue;
    for (size_t index = first; index < document.parts.size(); ++index)
      document.parts[index].source = to_string(counter->source);
    return;
  }
}

Grid memory_rows(const Run& run) {
  Grid grid{{{"name"}, {"value", true}, {"unit"}, {"source"}, {"bound"}}};
  for (const Counter& number : run.memory) {
    grid.rows.push_back({{number.name},
                         {number.value ? plain_number(*number.value) : ""},
                         {number.unit},
                         {std::string(to_string(number.source))},
                         {std::string(to_string(number.bound))}});
  }
  return grid;
}

}  // namespace

Document memory_document(const Run& run, size_t max_rows) {
  Document document{.title = "Memory of " + run.label,
                    .method = run.exit_status ? method_of(run) : "from its code alone",
                    .parts = {summary_of(run)},
                    .warnings = run.warnings};
  add_regions(run, document);
  if (run.memory_detail) {
    add_stacks(*run.memory_detail, max_rows, document);
    for (const HeapUse& heap : run.memory_detail->heaps) {
      if (!heap.functions.empty()) document.parts.push_back(heap_part(heap, max_rows));
    }
  }
  set_source(run, {known::kStackPeak.name, known::kHeapPeak.name}, 1, document);
  const size_t first_static = document.parts.size();
  if (run.memory_detail) add_worst_case_parts(run.memory_detail->worst_case, max_rows, document);
  set_source(run, {known::kStackStatic.name}, first_static, document);
  return document;
}

Report memory_report(const Result& result, std::optional<size_t> top) {
  const Run& run = result.runs.front();
  const size_t rows = top.value_or(kDefaultRows);
  return {.result = &result,
          .shows_comparison = false,
          .documents = [&run, rows] { return std::vector{memory_document(run, rows)}; },
          .rows = [&run] { return memory_rows(run); },
          .warnings = run.warnings};
}

}  // namespace harness
