#include "harness/analysis/stack/worst_case.hpp"

#include <elf.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "harness/analysis/stack/call_graph.hpp"
#include "harness/analysis/stack/vector_table.hpp"
#include "harness/analysis/stack/worst_paths.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::stack {
namespace {

struct Root {
  StackRoot::Kind kind;
  Place place;
};

std::vector<Root> roots_of(Module& image, FunctionNames& names,
                           const std::vector<std::string>& wanted,
                           const std::vector<Place>& handlers) {
  std::vector<Root> roots;
  for (const std::string& name : wanted) {
    const std::vector<Place> named = names.find(name);
    if (named.empty()) names.refuse(name, "");
    for (const Place& function : named) {
      for (const Place& place : Program::destination_of(function).places) {
        roots.push_back({StackRoot::Kind::Function, place});
      }
    }
  }
  if (wanted.empty()) {
    for (const size_t main : image.code().functions_named("main")) {
      roots.push_back({StackRoot::Kind::Function, start_of(image, main)});
    }
  }
  const uint64_t thumb_bit = image.elf().machine() == EM_ARM ? 1 : 0;
  const std::optional<Place> entry = place_at(image, image.elf().entry() & ~thumb_bit);
  if (entry) roots.push_back({StackRoot::Kind::Entry, *entry});
  for (const Place& handler : handlers) {
    if (handler != entry) roots.push_back({StackRoot::Kind::Handler, handler});
  }
  return roots;
}

void add_lines(Program& program, std::vector<StaticFrame>& chain) {
  constexpr size_t kMostFrames = 100;  // each takes a search of its compile unit
  for (StaticFrame& frame : std::span(chain).first(std::min(chain.size(), kMostFrames))) {
    const auto module = std::ranges::find(program.modules(), frame.module, &Module::name);
    const DebugInfo* const debug = module != program.modules().end() ? module->debug() : nullptr;
    if (debug != nullptr) std::tie(frame.file, frame.line) = debug->own_line_at(frame.address);
  }
}

}  // namespace

StaticStack worst_case(const Request& request) {
  Program program(request.program, request.search);
  FunctionNames names(program);
  Module& image = program.modules().front();
  const std::vector<Place> handlers = handlers_in(image);
  const std::vector<Root> roots = roots_of(image, names, request.roots, handlers);
  if (roots.empty()) {
    throw Error(quote(request.program) + " has neither a main nor an entry point",
                "name the function to start from");
  }
  CallGraph calls(program, names, request.calls, request.binds_now);
  std::vector<size_t> nodes =
      transformed(roots, [&](const Root& root) { return calls.add_root(root.place); });

  const WorstPaths paths(calls.graph(), nodes);
  StaticStack result{.lacks_handlers = handlers.empty() && needs_vector_table(image.elf())};
  for (size_t index = 0; index < roots.size(); ++index) {
    result.roots.push_back(paths.from(nodes[index]));
    result.roots.back().kind = roots[index].kind;
    add_lines(program, result.roots.back().chain);
  }
  return result;
}

}  // namespace harness::stack
