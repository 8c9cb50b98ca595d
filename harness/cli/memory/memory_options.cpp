#include "harness/cli/memory/memory_options.hpp"

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/cli/option_values.hpp"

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
  return memory;
}

}  // namespace harness::cli
