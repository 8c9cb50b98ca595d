#include <fmt/format.h>

#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/report/figures.hpp"
#include "harness/report/memory/memory_view.hpp"

namespace harness {
namespace {

std::string bytes_text(const StackRoot& root) {
  return (root.holes.empty() ? "" : "at least ") + with_commas(root.bytes);
}

std::string detail_of(const StackHole& hole) {
  if (!hole.import.empty()) return "calls " + demangle(hole.import);
  std::string cycle;
  for (const std::string& function : hole.cycle) cycle += demangle(function) + " > ";
  return cycle.empty() ? hole.module : cycle + demangle(hole.function);
}

std::string remedy_for(StackHole::Kind kind) {
  switch (kind) {
    case StackHole::Kind::Recursion:
      return "--calls 'recursion FUNCTION=DEPTH' limits a recursion";
    case StackHole::Kind::IndirectCall:
      return "--calls 'FUNCTION=CALLEE,...' says where an indirect call leads";
    case StackHole::Kind::Alloca:
      return "--calls 'alloca FUNCTION=BYTES' limits an alloca or an array of variable length";
    case StackHole::Kind::LazyBinding:
      return "LD_BIND_NOW=1, or linking with -z now, ends lazy binding";
    case StackHole::Kind::UnresolvedImport:
    case StackHole::Kind::UnknownFrame:
      break;
  }
  return "--calls 'stack FUNCTION=BYTES' gives the depth of what cannot be read";
}

Document::Part chain_part(const StackRoot& root) {
  Document::Part part{
      fmt::format("Static worst case from {}: {} bytes", demangle(root.function), bytes_text(root)),
      {{{"frame", true}, {"depth", true}, {"function"}, {"where"}}}};
  uint64_t depth = 0;
  for (const StaticFrame& frame : root.chain) {
    depth += frame.bytes * frame.times;
    const std::string times = frame.times > 1 ? " (" + plural(frame.times, "call") + ")" : "";
    part.grid.rows.push_back({{with_commas(frame.bytes * frame.times)},
                              {with_commas(depth)},
                              {demangle(frame.function) + times},
                              {place_of(frame.module, frame.file, frame.line), Style::Faint}});
  }
  return part;
}

Document::Part holes_part(const StackRoot& root, size_t max_rows) {
  Document::Part part{"It is a lower bound because of " + plural(root.holes.size(), "hole"),
                      {{{"hole"}, {"function"}, {"detail"}}}};
  for (const StackHole& hole : root.holes) {
    if (part.grid.rows.size() == max_rows) break;
    part.grid.rows.push_back({{std::string(to_string(hole.kind)), Style::Caution},
                              {demangle(hole.function)},
                              {detail_of(hole), Style::Faint}});
  }
  note_more(root.holes.size(), part);
  for (const StackHole& hole : root.holes) add_once(part.notes, remedy_for(hole.kind));
  return part;
}

}  // namespace

void add_worst_case_parts(const StaticStack& worst, size_t max_rows, Document& document) {
  Document::Part others{"Static worst case from other entry points",
                        {{{"bytes", true}, {"holes", true}, {"function"}, {"kind"}}}};
  for (const StackRoot& root : worst.roots) {
    if (&root == &worst.roots.front() || root.kind == StackRoot::Kind::Function ||
        max_rows == SIZE_MAX) {
      document.parts.push_back(chain_part(root));
      if (!root.holes.empty()) document.parts.push_back(holes_part(root, max_rows));
    } else {
      others.grid.rows.push_back({{bytes_text(root)},
                                  {with_commas(root.holes.size())},
                                  {demangle(root.function)},
                                  {std::string(to_string(root.kind)), Style::Faint}});
    }
  }
  if (others.grid.rows.empty()) return;
  if (worst.roots.back().kind == StackRoot::Kind::Handler) {
    others.notes.emplace_back(
        "add a handler and the core's exception frame to the stack that it interrupts");
  }
  others.notes.emplace_back("--all shows their chains and holes");
  document.parts.push_back(std::move(others));
}

}  // namespace harness
