#include <algorithm>
#include <set>

#include "harness/analysis/memory/blame.hpp"
#include "harness/analysis/memory/room.hpp"
#include "harness/analysis/memory/worst_case.hpp"
#include "harness/analysis/stack/worst_case.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/memory/memory_options.hpp"
#include "harness/cli/memory/resident.hpp"
#include "harness/cli/memory/wrapping.hpp"
#include "harness/report/memory/memory_view.hpp"
#include "harness/trace/memory/allocator_symbols.hpp"

namespace harness::cli {
namespace {

/// Puts the reason in place of all the numbers of "stack", "heap" or "pool".
void withhold(const std::string& subject, const Error& why, Run& run) {
  std::erase_if(run.memory,
                [&](const Counter& number) { return number.name.starts_with(subject); });
  run.memory.push_back(
      {.name = subject + "_peak", .unit = "bytes", .reason = why.cause(), .remedy = why.remedy()});
}

void settle_heaps(const HeapPlan& plan, bool has_pools, MemoryDetail& detail, Run& run) {
  const auto drop = [&](bool is_pool, const Error& why) {
    withhold(is_pool ? "pool" : "heap", why, run);
    std::erase_if(detail.heaps, [&](const HeapUse& heap) { return heap.is_pool == is_pool; });
  };
  if (plan.obstacle) {
    drop(false, *plan.obstacle);
  } else if (plan.has_allocator && detail.heaps.empty()) {
    drop(false, {"no allocator that harness had found was loaded", "link the program statically"});
  }
  for (Counter& number : run.memory) {
    if (number.name != "heap_peak" || number.value != 0 || plan.has_allocator) continue;
    number.note = "the program has no malloc; --alloc names an allocator of its own";
  }
  const Counter* const used = find_counter(run.memory, "pool_allocations");
  if (has_pools && (plan.pool_obstacle || used == nullptr || used->value == 0)) {
    drop(true, plan.pool_obstacle.value_or(
                   Error("no function of --alloc was seen to give out a block",
                         "if it is inlined, declare it __attribute__((noinline))")));
  }
  doubt_inlined(plan.inlined, run);
}

/// What the libraries keep for themselves is no leak of the program's.
void set_aside_kept(uint64_t bytes, Run& run) {
  const auto unfreed = std::ranges::find(run.memory, "heap_unfreed", &Counter::name);
  if (bytes == 0 || unfreed == run.memory.end()) return;
  unfreed->value = unfreed->value.value_or(0) - static_cast<double>(bytes);
  Counter kept = counted("heap_kept", bytes, Source::Exact, "bytes");
  kept.bound = unfreed->bound;
  run.memory.insert(unfreed + 1, std::move(kept));
}

/// FreeRTOS takes its tasks' stacks from its own heap, so only that shows whether they overflow.
std::vector<Allocator> rtos_pool(const Workload& subject) {
  const std::optional<ElfFile> elf = ElfFile::open(subject.file);
  if (!elf || !is_firmware(subject)) return {};
  const std::vector<Allocator> pool = {parse_allocator("pvPortMalloc", false),
                                       parse_allocator("vPortFree", true)};
  std::vector<Allocator> present;
  for (const auto& [address, number] : trace::find_allocators(*elf, pool))
    present.push_back(pool[number]);
  return std::ranges::all_of(present, &Allocator::frees) ? std::vector<Allocator>{} : present;
}

/// If that pool is the only heap in use, a limit on the heap must not pass without it.
void doubt_heap_beside_rtos(const MemoryDetail& detail, Run& run) {
  if (detail.heaps.size() < 2) return;
  const HeapUse& heap = detail.heaps.front();
  const HeapUse& pool = detail.heaps.back();
  if (pool.functions.empty() || (pool.start >= heap.start && pool.end <= heap.end)) return;
  for (Counter& number : run.memory) {
    if (!number.name.starts_with("heap_")) continue;
    if (number.name == "heap_peak" && number.bound == Bound::None) {
      number.note = "without FreeRTOS's heap; put a limit for that on pool_peak";
    }
    if (heap.functions.empty()) number.bound = combine(number.bound, Bound::Lower);
  }
}

Execution emulate(const MemoryOptions& options, Workload subject, MemoryDetail& detail,
                  std::optional<Supervisor>& supervisor) {
  EngineOptions engine = options.engine;
  engine.backend = Backend::Qemu;
  engine.qemu.follows_memory = true;
  const bool names_pools = !engine.qemu.pools.empty();
  if (!names_pools) engine.qemu.pools = rtos_pool(subject);
  Workspace workspace;
  const HeapPlan plan = prepare_heap(subject, engine.qemu, workspace);
  engine.qemu.stand_in = plan.stand_in;
  const Choice choice = choose_backend(subject, engine);
  Execution measurement = choice.runner->measure(supervisor.emplace(), std::nullopt);
  Run& run = measurement.run;
  // Counts would include the wrappers.
  run.regions.clear();
  detail = *run.memory_detail;
  settle_heaps(plan, names_pools, detail, run);
  if (!names_pools) doubt_heap_beside_rtos(detail, run);
  set_aside_kept(assign_blame(detail, plan.originals), run);
  return measurement;
}

Execution observe(const MemoryOptions& options, const Workload& subject, MemoryDetail& detail,
                  std::optional<Supervisor>& supervisor) {
  Execution measurement;
  Run& run = measurement.run;
  if (options.engine.backend == Backend::Perf) {
    choose_backend(subject, options.engine);  // refuses what this CPU cannot run
    measurement = measure_resident(subject.job, supervisor.emplace());
    const Error why("a run on the real CPU does not show it", "use --backend qemu");
    withhold("stack", why, run);
    withhold("heap", why, run);
  } else if (options.engine.backend == Backend::Probe) {
    if (!is_firmware(subject)) throw Error("only firmware paints its stack", "drop --backend");
    measurement = choose_backend(subject, options.engine).runner->measure(supervisor.emplace(), {});
    if (run.memory.empty()) {
      throw Error("the firmware reported no stack or heap",
                  "build harness.c with -DHARNESS_MEMORY=1, or drop --backend");
    }
  } else {
    measurement = emulate(options, subject, detail, supervisor);
    if (subject.target == host_target()) {
      withhold("rss", {"it would be the emulator's", "use --backend perf"}, run);
    }
  }
  return measurement;
}

bool is_for_board(const std::string& path) {
  return !qemu::board_of(path).empty() || qemu::is_for_microcontroller(path);
}

/// A file that is only read need not be one that could run here, but must fit a target that is
/// named.
Workload unrun_subject(const MemoryOptions& options) {
  const std::string& path = options.command.front();
  const std::optional<ElfFile> elf = ElfFile::open(path);
  if (!elf || !elf->interpreter().empty()) return subject_of(options, {});
  if (options.target != nullptr && is_bare_metal(*options.target)) {
    Workload subject = subject_of(options, {});
    qemu::check_firmware_fit(path, *options.target, options.engine.qemu, options.engine.board);
    return subject;
  }
  if (options.target != nullptr) {
    const Target* const built = target_of_elf(elf->machine(), elf->bits());
    if (built == nullptr || built->name != base_name(*options.target) || is_for_board(path)) {
      throw Error(quote(path) + " is not built for " + printable(options.target->name),
                  "build it for that target, or drop --target");
    }
  }
  return {.file = path, .program = Executable{.path = path}, .target = options.target};
}

stack::Request request_of(const MemoryOptions& options, const Workload& subject) {
  const Executable& program = subject.program.value();
  stack::Request request{
      .program = program.path,
      .roots = options.roots,
      .calls = stack::read_user_calls(options.calls, options.calls_files),
      .binds_now = !lookup(subject.job.environment, "LD_BIND_NOW").value_or("").empty()};
  if (!program.loader.empty() && subject.target != nullptr) {
    request.search = qemu::library_search(subject.job, program, options.engine.qemu);
  }
  return request;
}

/// The options that decide what the numbers are of. Only runs that agree in them can be compared.
std::string scope_text(const MemoryOptions& options) {
  std::set<std::string> words;
  for (const Allocator& pool : options.engine.qemu.pools) {
    words.insert((pool.frees ? "--free " : "--alloc ") + pool.text);
  }
  for (const std::string& root : options.roots) words.insert("--function " + root);
  return words.empty() ? "all" : join({words.begin(), words.end()}, " ");
}

}  // namespace

int run_memory(const Arguments& arguments) {
  const std::optional<MemoryOptions> options = parse_memory_options(arguments);
  if (!options) return EXIT_SUCCESS;
  const Workload subject =
      options->only_static ? unrun_subject(*options) : subject_of(*options, {});
  Arguments inputs = options->calls_files;
  inputs.push_back(subject.file);
  Output output(options->output, inputs);

  // The user's names are checked before a long run. Otherwise the analysis comes after it, since
  // what harness holds at the start of a native run is the least that it can measure.
  const stack::Request request = request_of(*options, subject);
  std::optional<StaticStack> worst;
  if (!request.roots.empty() || !request.calls.empty()) worst = stack::worst_case(request);

  MemoryDetail detail;
  std::optional<Supervisor> supervisor;
  Execution measurement{.run = {.backend = "static"}};
  if (!options->only_static) measurement = observe(*options, subject, detail, supervisor);
  Run& run = measurement.run;
  if (options->with_static) {
    detail.worst_case = worst ? std::move(*worst) : stack::worst_case(request);
    add_worst_case(detail.worst_case, !request.roots.empty(), run);
  }
  if (const std::optional<ElfFile> elf = ElfFile::open(request.program)) {
    // A file that is only read has no target to tell by.
    check_room(*elf, options->only_static ? !elf->needs_linux() : is_firmware(subject), detail,
               run);
  }
  run.memory_detail = std::make_shared<MemoryDetail>(std::move(detail));
  describe_launch(*options, subject, options->output.label, run);
  run.engine.emplace_back("subject", scope_text(*options));
  const Result result{{run}};
  output.save(result);
  output.write(memory_report(result, output.top()));
  return supervisor ? exit_status_of(*supervisor, measurement) : EXIT_SUCCESS;
}

}  // namespace harness::cli
