#include "backends/qemu/emulator.hpp"

#include <algorithm>
#include <cctype>

#include "backends/qemu/backend.hpp"
#include "backends/qemu/common/emulation.hpp"
#include "harness/base/error.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/process.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {
namespace {

/// The words that follow `marker`, to the end of its line.
std::vector<std::string_view> words_after(std::string_view text, std::string_view marker) {
  const size_t start = text.find(marker);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + marker.size());
  return split(text.substr(0, text.find('\n')), ' ');
}

std::string package_of(const Target& target) {
  return is_bare_metal(target) ? "qemu-system-arm" : "qemu-user";
}

/// QEMU's name for the build of it that runs the target: "arm-softmmu", "aarch64-linux-user".
std::string build_of(const Target& target) {
  const std::string& usual = target_of_elf(target.elf_machine, target.bits)->emulator;
  return usual.substr(usual.find('-') + 1) + (is_bare_metal(target) ? "-softmmu" : "-linux-user");
}

/// The variable that names the emulator for a target, such as HARNESS_QEMU_AARCH64.
std::string emulator_variable(const Target& target) {
  std::string name = base_name(target);
  if (is_bare_metal(target)) name = target.bits == 64 ? "system_aarch64" : "system_arm";
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
  return "HARNESS_QEMU_" + name;
}

void probe_plugin(Emulator& emulator, const Target& target) {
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
  const std::vector<std::string_view> words = words_after(answer.output, "harness-plugin ");
  if (words.size() == 2 && words[1] != base_name(target) && !is_bare_metal(target)) {
    throw Error(quote(emulator.path) + " does not emulate " + target.name,
                "use " + target.emulator);
  }
  if (words.size() == 2 && answer.status == 0) {
    emulator.plugin_api = parse_number<int>(words[0]);
    return;
  }

  const std::string name = file_name(emulator.path) + " " + emulator.version;
  if (words.size() == 2) {
    emulator.plugin_problem =
        name + " has plugin API " + std::string(words[0]) + ", which is newer than harness knows";
  } else if (contains(answer.output, "unknown option") ||
             contains(answer.output, "invalid option")) {
    emulator.plugin_problem = name + " has no plugin support";
  } else {
    const std::string_view first_line = split(trim(answer.output), '\n').front();
    emulator.plugin_problem = name + " did not load the plugin (" + printable(first_line) + ")";
  }
  emulator.plugin_remedy =
      (is_bare_metal(target) ? "set " : "for the fast path, set ") + emulator_variable(target) +
      " to a dynamically linked QEMU 6 to 10 with plugins, such as Debian 12's " +
      package_of(target) +
      " or one built with ./configure --enable-plugins --target-list=" + build_of(target);
}

}  // namespace

std::optional<std::string> locate_emulator(const Target& target) {
  const std::string named = lookup(current_environment(), emulator_variable(target)).value_or("");
  const std::string& usual = target.emulator;
  std::optional<std::string> path = find_program(named.empty() ? usual : named);
  if (!path && named.empty()) path = find_program(usual + "-static");
  return path ? absolute_path(*path) : path;
}

std::string find_emulator(const Target& target, const Options& options) {
  if (!options.emulator.empty()) {
    if (const auto path = find_program(options.emulator)) return absolute_path(*path);
    throw Error("the emulator " + quote(options.emulator) + " was not found", "check --qemu");
  }
  if (const auto path = locate_emulator(target)) return *path;
  const std::string variable = emulator_variable(target);
  const std::string named = lookup(current_environment(), variable).value_or("");
  if (!named.empty()) {
    throw Error("the emulator " + quote(named) + " was not found", "correct or unset " + variable);
  }
  throw Error("the emulator " + target.emulator + " is not on PATH",
              "install it with: sudo apt-get install " + package_of(target));
}

std::string plugin_path() { return installed_library("qemu-plugin.so"); }

Emulator examine_emulator(const std::string& path, const Target& target) {
  const std::string banner = capture({path, "--version"}).value_or(Captured{}).output;
  const std::vector<std::string_view> words = words_after(banner, " version ");
  if (!banner.starts_with(is_bare_metal(target) ? "QEMU emulator" : "qemu-") || words.empty()) {
    throw Error(quote(path) + " does not answer as QEMU's " +
                    (is_bare_metal(target) ? "system" : "user-mode") + " emulator",
                "use " + target.emulator + " (sudo apt-get install " + package_of(target) + ")");
  }
  Emulator emulator{.path = path, .version = std::string(words.front())};
  probe_plugin(emulator, target);
  return emulator;
}

Facts describe_emulator(const Emulator& emulator, const std::string& method) {
  Facts facts = {
      {"name", file_name(emulator.path)}, {"version", emulator.version}, {"method", method}};
  if (method == "plugin") facts.emplace_back("plugin_api", int64_t{*emulator.plugin_api});
  return facts;
}

std::vector<std::string> list_choices(const Emulator& emulator, const std::string& option) {
  const std::string listing = capture({emulator.path, option, "help"}).value_or(Captured{}).output;
  std::vector<std::string> models;
  for (std::string_view line : split(listing, '\n')) {
    if (line.starts_with("Recognized")) break;  // x86's feature flags follow
    if (line.starts_with("x86 ")) line.remove_prefix(4);
    line = trim(line);
    if (!line.empty() && !line.ends_with(':')) models.emplace_back(split(line, ' ').front());
  }
  return models;
}

void check_cpu_model(const Emulator& emulator, const std::string& cpu) {
  const std::vector<std::string> models = list_choices(emulator, "-cpu");
  const std::string_view model = split(cpu, ',').front();
  if (std::find(models.begin(), models.end(), model) != models.end()) return;
  const std::string guess = did_you_mean(near_names(model, models));
  throw Error(
      file_name(emulator.path) + " " + emulator.version + " has no CPU model " + quote(model),
      guess.empty() ? "give --cpu one of: " + file_name(emulator.path) + " -cpu help" : guess);
}

bool reverses_environment(std::string_view version) {
  const std::vector<std::string_view> parts = split(version, '.');
  const auto part = [&](size_t index) {
    return index < parts.size() ? parse_number<int>(parts[index]).value_or(0) : 0;
  };
  return std::pair(part(0), part(1)) < std::pair(8, 1);
}

}  // namespace harness::qemu
