#pragma once

#include <array>

#include "backends/exact/shared/shared_counters.hpp"
#include "backends/qemu/common/emulation.hpp"
#include "backends/qemu/plugin/qemu_abi.hpp"

namespace harness::qemu {

/// Subscribes to the events of the whole emulator. Up to version 6 their callbacks are given the
/// plugin's id first, and from version 7 on a pointer of ours last.
class PluginEvents {
 public:
  using CallArguments = std::array<uint64_t, 4>;

  PluginEvents(abi::PluginId id, int version) : id_(id), passes_id_(version < 7) {}

  template <void (*Handler)(abi::Block*)>
  void on_translation() const {
    subscribe<Handler, abi::Block*>(abi::qemu_plugin_register_vcpu_tb_trans_cb);
  }

  template <void (*Handler)(int64_t number, const CallArguments&)>
  void on_system_call() const {
    using U = uint64_t;
    subscribe<pass_call<Handler>, unsigned, int64_t, U, U, U, U, U, U, U, U>(
        abi::qemu_plugin_register_vcpu_syscall_cb);
  }

  template <void (*Handler)(int64_t result)>
  void on_system_call_return() const {
    subscribe<pass_result<Handler>, unsigned, int64_t, int64_t>(
        abi::qemu_plugin_register_vcpu_syscall_ret_cb);
  }

  template <void (*Handler)()>
  void on_exit() const {
    subscribe<Handler>(abi::qemu_plugin_register_atexit_cb);
  }

 private:
  template <auto Handler>
  static void pass_call(unsigned /*cpu*/, int64_t number, uint64_t first, uint64_t second,
                        uint64_t third, uint64_t fourth, uint64_t /*fifth*/, uint64_t /*sixth*/,
                        uint64_t /*seventh*/, uint64_t /*eighth*/) {
    Handler(number, {first, second, third, fourth});
  }

  template <auto Handler>
  static void pass_result(unsigned /*cpu*/, int64_t /*number*/, int64_t result) {
    Handler(result);
  }

  template <auto Handler, typename... Arguments>
  void subscribe(void (*add)(abi::PluginId, abi::AnyCallback*, void*)) const {
    const auto id_first = +[](abi::PluginId, Arguments... arguments) { Handler(arguments...); };
    const auto data_last = +[](Arguments... arguments, void*) { Handler(arguments...); };
    add(id_,
        passes_id_ ? reinterpret_cast<abi::AnyCallback*>(id_first)
                   : reinterpret_cast<abi::AnyCallback*>(data_last),
        nullptr);
  }

  abi::PluginId id_;
  bool passes_id_;
};

// The two things that the plugin can count. Each registers its own callbacks with QEMU.

/// `starts_inside` says that the watched function has exec'ed this program.
void count_process(const PluginEvents& events, const Target& target, const Settings& settings,
                   exact::CountersMapping mapping, bool starts_inside);

/// False if the image cannot be read.
bool count_machine(const PluginEvents& events, const Settings& settings,
                   exact::CountersMapping mapping);

}  // namespace harness::qemu
