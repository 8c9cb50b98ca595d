#include "harness/cli/memory/memory_options.hpp"

#include <algorithm>
#include <set>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/common_options.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/trace/memory/memory_table.hpp"

namespace harness::cli {
namespace {

std::vector<Option> what_to_follow(MemoryOptions& memory) {
  std::vector<Allocator>& pools = memory.engine.qemu.pools;
  return {
      {"--alloc", "FUNCTION", "A pool's allocator: NAME, 'NAME(_, size)' or NAME=BYTES",
       [&](Given text) { pools.push_back(parse_allocator(text, false)); }},
      {"--free", "FUNCTION",
       "What frees a pool's blocks: NAME, 'NAME(_, pointer)', or 'NAME()' for all",
       [&](Given text) { pools.push_back(parse_allocator(text, true)); }},
      {"--static", "", "Give only the static worst case of the stack, and run nothing",
       [&](Given) { memory.only_static = true; }},
      {"--no-static", "", "Leave out the static worst case",
       [&](Given) { memory.with_static = false; }},
      {"--function", "NAME", "Give the worst case from this function, instead of main",
       [&](Given name) { memory.roots.push_back(parse_text("--function", name)); }},
      {"--calls", "CALLER=CALLEE,...", "Where a function's indirect calls lead",
       [&](Given entry) { memory.calls.push_back(entry); }},
      {"--calls-file", "FILE", "Values of --calls, one on each line",
       [&](Given path) { memory.calls_files.push_back(parse_text("--calls-file", path)); }},
  };
}

/// Only the first meaning of a function would count.
void check_names(const std::vector<Allocator>& pools) {
  std::set<std::string> standard;
  std::set<std::string> named;
  for (const Allocator& allocator : all_allocators(pools)) {
    if (!allocator.is_pool) {
      standard.insert(allocator.name);
    } else if (standard.contains(allocator.name)) {
      throw Error(quote(allocator.name) + " is followed already, as the heap",
                  "name only a pool's own functions, a member as in Pool::free");
    } else if (!named.insert(allocator.name).second) {
      throw Error(quote(allocator.name) + " is named twice", "give it one --alloc or --free");
    }
  }
}

void check_heap_calls() {
  const auto text = lookup(current_environment(), trace::kHeapCallsVariable);
  if (text) parse_count(trace::kHeapCallsVariable, *text, 1);
}

void check_combination(const MemoryOptions& memory) {
  if (memory.command.empty()) {
    throw Error("no program to measure", "name one, as in: harness memory ./program");
  }
  const Backend backend = memory.engine.backend;
  const std::vector<Allocator>& pools = memory.engine.qemu.pools;
  if (backend == Backend::QemuLog || backend == Backend::Native) {
    throw Error(std::string(backend == Backend::Native ? "the native backend" : "QEMU's log") +
                    " shows no accesses to memory",
                "use --backend qemu");
  }
  if (!pools.empty() && std::all_of(pools.begin(), pools.end(), std::mem_fn(&Allocator::frees))) {
    throw Error("--free has no allocator to go with", "name one with --alloc");
  }
  refuse_together(!pools.empty() && memory.only_static, "--alloc", "--static");
  refuse_together(!pools.empty() && backend == Backend::Perf, "--alloc", "--backend perf");
  refuse_together(!pools.empty() && backend == Backend::Probe, "--alloc", "--backend probe");
  refuse_together(memory.only_static && backend != Backend::Auto, "--static", "--backend");
  refuse_together(memory.only_static && !memory.with_static, "--static", "--no-static");
  refuse_together(!memory.roots.empty() && !memory.with_static, "--function", "--no-static");
  refuse_together(!(memory.calls.empty() && memory.calls_files.empty()) && !memory.with_static,
                  "--calls", "--no-static");
}

Syntax bind_memory(MemoryOptions& memory) {
  const Option backend = backend_option(
      memory.engine.backend,
      "qemu (the default); perf, for the resident peak; or probe, for a painted stack",
      {Backend::Native, Backend::QemuLog});
  return {.command = "memory",
          .description = "Run a program and find its peak stack and heap",
          .usages = {"[--] PROGRAM [ARGS]"},
          .operands = Operands::Program,
          .groups = {{"What to follow", what_to_follow(memory)},
                     running_options(memory, backend),
                     emulator_options(memory),
                     {"Output", list_output_options(memory.output, true)}},
          .examples = {
              {"The peaks, who is to blame, and the static worst case", "harness memory ./kernel"},
              {"Firmware on an emulated board",
               "harness memory --target cortex-m4 --stop-at idle fw.elf"},
              {"With an allocator of its own",
               "harness memory --alloc pvPortMalloc --free vPortFree --stop-at idle fw.elf"},
              {"From the code alone, told where function pointers lead",
               "harness memory --static --calls 'dispatch=on_key,on_tick' fw.elf"}}};
}

}  // namespace

Syntax memory_syntax() { return unbound(bind_memory); }

std::optional<MemoryOptions> parse_memory_options(const Arguments& arguments) {
  MemoryOptions memory;
  std::optional<Parsed> parsed = parse_arguments(bind_memory(memory), arguments);
  if (!parsed) return std::nullopt;
  memory.command = std::move(parsed->operands);
  check_combination(memory);
  check_names(memory.engine.qemu.pools);
  check_heap_calls();
  return memory;
}

}  // namespace harness::cli
