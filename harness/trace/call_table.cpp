#include "harness/trace/call_table.hpp"

#include <string>

namespace harness::trace {
namespace {

std::string name_of(const CallTable::Thread& thread, bool with_process) {
  std::string name = (thread.is_task ? "task " : "thread ") + std::to_string(thread.first);
  if (thread.count > 1) name += " and " + std::to_string(thread.count - 1) + " later ones";
  return with_process ? "process " + std::to_string(thread.process) + ", " + name : name;
}

void add_work(Work& sum, const Work& work, bool negated = false) {
  sum.instructions += negated ? -work.instructions : work.instructions;
  harness::add_to(sum.counts, work.counts, negated);
}

/// A block that was rolled back after a change of function may leave a count just below 0.
Work finished(Work work) {
  if (work.instructions > INT64_MAX) work.instructions = 0;
  work.counts.rep_iterations /= 2;
  return work;
}

}  // namespace

std::optional<CallTrace> CallTable::read() const {
  if (threads.overflowed() || functions.overflowed() || arcs.overflowed()) return std::nullopt;
  CallTrace trace{.tree_is_cut = nodes.overflowed()};
  std::vector<Work> pending;
  for (const Thread& thread : threads.all()) {
    trace.threads.push_back({name_of(thread, processes > 1)});
    trace.lost_track = trace.lost_track || thread.lost_track;
    add_work(pending.emplace_back(thread.clock), thread.flushed, true);
  }

  const auto is_running = [&](size_t thread, auto Thread::* running, const void* record) {
    const auto number = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
    const Thread& writer = threads.all()[thread];
    return number(writer.*running) - number(writer.table) == number(record) - number(this);
  };

  std::vector<uint32_t> function_places = {CallTrace::kNone};
  for (const Function& function : functions.all()) {
    function_places.push_back(CallTrace::kNone);
    if (function.thread == 0) continue;
    Work self{function.self};
    if (has_models) self.counts = self_counts.at(functions.number_of(&function));
    const size_t thread = function.thread - 1;
    if (is_running(thread, &Thread::function, &function)) add_work(self, pending[thread]);
    std::vector<CallTrace::Function>& own = trace.threads[thread].functions;
    function_places.back() = static_cast<uint32_t>(own.size());
    own.push_back({function.module, function.address, finished(self)});
  }

  for (const Arc& arc : arcs.all()) {
    if (arc.thread == 0) continue;
    Work inclusive{arc.inclusive};
    if (has_models) inclusive.counts = inclusive_counts.at(arcs.number_of(&arc));
    if (arc.is_open) add_work(inclusive, threads.all()[arc.thread - 1].clock);
    trace.threads[arc.thread - 1].arcs.push_back({function_places[arc.caller],
                                                  function_places[arc.callee], arc.site, arc.calls,
                                                  arc.nested, finished(inclusive)});
  }

  std::vector<uint32_t> node_places = {CallTrace::kNone};
  for (const Node& node : nodes.all()) {
    node_places.push_back(CallTrace::kNone);
    if (node.thread == 0) continue;
    Work own{node.instructions};
    const size_t thread = node.thread - 1;
    if (is_running(thread, &Thread::node, &node)) own.instructions += pending[thread].instructions;
    std::vector<CallTrace::Node>& list = trace.threads[thread].nodes;
    node_places.back() = static_cast<uint32_t>(list.size());
    list.push_back(
        {node_places[node.parent], function_places[node.function], finished(own).instructions});
  }
  std::erase_if(trace.threads, [](const CallTrace::Thread& one) { return one.functions.empty(); });
  return trace;
}

}  // namespace harness::trace
