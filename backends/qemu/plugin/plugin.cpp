// The plugin's entry points: QEMU's callbacks, turned into calls on a GuestProcess.
//
// Each block calls back, and each thread adds to a tally of its own. QEMU's inline additions are a
// little faster, but in version 1 they lose counts between threads, and in later ones they go to
// memory that dies with the process.

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <vector>

#include "backends/qemu/plugin/guest_process.hpp"
#include "backends/qemu/plugin/qemu_abi.hpp"
#include "harness/base/text.hpp"

extern "C" {
[[gnu::visibility("default")]] int qemu_plugin_version = 1;
}

namespace harness::qemu {
namespace {

constexpr size_t kLongestInstruction = 16;

// Never freed: threads may still run blocks while the process exits.
GuestProcess* process = nullptr;
abi::PointToBytes* point_to_bytes = nullptr;
abi::CopyBytes* copy_bytes = nullptr;
pthread_key_t thread_key;
[[gnu::tls_model("initial-exec")]] thread_local GuestThread* this_thread = nullptr;

/// No one number is accepted both by QEMU 8 (at most 1) and by QEMU 9 (at least 2). QEMU reads it
/// after loading the plugin, so it can be set to suit.
[[gnu::constructor]] void choose_version() {
  if (::dlsym(RTLD_DEFAULT, "qemu_plugin_scoreboard_new") != nullptr) qemu_plugin_version = 2;
}

void on_thread_exit(void* data) {
  const std::unique_ptr<GuestThread> thread(static_cast<GuestThread*>(data));
  this_thread = nullptr;
  process->end_thread(*thread);
}

[[gnu::noinline]] void enter_first_block(const trace::Block& block) {
  this_thread = new GuestThread;
  ::pthread_setspecific(thread_key, this_thread);
  process->start_thread(*this_thread);
  this_thread->counter.enter(block);
}

void on_block(unsigned /*cpu*/, void* data) {
  const auto& block = *static_cast<const trace::Block*>(data);
  GuestThread* const thread = this_thread;
  if (thread == nullptr) [[unlikely]] {
    return enter_first_block(block);
  }
  thread->counter.enter(block);
}

void on_marker(unsigned /*cpu*/, void* data) {
  process->mark(*this_thread, *static_cast<const trace::Marker*>(data));
}

template <unsigned Accesses>
void on_rep_access(unsigned /*cpu*/, uint32_t /*kind*/, uint64_t /*address*/, void* /*data*/) {
  this_thread->counter.access_in_rep(Accesses);
}

void on_translate(abi::PluginId /*id*/, abi::Block* block) {
  const size_t count = abi::qemu_plugin_tb_n_insns(block);
  if (count == 0) return;
  std::vector<trace::Instruction> instructions(count);
  std::vector<uint8_t> copies(copy_bytes != nullptr ? count * kLongestInstruction : 0);
  abi::Instruction* handle = nullptr;
  for (size_t index = 0; index < count; ++index) {
    handle = abi::qemu_plugin_tb_get_insn(block, index);
    const size_t size = std::min(abi::qemu_plugin_insn_size(handle), kLongestInstruction);
    instructions[index].address = abi::qemu_plugin_insn_vaddr(handle);
    if (copy_bytes != nullptr) {
      uint8_t* const copy = &copies[index * kLongestInstruction];
      instructions[index].bytes = {copy, copy_bytes(handle, copy, size)};
    } else {
      instructions[index].bytes = {point_to_bytes(handle), size};
    }
  }
  const trace::Block& described = process->describe(
      instructions, abi::qemu_plugin_insn_haddr(abi::qemu_plugin_tb_get_insn(block, 0)));
  abi::qemu_plugin_register_vcpu_tb_exec_cb(block, on_block, abi::kTouchesNoRegisters,
                                            const_cast<trace::Block*>(&described));
  for (const trace::Marker& marker : described.place.markers) {
    abi::qemu_plugin_register_vcpu_insn_exec_cb(abi::qemu_plugin_tb_get_insn(block, marker.index),
                                                on_marker, abi::kTouchesNoRegisters,
                                                const_cast<trace::Marker*>(&marker));
  }

  // Versions differ in how often they re-enter a rep instruction, but not in its accesses.
  const unsigned accesses =
      process->counts_rep_iterations() ? trace::rep_accesses(instructions.back().bytes) : 0;
  if (accesses == 0) return;
  abi::qemu_plugin_register_vcpu_mem_cb(handle, accesses == 1 ? on_rep_access<1> : on_rep_access<2>,
                                        abi::kTouchesNoRegisters, abi::kLoadsAndStores, nullptr);
}

void on_system_call(abi::PluginId /*id*/, unsigned /*cpu*/, int64_t number, uint64_t first,
                    uint64_t second, uint64_t third, uint64_t fourth, uint64_t /*fifth*/,
                    uint64_t /*sixth*/, uint64_t /*seventh*/, uint64_t /*eighth*/) {
  if (this_thread == nullptr) return;
  process->begin_system_call(*this_thread, number, {first, second, third, fourth});
}

void on_system_call_return(abi::PluginId /*id*/, unsigned /*cpu*/, int64_t /*number*/,
                           int64_t result) {
  if (this_thread != nullptr) process->end_system_call(*this_thread, result);
}

const Target* target_for(std::string_view qemu_name) {
  for (const Target& target : all_targets()) {
    if (target.emulator == "qemu-" + std::string(qemu_name)) return &target;
  }
  return nullptr;
}

bool install(abi::PluginId id, const abi::Info& info, std::string_view argument,
             bool starts_inside) {
  constexpr std::string_view kLedger = "ledger=";
  constexpr int kFirstVersionThatCopies = 3;
  const Target* const target = target_for(info.target_name);
  if (argument == "probe=on") {
    write_all(STDOUT_FILENO, "harness-plugin " + std::to_string(info.current_version) + " " +
                                 std::string(target != nullptr ? target->name : "other") + "\n");
    ::_exit(info.current_version <= abi::kNewestVersion ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  if (info.current_version > abi::kNewestVersion || target == nullptr ||
      !argument.starts_with(kLedger)) {
    return false;
  }
  const Descriptor file(parse_number<int>(argument.substr(kLedger.size())).value_or(-1));
  LedgerMapping ledger = map_ledger(file.get());
  void* const instruction_data = ::dlsym(RTLD_DEFAULT, "qemu_plugin_insn_data");
  if (!ledger || instruction_data == nullptr) return false;
  if (info.current_version >= kFirstVersionThatCopies) {
    copy_bytes = reinterpret_cast<abi::CopyBytes*>(instruction_data);
  } else {
    point_to_bytes = reinterpret_cast<abi::PointToBytes*>(instruction_data);
  }

  process = new GuestProcess(*target, std::move(ledger), starts_inside);
  ::pthread_key_create(&thread_key, on_thread_exit);
  ::pthread_atfork([] { process->before_fork(); }, [] { process->after_fork_in_parent(); },
                   [] { process->after_fork_in_child(this_thread); });
  abi::qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
  abi::qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
  abi::qemu_plugin_register_vcpu_syscall_ret_cb(id, on_system_call_return);
  abi::qemu_plugin_register_atexit_cb(
      id, [](abi::PluginId, void*) { process->end(this_thread); }, nullptr);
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
