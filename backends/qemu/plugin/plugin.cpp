// What QEMU looks up in the plugin when it loads it.

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "backends/qemu/plugin/plugin_events.hpp"
#include "backends/qemu/plugin/translation.hpp"
#include "harness/base/text.hpp"

extern "C" {
[[gnu::visibility("default")]] int qemu_plugin_version = 1;
}

namespace harness::qemu {
namespace {

bool emulator_exports(const char* name) { return ::dlsym(RTLD_DEFAULT, name) != nullptr; }

/// Whether the emulator's own constants hold the text.
bool emulator_says(std::string_view text) {
  const auto search = [](dl_phdr_info* program, size_t, void* data) {
    const std::string_view wanted = *static_cast<const std::string_view*>(data);
    for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      const auto* const start = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 &&
          ::memmem(start, segment.p_filesz, wanted.data(), wanted.size()) != nullptr) {
        return 1;
      }
    }
    return -1;  // the program comes first, and its libraries are not looked at
  };
  return ::dl_iterate_phdr(search, &text) == 1;
}

/// QEMU 8 accepts at most version 1, QEMU 9 to 11.0 accept 2, and QEMU 11.1 at least 7. It reads
/// the number after loading the plugin, so it can be set to suit. 11.0 and 11.1 export the same
/// names, and only the text of --version tells them apart.
[[gnu::constructor]] void choose_version() {
  if (emulator_exports("qemu_plugin_scoreboard_new")) qemu_plugin_version = 2;
  if (emulator_exports("qemu_plugin_set_pc") && !emulator_says(" version 11.0.")) {
    qemu_plugin_version = 7;
  }
}

const Target* target_for(std::string_view qemu_name) {
  return find_first(linux_targets(), [&](const Target& target) {
    return target.emulator == "qemu-" + std::string(qemu_name);
  });
}

bool install(abi::PluginId id, const abi::Info& info, std::string_view argument,
             bool starts_inside) {
  constexpr std::string_view kSharedCounters = "counters=";
  const Target* const target = target_for(info.target_name);
  if (argument == "probe=on") {
    write_all(STDOUT_FILENO, "harness-plugin " + std::to_string(info.current_version) + "\n");
    ::_exit(info.current_version <= abi::kNewestVersion ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  if (info.current_version > abi::kNewestVersion || target == nullptr ||
      !argument.starts_with(kSharedCounters)) {
    return false;
  }
  const Descriptor file(parse_number<int>(argument.substr(kSharedCounters.size())).value_or(-1));
  exact::CountersMapping mapping = exact::map_shared_counters(file.get());
  if (!mapping || !Translation::set_up(info.current_version)) return false;
  const Settings settings = parse_settings({mapping->settings.data(), mapping->settings_size});
  const PluginEvents events(id, info.current_version);
  if (!settings.image.empty()) return count_machine(events, settings, std::move(mapping));
  count_process(events, *target, settings, std::move(mapping), starts_inside);
  return true;
}

}  // namespace
}  // namespace harness::qemu

extern "C" [[gnu::visibility("default")]] int qemu_plugin_install(
    harness::qemu::abi::PluginId id, const harness::qemu::abi::Info* info, int count,
    char** arguments) {
  return harness::qemu::install(id, *info, count > 0 ? arguments[0] : "",
                                count > 1 && std::string_view(arguments[1]) == "inside=on")
             ? 0
             : -1;
}
