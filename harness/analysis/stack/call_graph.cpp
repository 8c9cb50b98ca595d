#include "harness/analysis/stack/call_graph.hpp"

#include <algorithm>

namespace harness::stack {

using Hole = StackHole::Kind;

/// A node while its calls are gathered.
struct CallGraph::TemporaryFile {
  Node node;
  std::map<size_t, Edge> edges;  // by callee
  std::optional<uint64_t> held_for_pointers;

  void call(size_t callee, uint64_t held, std::optional<uint64_t> site = {}) {
    const auto [known, is_new] = edges.try_emplace(callee);
    if (is_new || held > known->second.held) known->second = {callee, held, site};
  }

  void add_hole(Hole kind, std::string_view import = {}) {
    const auto is_same = [&](const StackHole& hole) {
      return hole.kind == kind && (kind != Hole::UnresolvedImport || hole.import == import);
    };
    if (std::ranges::any_of(node.holes, is_same)) return;
    node.holes.push_back({kind, node.function, node.module, std::string(import)});
  }
};

CallGraph::CallGraph(Program& program, FunctionNames& names, const UserCalls& calls, bool binds_now)
    : program_(program), binds_now_(binds_now) {
  for (const Statement& statement : calls) take(statement, names);
}

void CallGraph::take(const Statement& statement, FunctionNames& names) {
  using Kind = Statement::Kind;
  const auto find = [&](const std::string& name, bool may_be_import) {
    std::pair<std::vector<Place>, std::vector<std::string>> found;
    for (const Place& named : names.find(name)) {
      std::vector<Place> variants = Program::destination_of(named).places;
      if (variants.empty()) variants = {named};
      found.first.insert(found.first.end(), variants.begin(), variants.end());
    }
    if (found.first.empty() && may_be_import) found.second = names.find_imports(name);
    if (found.first.empty() && found.second.empty()) names.refuse(name, statement.place);
    return found;
  };
  const auto [places, imports] = find(statement.function, statement.kind == Kind::Stack);
  for (const std::string& import : imports) {
    const auto [known, is_new] = stated_imports_.try_emplace(import, graph_.size());
    if (is_new) graph_.push_back({.function = import});
    graph_[known->second].peak = std::max(graph_[known->second].peak, statement.amount);
  }
  const auto raise = [&](std::optional<uint64_t>& amount) {
    amount = std::max(amount.value_or(0), statement.amount);
  };
  for (const Place& place : places) {
    Stated& stated = stated_[{place.module, place.function}];
    if (statement.kind == Kind::Alloca) raise(stated.allocates);
    if (statement.kind == Kind::Stack) raise(stated.takes);
    if (statement.kind == Kind::Recursion) {
      stated.most_calls = std::max(stated.most_calls, statement.amount);
    }
    if (statement.kind != Kind::Calls) continue;
    std::vector<Place>& callees = stated.callees ? *stated.callees : stated.callees.emplace();
    for (const std::string& name : statement.callees) {
      const auto [defined, undefined] = find(name, true);
      callees.insert(callees.end(), defined.begin(), defined.end());
      stated.imports.insert(stated.imports.end(), undefined.begin(), undefined.end());
    }
  }
}

size_t CallGraph::node_at(const Place& place) {
  const auto [known, is_new] = nodes_.try_emplace({place.module, place.address}, graph_.size());
  if (is_new) {
    undescribed_.emplace_back(graph_.size(), place);
    graph_.emplace_back();
  }
  return known->second;
}

size_t CallGraph::add_root(const Place& place) {
  const size_t root = node_at(place);
  while (!undescribed_.empty()) {
    const auto [index, next] = undescribed_.back();
    undescribed_.pop_back();
    Node node = describe(next);
    graph_[index] = std::move(node);
  }
  return root;
}

void CallGraph::add_unresolved(TemporaryFile& draft, std::string_view import, uint64_t held) {
  const auto stated = stated_imports_.find(import);
  if (stated == stated_imports_.end()) return draft.add_hole(Hole::UnresolvedImport, import);
  draft.call(stated->second, held);
}

void CallGraph::add_site(TemporaryFile& draft, Module& caller, const Frame::Site& site) {
  const Destination callee = program_.destination(caller, site.call);
  for (const Place& place : callee.places) draft.call(node_at(place), site.held, site.call.site);
  if (callee.is_unresolved) add_unresolved(draft, callee.import, site.held);
  if (callee.is_lazy && !binds_now_) draft.add_hole(Hole::LazyBinding, callee.import);
  if (callee.is_indirect) {
    draft.held_for_pointers = std::max(draft.held_for_pointers.value_or(0), site.held);
  }
}

Node CallGraph::describe(const Place& place) {
  const auto found = stated_.find({place.module, place.function});
  const Stated stated = found == stated_.end() ? Stated{} : found->second;
  TemporaryFile draft{{place.name(), place.module->name(), place.address}};
  if (stated.takes) {
    draft.node.peak = *stated.takes;
    return draft.node;
  }
  Frame frame = frame_at(program_, place);
  const uint64_t allocated = stated.allocates.value_or(0);
  draft.node.peak = frame.peak + allocated;
  draft.node.most_calls = stated.most_calls;
  for (Frame::Site& site : frame.sites) {
    if (site.held > 0) site.held += allocated;
    add_site(draft, *place.module, site);
  }
  if (stated.callees) {
    const uint64_t held = draft.held_for_pointers.value_or(draft.node.peak);
    for (const Place& callee : *stated.callees) draft.call(node_at(callee), held);
    for (const std::string& import : stated.imports) add_unresolved(draft, import, held);
  } else if (draft.held_for_pointers) {
    draft.add_hole(Hole::IndirectCall);
  }
  // It is the job of the entry point to give the stack pointer its first value.
  const bool is_entry = (place.module->elf().entry() | 1U) == (place.address | 1U);
  if (frame.allocates && !stated.allocates) draft.add_hole(Hole::Alloca);
  if (frame.is_unknown && !stated.allocates && !is_entry) draft.add_hole(Hole::UnknownFrame);
  for (const auto& [callee, edge] : draft.edges) draft.node.edges.push_back(edge);
  return draft.node;
}

}  // namespace harness::stack
