// What QEMU looks up in the plugin when it loads it.

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "backends/qemu/plugin/callbacks.hpp"
#include "backends/qemu/plugin/translation.hpp"
#include "harness/base/text.hpp"

extern "C" {
[[gnu::visibility("default")]] int qemu_plugin_version = 1;
}

namespace harness::qemu {
namespace {

/// No one number is accepted both by QEMU 8 (at most 1) and by QEMU 9 (at least 2). QEMU reads it
/// after loading the plugin, so it can be set to suit.
[[gnu::constructor]] void choose_version() {
  if (::dlsym(RTLD_DEFAULT, "qemu_plugin_scoreboard_new") != nullptr) qemu_plugin_version = 2;
}

const Target* target_for(std::string_view qemu_name) {
  for (const Target& target : linux_targets()) {
    if (target.emulator == "qemu-" + std::string(qemu_name)) return &target;
  }
  return nullptr;
}

bool install(abi::PluginId id, const abi::Info& info, std::string_view argument,
             bool starts_inside) {
  constexpr std::string_view kLedger = "ledger=";
  const Target* const target = target_for(info.target_name);
  if (argument == "probe=on") {
    write_all(STDOUT_FILENO, "harness-plugin " + std::to_string(info.current_version) + " " +
                                 (target != nullptr ? target->name : "other") + "\n");
    ::_exit(info.current_version <= abi::kNewestVersion ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  if (info.current_version > abi::kNewestVersion || target == nullptr ||
      !argument.starts_with(kLedger)) {
    return false;
  }
  const Descriptor file(parse_number<int>(argument.substr(kLedger.size())).value_or(-1));
  exact::LedgerMapping ledger = exact::map_ledger(file.get());
  if (!ledger || !Translation::set_up(info.current_version)) return false;
  const Settings settings = parse_settings({ledger->settings.data(), ledger->settings_size});
  if (!settings.image.empty()) return count_machine(id, settings, std::move(ledger));
  count_process(id, *target, std::move(ledger), starts_inside);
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
