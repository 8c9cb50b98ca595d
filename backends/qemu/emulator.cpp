#include "backends/qemu/emulator.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cctype>
#include <functional>

#include "backends/qemu/common/emulation.hpp"
#include "harness/base/cache.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/process.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/elf_tables.hpp"

namespace harness::qemu {
namespace {

using Version = std::pair<int, int>;

/// Firmware is booted with semihosting's `userspace=on`, which is new in this version.
constexpr Version kOldestForFirmware = {7, 2};

Version parse_version(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '.');
  const auto part = [&](size_t index) {
    return index < parts.size() ? parse_number<int>(parts[index]).value_or(0) : 0;
  };
  return {part(0), part(1)};
}

/// "debian-trixie-x86_64". A home folder may be shared by systems that cannot run each other's
/// programs.
std::string system_name() {
  const std::string release = "\n" + read_file("/etc/os-release").value_or("");
  utsname kernel{};
  ::uname(&kernel);
  std::string name;
  for (const char* const key : {"\nID=", "\nVERSION_CODENAME="}) {
    if (contains(release, key)) name.append(between(release, key, " \n")) += '-';
  }
  std::erase(name, '"');
  return name + kernel.machine;
}

/// QEMU's own name for the target's user-mode emulator, whatever the program is called.
const std::string& emulator_of(const Target& target) {
  return target_of_elf(target.elf_machine, target.bits)->emulator;
}

/// Starting QEMU only to ask about it takes longer than many a run, so its answer is kept while the
/// `files` that it depends on, the emulator first, stay the same. `ask` returns an empty string for
/// an answer that must not be kept, such as a failure.
std::string cached_answer(const std::vector<std::string>& files, const std::string& question,
                          const std::function<std::string()>& ask) {
  Checksum key = Checksum().add(question);
  for (const std::string& path : files) {
    struct stat status{};
    ::stat(path.c_str(), &status);
    // A file that is overwritten can be given its old modification time, but not its change time.
    key.add(fmt::format("{} {} {} {} {}.{} {}.{}\n", path, status.st_dev, status.st_ino,
                        status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                        status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
  }
  if (std::optional<std::string> kept = read_cached("answers", key)) return *kept;
  std::string answer = ask();
  // A script or another wrapper may start a different emulator each time.
  if (!answer.empty() && exports_plugin_api(files.front()) == true)
    write_cached("answers", key, answer);
  return answer;
}

std::string emulator_variable(const Target& target) {
  std::string name = base_name(target);
  if (is_bare_metal(target)) name = target.bits == 64 ? "system_aarch64" : "system_arm";
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
  return "HARNESS_QEMU_" + name;
}

/// The names that it lists for an option such as -cpu.
std::vector<std::string> list_choices(const Emulator& emulator, const std::string& option) {
  const std::string listing = cached_answer({emulator.path}, option, [&] {
    const Captured answer = capture({emulator.path, option, "help"}).value_or(Captured{});
    // Some versions exit with 1 after the list. A signal or the loader's 127 means there is none.
    return answer.status <= 1 ? answer.output : "";
  });
  std::vector<std::string> models;
  for (std::string_view line : split(listing, '\n')) {
    if (line.starts_with("Recognized")) break;  // x86's feature flags follow
    if (line.starts_with("x86 ")) line.remove_prefix(4);
    line = trim(line);
    if (!line.empty() && !line.ends_with(':')) models.emplace_back(split(line, ' ').front());
  }
  return models;
}

void test_plugin(Emulator& emulator, const Target& target) {
  const std::string plugin = plugin_path();
  if (!file_exists(plugin)) {
    emulator.plugin_problem = "harness's plugin is missing from " + quote(plugin);
    emulator.plugin_remedy = "build or install harness again";
    return;
  }
  std::vector<std::string> command = plugin_options(plugin, "probe=on");
  command.insert(command.begin(), emulator.path);
  // The plugin answers and exits before these are looked at.
  if (is_bare_metal(target)) command.insert(command.end(), {"-machine", "none", "-display"});
  command.emplace_back(is_bare_metal(target) ? "none" : "/dev/null");
  const Captured answer = capture(command).value_or(Captured{});
  const std::string api(between(answer.output, "harness-plugin ", " \n"));
  if (!api.empty() && answer.status == 0) {
    emulator.plugin_api = parse_number<int>(api);
    return;
  }

  const std::string name = file_name(emulator.path) + " " + emulator.version;
  if (!api.empty()) {
    emulator.plugin_problem =
        name + " has plugin API " + api + ", which is newer than harness knows";
  } else if (contains_any(answer.output, {"unknown option", "invalid option"})) {
    emulator.plugin_problem = name + " has no plugin support";
    emulator.lacks_plugins = true;
  } else {
    const std::string_view first_line = split(trim(answer.output), '\n').front();
    emulator.plugin_problem = name + " did not load the plugin (" + printable(first_line) + ")";
  }
  const std::string variable = emulator_variable(target);
  if (emulator.lacks_plugins && !is_bare_metal(target)) {
    const bool is_own_choice = locate_emulator(target) != emulator.path;
    emulator.plugin_remedy = (is_own_choice                    ? "name no emulator, and "
                              : named_emulator(target).empty() ? ""
                                                               : "unset " + variable + " and ") +
                             "run harness setup, which builds one that has it";
  } else {
    emulator.plugin_remedy = "set " + variable +
                             " to a QEMU from 7.2 to 11.1 that was built with ./configure "
                             "--enable-plugins --target-list=" +
                             emulator_build(target);
  }
}

}  // namespace

std::string emulator_package(const Target& target) {
  return is_bare_metal(target) ? "qemu-system-arm" : "qemu-user";
}

std::string emulator_build(const Target& target) {
  const std::string& usual = emulator_of(target);
  return usual.substr(usual.find('-') + 1) + (is_bare_metal(target) ? "-softmmu" : "-linux-user");
}

std::string named_emulator(const Target& target) {
  return lookup(current_environment(), emulator_variable(target)).value_or("");
}

std::string built_emulators_folder() {
  const std::string cache = cache_folder();
  return cache.empty() ? "" : cache + "/emulators/" + system_name();
}

std::optional<bool> exports_plugin_api(const std::string& path) {
  const std::optional<ElfFile> elf = ElfFile::open(path);
  if (!elf) return std::nullopt;
  const std::string_view name = "qemu_plugin_register_vcpu_tb_trans_cb";
  return find_by(dynamic_symbols_of(*elf), &Symbol::name, name) != nullptr;
}

std::optional<std::string> locate_emulator(const Target& target) {
  const std::string named = named_emulator(target);
  const std::string& usual = target.emulator;
  std::optional<std::string> path = find_program(named.empty() ? usual : named);
  if (named.empty()) {
    if (!path) path = find_program(usual + "-static");
    const std::string folder = built_emulators_folder();
    if (std::string built = folder + "/" + usual;
        !folder.empty() && file_exists(built) && (!path || exports_plugin_api(*path) != true)) {
      return built;
    }
  }
  return path ? absolute_path(*path) : path;
}

std::string find_emulator(const Target& target, const std::string& named) {
  if (!named.empty()) {
    if (const auto path = find_program(named)) return absolute_path(*path);
    throw Error("the emulator " + quote(named) + " was not found", "check --qemu");
  }
  if (const auto path = locate_emulator(target)) return *path;
  if (const std::string missing = named_emulator(target); !missing.empty()) {
    throw Error("the emulator " + quote(missing) + " was not found",
                "correct or unset " + emulator_variable(target));
  }
  throw Error(
      "the emulator " + target.emulator + " is not on PATH",
      "run harness setup, or install it with: sudo apt-get install " + emulator_package(target));
}

std::optional<Error> obstacle(const Target& target) {
  try {
    find_emulator(target);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

std::string plugin_path() { return installed_library("qemu-plugin.so"); }

Emulator examine_emulator(const std::string& path, const Target& target) {
  const std::string banner = capture({path, "--version"}).value_or(Captured{}).output;
  Emulator emulator{.path = path, .version = std::string(between(banner, " version ", " \n"))};
  if (!banner.starts_with(is_bare_metal(target) ? "QEMU emulator" : "qemu-") ||
      emulator.version.empty()) {
    throw Error(quote(path) + " does not answer as QEMU's " +
                    (is_bare_metal(target) ? "system" : "user-mode") + " emulator",
                folder_of(path) == built_emulators_folder()
                    ? "run harness setup, which builds it again"
                    : "use " + target.emulator + " (sudo apt-get install " +
                          emulator_package(target) + ")");
  }
  const std::string& usual = emulator_of(target);
  if (!is_bare_metal(target) && !contains(banner, usual.substr(usual.find('-')) + " version ")) {
    throw Error(quote(path) + " does not emulate " + target.name, "use " + target.emulator);
  }
  if (is_bare_metal(target) && parse_version(emulator.version) < kOldestForFirmware) {
    throw Error(quote(path) + " is QEMU " + printable(emulator.version) +
                    ", and firmware needs 7.2 or later",
                "install a newer one, or name one in " + emulator_variable(target));
  }
  test_plugin(emulator, target);
  return emulator;
}

Emulator choose_emulator(const Target& target, const std::string& named) {
  const std::string path = find_emulator(target, named);
  std::optional<Emulator> examined;
  const std::string answer = cached_answer({path, plugin_path()}, emulator_build(target), [&] {
    examined = examine_emulator(path, target);
    const std::optional<int> api = examined->plugin_api;
    return api ? examined->version + " " + std::to_string(*api) : "";
  });
  if (examined) return *examined;
  const std::vector<std::string_view> words = split(answer, ' ');
  return {path, std::string(words.front()), parse_number<int>(words.back())};
}

bool has_cpu_model(const Emulator& emulator, const std::string& model) {
  return std::ranges::count(list_choices(emulator, "-cpu"), model) != 0;
}

void check_choice(const Emulator& emulator, const std::string& option, std::string_view noun,
                  std::string_view value) {
  const std::vector<std::string> names = list_choices(emulator, option);
  const std::string_view name = split(value, ',').front();
  if (is_among(name, names)) return;
  const std::string guess = did_you_mean(near_names(name, names));
  const std::string program = file_name(emulator.path);
  throw Error(
      fmt::format("{} {} has no {} {}", program, emulator.version, noun, quote(name)),
      guess.empty() ? fmt::format("give -{0} one of: {1} {0} help", option, program) : guess);
}

bool reverses_environment(std::string_view version) {
  return parse_version(version) < Version(8, 1);
}

bool tracks_each_page(std::string_view version) { return parse_version(version) < Version(8, 0); }

}  // namespace harness::qemu
