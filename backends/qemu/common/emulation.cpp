#include "backends/qemu/common/emulation.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"

namespace harness::qemu {
namespace {

/// From 8.1 on, QEMU lets the host's kernel place its guest's mappings, among its own. Its threads
/// would map and unmap memory for malloc at moments that vary, and so move the guest's libraries.
constexpr std::array<std::string_view, 2> kSteadyMalloc = {"MALLOC_ARENA_MAX=1",
                                                           "MALLOC_MMAP_MAX_=0"};

/// Variables that would act on the emulator, itself a dynamic program, instead of on its guest.
bool acts_on_emulator(std::string_view entry) {
  return starts_with_any(entry, {"LD_", "QEMU_", "MALLOC_", "GLIBC_TUNABLES="});
}

bool has_loader(const std::string& root, const Executable& program) {
  const std::optional<ElfFile> loader = ElfFile::open(root + program.loader);
  return loader && loader->machine() == program.machine;
}

}  // namespace

std::string serialize(const Settings& settings) {
  std::vector<std::string> stops;
  for (const uint64_t address : settings.stops) stops.push_back(std::to_string(address));
  std::vector<std::string> fields = {
      settings.plugin,
      settings.function,
      settings.channel,
      settings.image,
      settings.count_rep_iterations ? "1" : "",
      settings.reverses_environment ? "1" : "",
      settings.is_microcontroller ? "1" : "",
      join(stops, ","),
      settings.core ? to_string(settings.core->caches) : "",
      std::to_string(settings.core ? settings.core->predictor_entries : 0),
      settings.follows_calls ? "1" : "",
      settings.follows_memory ? "1" : "",
      std::to_string(settings.monitor),
      settings.tracks_each_page ? "1" : "",
      settings.wrapped_program,
      settings.wrapped_copy,
      std::to_string(settings.pools.size())};
  for (const Allocator& pool : settings.pools) {
    append(fields, {pool.frees ? "1" : "", pool.text});
  }
  for (const Emulation& emulation : settings.emulations) {
    append(fields, {emulation.target, emulation.emulator, emulation.cpu, emulation.sysroot});
  }
  return join(fields, std::string(1, '\0'));
}

Settings parse_settings(std::string_view text) {
  const std::vector<std::string_view> pieces = split(text, '\0');
  auto piece = pieces.begin();
  const auto next = [&] { return std::string(piece != pieces.end() ? *piece++ : ""); };
  Settings settings{next(),          next(),          next(),         next(),
                    !next().empty(), !next().empty(), !next().empty()};
  const std::string stops = next();
  for (const std::string_view stop : split(stops, ',')) {
    if (const auto address = parse_number<uint64_t>(stop)) settings.stops.push_back(*address);
  }
  const std::string caches = next();
  const uint32_t entries = parse_number<uint32_t>(next()).value_or(0);
  if (!caches.empty()) settings.core = {"", parse_caches(caches, "the caches"), entries};
  settings.follows_calls = !next().empty();
  settings.follows_memory = !next().empty();
  settings.monitor = parse_number<int>(next()).value_or(-1);
  settings.tracks_each_page = !next().empty();
  settings.wrapped_program = next();
  settings.wrapped_copy = next();
  for (size_t pools = parse_number<size_t>(next()).value_or(0); pools > 0; --pools) {
    const bool frees = !next().empty();
    settings.pools.push_back(parse_allocator(next(), frees));
  }
  while (piece != pieces.end()) settings.emulations.push_back({next(), next(), next(), next()});
  return settings;
}

std::string find_sysroot(const Executable& program, const std::string& chosen) {
  if (program.loader.empty()) return "";
  if (!chosen.empty() && has_loader(chosen, program)) return chosen;
  const Target* const target = target_of(program);
  const std::string triplet(target != nullptr ? target->triplet : "");
  const std::string soft_float = triplet.substr(0, triplet.rfind("hf"));
  for (const std::string& root :
       {std::string(), "/usr/" + triplet, "/usr/" + soft_float, "/usr/" + triplet + "/sys-root"}) {
    if (chosen.empty() && has_loader(root, program)) return root;
  }

  std::string remedy = "name the folder that has it with --sysroot DIR, or link with -static";
  if (target != nullptr && target != host_target() && chosen.empty() &&
      contains(program.loader, "/ld-linux")) {
    remedy = "install it (apt-get install libc6-" + std::string(target->debian_arch) + "-cross), " +
             remedy;
  }
  throw Error("cannot run " + quote(program.path) + ": its loader " + quote(program.loader) +
                  " is missing" + (chosen.empty() ? "" : " from " + quote(chosen)),
              remedy, Failure::NotFound);
}

std::string escape_commas(std::string_view value) {
  return replace_all(std::string(value), ",", ",,");
}

std::vector<std::string> plugin_options(const std::string& plugin, const std::string& argument) {
  return {"-plugin", "file=" + escape_commas(plugin) + "," + argument};
}

std::vector<std::string> exec_options(const Settings& settings, int shared, bool inside_function) {
  return plugin_options(settings.plugin, "counters=" + std::to_string(shared) +
                                             (inside_function ? ",inside=on" : ""));
}

Launch emulate(const Executable& program, const Environment& environment,
               const Emulation& emulation, bool reverses_environment,
               const std::vector<std::string>& options) {
  Launch launch{.path = emulation.emulator, .fixed_addresses = true};
  std::vector<std::string>& arguments = launch.arguments;
  arguments = {emulation.emulator, "-cpu", emulation.cpu, "-seed", std::to_string(kRandomSeed)};
  append(arguments, {"-0", program.arguments.front(), "-s", std::to_string(emulated_stack_size())});
  append(arguments, options);
  if (const std::string sysroot = find_sysroot(program, emulation.sysroot); !sysroot.empty()) {
    append(arguments, {"-L", sysroot});
  }
  for (const std::string_view entry : kSteadyMalloc) {
    launch.environment.emplace_back(entry);
    append(arguments, {"-U", std::string(entry.substr(0, entry.find('=')))});
  }
  for (const std::string& entry : environment) {
    // -E splits its value at commas, so such a value can only go the ordinary way.
    if (acts_on_emulator(entry) && entry.find(',') == std::string::npos) {
      append(arguments, {"-E", entry});
    } else {
      launch.environment.push_back(entry);
    }
  }
  if (reverses_environment) std::ranges::reverse(launch.environment);
  append(arguments, {"--", program.path});
  arguments.insert(arguments.end(), program.arguments.begin() + 1, program.arguments.end());
  return launch;
}

uint64_t spare_memory() {
  // A 32-bit process has little address space, whatever memory the machine has.
  uint64_t whole = uint64_t{1} << (sizeof(void*) == sizeof(uint64_t) ? 32U : 30U);
  whole = std::min(whole, static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) *
                              static_cast<uint64_t>(::sysconf(_SC_PAGESIZE)));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0) whole = std::min<uint64_t>(whole, limit.rlim_cur);
  }
  return whole / 4;
}

uint64_t emulated_stack_size() {
  constexpr uint64_t kMebibyte = 1U << 20U;
  rlimit limit{};
  const bool is_limited = ::getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return is_limited ? limit.rlim_cur : spare_memory() / kMebibyte * kMebibyte;
}

}  // namespace harness::qemu
