#include "harness/cli/memory/memory_options.hpp"

#include <algorithm>
#include <set>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/cli/option_values.hpp"
#include "harness/trace/memory/memory_book.hpp"

namespace harness::cli {
namespace {

std::vector<Option> what_to_follow(MemoryOptions& memory) {
  std::vector<Allocator>& pools = memory.engine.qemu.pools;
  return {
      {"--alloc", "FUNCTION", "A pool's allocator: NAME, 'NAME(_, size)' or NAME=BYTES",
       [&](Given text) { pools.push_back(parse_allocator(text, false)); }},
      {"--free", "FUNCTION", "What frees its blocks: NAME, 'NAME(_, pointer)', or 'NAME()' for all",
       [&](Given text) { pools.push_back(parse_allocator(text, true)); }},
      {"--static", "", "Give only the static worst case of the stack, and run nothing",
       [&](Given) { memory.only_static = true; }},
      {"--no-static", "", "Leave that out", [&](Given) { memory.with_static = false; }},
      {"--function", "NAME", "Give the worst case from this function, instead of main",
       [&](Given name) { memory.roots.push_back(parse_text("--function", name)); }},
      {"--calls", "CALLER=CALLEE,...", "Where a function's indirect calls lead",
       [&](Given entry) { memory.calls.push_back(entry); }},
      {"--calls-file", "FILE", "The same, one on each line",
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
  const auto refuse = [](bool clash, const char* first, const char* second) {
    if (clash) throw Error(std::string(first) + " does not go with " + second, "drop one of them");
  };
  if (memory.command.empty()) {
    throw Error("no program to measure", "name one, as in: harness memory ./program");
  }
  const Backend backend = memory.engine.backend;
  const std::vector<Allocator>& pools = memory.engine.qemu.pools;
  if (backend == Backend::QemuLog) {
    throw Error("QEMU's log shows no accesses to memory", "use --backend qemu");
  }
  if (!pools.empty() && std::all_of(pools.begin(), pools.end(), std::mem_fn(&Allocator::frees))) {
    throw Error("--free has no allocator to go with", "name one with --alloc");
  }
  refuse(!pools.empty() && memory.only_static, "--alloc", "--static");
  refuse(!pools.empty() && backend == Backend::Perf, "--alloc", "--backend perf");
  refuse(!pools.empty() && backend == Backend::Probe, "--alloc", "--backend probe");
  refuse(memory.only_static && backend != Backend::Auto, "--static", "--backend");
  refuse(memory.only_static && !memory.with_static, "--static", "--no-static");
  refuse(!memory.roots.empty() && !memory.with_static, "--function", "--no-static");
  refuse(!(memory.calls.empty() && memory.calls_files.empty()) && !memory.with_static, "--calls",
         "--no-static");
}

}  // namespace

std::optional<MemoryOptions> parse_memory_options(const Arguments& arguments) {
  MemoryOptions memory;
  Syntax syntax{.command = "memory",
                .description = "Run a program and find its peak stack and heap.",
                .operands = "[--] PROGRAM [ARGS]",
                .examples =
                    "  harness memory ./kernel\n"
                    "  harness memory --target cortex-m4 --stop-at idle fw.elf\n"
                    "  harness memory --alloc pvPortMalloc --free vPortFree fw.elf\n"
                    "  harness memory --static --calls 'dispatch=on_key,on_tick' fw.elf"};
  const std::string backends =
      "qemu (the default), perf for the resident peak, or probe for a painted stack";
  for (const auto& options : {what_to_follow(memory), launch_options(memory, backends),
                              report_options(memory.output, true)}) {
    syntax.options.insert(syntax.options.end(), options.begin(), options.end());
  }
  std::optional<Arguments> command = parse_arguments(syntax, arguments);
  if (!command) return std::nullopt;
  memory.command = std::move(*command);
  check_combination(memory);
  check_names(memory.engine.qemu.pools);
  check_heap_calls();
  return memory;
}

}  // namespace harness::cli
