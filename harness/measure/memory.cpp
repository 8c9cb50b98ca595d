#include <climits>
#include <set>

#include "harness/analysis/memory/room.hpp"
#include "harness/analysis/memory/worst_case.hpp"
#include "harness/analysis/size/inventory.hpp"
#include "harness/analysis/stack/worst_case.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/measure/heap.hpp"
#include "harness/measure/session.hpp"
#include "harness/trace/memory/memory_table.hpp"

namespace harness::measure {
namespace {

void check_heap_call_limit() {
  const auto text = lookup(current_environment(), trace::kHeapCallsVariable);
  if (!text || parse_number<int>(trim(*text)).value_or(0) >= 1) return;
  throw Error("bad value " + quote(*text) + " for " + trace::kHeapCallsVariable,
              "give a whole number from 1 to " + std::to_string(INT_MAX));
}

/// Go moves a goroutine to a larger stack, and gives the old one to another.
void mark_moving_stacks(const Job& job, Run& run) {
  const std::optional<ElfFile> elf = ElfFile::open(job.path);
  if (!elf || elf->notes("Go").empty()) return;
  for (Counter& counter : run.memory) {
    if (counter.name != known::kStackPeak.name && counter.name != known::kStackMain.name) continue;
    if (!counter.value) continue;
    counter.bound = Bound::Neither;
    counter.note = "Go moves and reuses its stacks; put the limit on mapped_peak";
  }
}

/// Has an exact engine follow the stack and the heap.
Execution follow_memory(Session& session, const Backend& backend, Job job, MemoryDetail& detail) {
  const bool names_pools = !job.memory.pools.empty();
  if (!names_pools) job.memory.pools = rtos_pool(job);
  Workspace workspace;
  const HeapPlan plan = prepare_heap(job, backend, workspace);
  Execution execution = session.run(*backend.make(job));
  Run& run = execution.run;
  run.regions.clear();  // their counts would include the wrappers
  detail = *run.memory_detail;
  interpret_heaps(plan, names_pools, detail, run);
  mark_moving_stacks(job, run);
  if (job.target == host_target()) {
    withhold(
        known::kRssPeak,
        {backend.can.emulates ? "it would be the emulator's" : "it would include the code cache",
         "use --backend perf"},
        run);
  }
  return execution;
}

Execution run_for_memory(Session& session, MemoryDetail& detail) {
  Job job = session.job();
  const Backend& backend = *session.choose(job).backend;
  if (backend.can.exact) return follow_memory(session, backend, std::move(job), detail);
  Execution execution = session.run(*backend.make(job));
  if (!backend.can.own_probe) {
    const Error why("a run on the real CPU does not show it", "drop --backend");
    withhold(known::kStackPeak, why, execution.run);
    withhold(known::kHeapPeak, why, execution.run);
  } else if (execution.run.memory.empty()) {
    throw Error("the firmware reported no stack or heap",
                "build harness.c with -DHARNESS_MEMORY=1, or drop --backend");
  }
  return execution;
}

stack::Request stack_request(const Job& job, const Backend* emulator) {
  stack::Request request{.program = job.path,
                         .roots = job.memory.roots,
                         .calls = stack::read_user_calls(job.memory.calls, job.memory.calls_files),
                         .binds_now = !lookup(job.environment, "LD_BIND_NOW").value_or("").empty()};
  if (!job.program->loader.empty() && job.target != nullptr && emulator != nullptr) {
    request.search = emulator->libraries(job);
  }
  return request;
}

/// The options that decide what the numbers are of. Only runs that agree in them can be compared.
std::string scope_text(const MemoryOptions& options) {
  std::set<std::string> words;
  for (const Allocator& pool : options.pools) {
    words.insert((pool.frees ? "--free " : "--alloc ") + pool.text);
  }
  for (const std::string& root : options.roots) words.insert("--function " + root);
  return words.empty() ? "all" : join({words.begin(), words.end()}, " ");
}

}  // namespace

Measured measure_memory(Session& session) {
  const Job& job = session.job();
  const MemoryOptions& options = job.memory;
  check_pools(options.pools);
  check_heap_call_limit();
  // The static analysis takes the program as an emulator would load it.
  const Capability kind = is_firmware(job) ? &Capabilities::firmware : &Capabilities::programs;
  const Backend* const emulator = first_with({kind, &Capabilities::emulates}, session.backends());
  if (!options.runs && !job.target_name.empty() && emulator != nullptr) emulator->check_fit(job);

  // The user's names are checked before a long run. Otherwise the analysis comes after it, since
  // what harness holds at the start of a native run is the least that it can measure.
  const stack::Request request = stack_request(job, emulator);
  std::optional<StaticStack> worst;
  if (!request.roots.empty() || !request.calls.empty()) worst = stack::worst_case(request);

  MemoryDetail detail;
  Execution execution{.run = {.backend = "static"}};
  if (options.runs) execution = run_for_memory(session, detail);
  Run& run = execution.run;
  if (options.analyses) {
    detail.worst_case = worst ? std::move(*worst) : stack::worst_case(request);
    add_worst_case(detail.worst_case, !request.roots.empty(), run);
  }
  if (const std::optional<ElfFile> elf = ElfFile::open(job.path)) {
    // A file that is only read has no target to tell by.
    check_room(*elf, options.runs ? is_firmware(job) : !elf->needs_linux(), detail, run);
  }
  run.memory_detail = std::make_shared<MemoryDetail>(std::move(detail));
  Measured measured = session.finish(std::move(execution));
  measured.run.engine.emplace_back(fact::kSubject, scope_text(options));
  return measured;
}

Measured measure_size(const std::string& path) {
  return {{.size = size_run(take_inventory(path, {.inlined = false}), path, false).size}};
}

}  // namespace harness::measure
