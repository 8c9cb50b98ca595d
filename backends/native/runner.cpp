#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "backends/exact/function_lookup.hpp"
#include "backends/exact/intervals.hpp"
#include "backends/exact/memory_results.hpp"
#include "backends/exact/result_builder.hpp"
#include "backends/native/cpu_model.hpp"
#include "backends/native/host.hpp"
#include "backends/native/initial_stack.hpp"
#include "backends/native/tracer.hpp"
#include "backends/runner/region_channel.hpp"
#include "harness/base/out_of_memory.hpp"
#include "harness/base/text.hpp"

namespace harness::native {
namespace {

/// Raised whenever a count may change for a reason of the engine's, such as a CPU model's CPUID.
constexpr const char* kEngineVersion = "1";

constexpr exact::Limits kNativeLimits{
    .subject = "the native backend", .possessive = "the engine's", .decodes_accesses = true};

uint32_t state_components(const CpuModel& cpu) {
  constexpr uint32_t kAvx512State = 0xe0;
  return CpuModel::kEnabledState |
         (cpu.is_host && __builtin_cpu_supports("avx512f") != 0 ? kAvx512State : 0);
}

class NativeRunner final : public Runner {
 public:
  NativeRunner(Job job, exact::Emulate emulate) : job_(std::move(job)) {
    const Target& target = *target_of(*job_.program);
    if (job_.default_events) parse_event_list(kRepIterations, job_.events);
    const exact::Modelling modelling = exact::choose_modelling(job_, target);
    builder_ = {job_.events, &target, kNativeLimits, job_.path, job_.function, modelling};
    settings_ = {
        .cpu = &choose_cpu_model(job_.engine.cpu),
        .recording = {job_.function, modelling.records_edges, job_.observe == Observe::Calls},
        .emulate = emulate(job_)};
    settings_.recording.models = {builder_.core_to_record().value_or(Core{}),
                                  state_components(*settings_.cpu)};
    if (job_.observe == Observe::Memory) settings_.pools = job_.memory.pools;
    if (!job_.function.empty())
      builder_.copies = exact::check_function(job_, native_libraries(job_));
  }

  [[nodiscard]] Run preflight() const override {
    Run run{.backend = "native",
            .function = settings_.recording.function,
            .engine = {{"name", "native"},
                       {fact::kVersion, kEngineVersion},
                       {fact::kCpu, std::string(settings_.cpu->name)},
                       {"seed", int64_t{kRandomSeed}},
                       {"address_layout", fixed_addresses_ ? "fixed" : "random"}}};
    run.counters = builder_.refusals();
    if (settings_.pools) run.engine.emplace_back(fact::kMemoryBackend, run.backend);
    if (!fixed_addresses_) exact::warn_of_random_addresses(run);
    return run;
  }

  Execution measure(Supervisor& supervisor, const std::optional<Intervals>& intervals) override {
    const RegionChannel channel;
    settings_.channel = channel.path();
    Descriptor file;
    const exact::CountersMapping counters = exact::create_shared_counters(
        "", file,
        settings_.pools             ? exact::OptionalSection::Memory
        : settings_.recording.calls ? exact::OptionalSection::EdgesAndCalls
        : settings_.recording.edges ? exact::OptionalSection::Edges
                                    : exact::OptionalSection::None);
    write_inlined(*counters, exact::code_to_count(builder_.copies));
    Launch launch = native_launch(job_);
    launch.fixed_addresses = true;
    Child child = supervisor.prepare(launch);
    const pid_t pid = child.pid();
    auto tracer = std::make_unique<Tracer>(pid, *counters, settings_);
    Watch watch{.timeout = job_.timeout, .on_status = [&](pid_t id, int status) {
                  tracer->on_status(id, status);
                  tracer->translate_in_background(id);
                }};
    exact::IntervalReporter reporter(builder_, intervals);
    reporter.connect([&] { return tracer->totals_so_far(); }, watch);
    const ExitStatus exit = supervisor.run(child, watch);
    const Tracer::Remarks remarks = tracer->finish(exit);
    tracer.reset();  // before the tables are read, which takes as much memory again
    release_freed_memory();
    if (!remarks.failure.empty()) {
      throw Error(quote(job_.path) + " " + remarks.failure + ", and ran uncounted",
                  "use --backend qemu");
    }

    exact::Observations observed = exact::read_observations(*counters, pid, exit);
    observed.losses.insert(observed.losses.end(), remarks.losses.begin(), remarks.losses.end());
    if (!remarks.doubt.empty()) observed.divergences.push_back(remarks.doubt);
    if (remarks.faults.contains(exit.signal)) observed.faults = {remarks.faults.at(exit.signal)};
    reporter.finish(observed, exit);
    Run run = preflight();
    record_exit(exit, run);
    builder_.describe(observed, exit, run);
    builder_.describe_regions(observed, channel.contents(), run);
    std::optional<harness::Recording> recording = builder_.record(observed, run);
    for (const std::string& warning : remarks.warnings) warn(run, warning);
    if (settings_.pools) exact::describe_memory(*counters, !settings_.pools->empty(), run);
    return {.run = std::move(run),
            .exit = exit,
            .recording = std::move(recording),
            .programs = observed.programs};
  }

 private:
  Job job_;
  bool fixed_addresses_ = can_fix_addresses();
  Settings settings_;
  exact::ResultBuilder builder_;
};

/// The errno value with which the kernel refuses to let harness trace a child; 0 if it lets it.
int try_ptrace() {
  Pipe pipe = make_pipe();
  const pid_t child = ::fork();
  if (child < 0) throw_system_error("start a process");
  if (child == 0) {
    pipe.write.close();
    read_all(pipe.read.get());
    ::_exit(EXIT_SUCCESS);
  }
  const int refusal = ::ptrace(PTRACE_SEIZE, child, nullptr, nullptr) == 0 ? 0 : errno;
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
  return refusal;
}

int try_executable_memory() {
  const Descriptor file(::memfd_create("harness", MFD_CLOEXEC));
  void* const memory = ::mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) return errno;
  ::munmap(memory, 1);
  return 0;
}

std::optional<Error> look_for_obstacle() {
  if (const int refusal = try_ptrace(); refusal != 0) {
    const std::string yama = read_file("/proc/sys/kernel/yama/ptrace_scope").value_or("");
    return Error("ptrace is denied here (" + errno_text(refusal) + ")",
                 trim(yama) == "2" ? "sudo sysctl kernel.yama.ptrace_scope=1"
                                   : "run harness outside any debugger, and in a container with "
                                     "--cap-add SYS_PTRACE");
  }
  if (const int refusal = try_executable_memory(); refusal != 0) {
    return Error("shared memory cannot be executed here (" + errno_text(refusal) + ")",
                 "allow that in the security policy, or use --backend qemu");
  }
  if (real_path("/proc/self") != "/proc/" + std::to_string(::getpid())) {
    return Error("/proc does not show harness's processes", "mount it, or use --backend qemu");
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Runner> make_runner(const Job& job, exact::Emulate emulate) {
  return std::make_unique<NativeRunner>(job, emulate);
}

std::optional<Error> obstacle() {
  static const std::optional<Error> found = look_for_obstacle();
  return found;
}

std::vector<Finding> diagnose() {
  if (const std::optional<Error> error = obstacle()) {
    return {{"native", Finding::State::Missing, error->cause(), error->remedy()}};
  }
  return {{"native", Finding::State::Works,
           "counts x86-64 programs exactly on this CPU, which they see as " +
               std::string(choose_cpu_model("").name)}};
}

}  // namespace harness::native
