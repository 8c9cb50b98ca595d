#pragma once

#include <cstddef>
#include <cstdint>

/// The part of QEMU's plugin ABI that the plugin uses. Distributions ship no header for it, and
/// the real one is tied to one version. All of this is the same in versions 1 to 7, except as
/// noted.
namespace harness::qemu::abi {

inline constexpr int kNewestVersion = 7;

using PluginId = uint64_t;
struct Block;
struct Instruction;
struct PhysicalAddress;

/// The leading members of what QEMU tells a plugin on loading it.
struct Info {
  const char* target_name;
  int oldest_version;
  int current_version;
};

inline constexpr int kTouchesNoRegisters = 0;
inline constexpr int kLoadsAndStores = 3;

using OnExecute = void(unsigned cpu, void* data);
using OnAccess = void(unsigned cpu, uint32_t kind, uint64_t address, void* data);

/// A callback whose type depends on the version; see plugin_events.hpp.
using AnyCallback = void();

/// The two forms of qemu_plugin_insn_data: before version 3, and from it on.
using PointToBytes = const uint8_t*(const Instruction*);
using CopyBytes = size_t(const Instruction*, void* destination, size_t size);

extern "C" {
// Before version 7 the first three have no `data`, and so do not look at it.
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, AnyCallback*, void* data);
void qemu_plugin_register_vcpu_syscall_cb(PluginId, AnyCallback*, void* data);
void qemu_plugin_register_vcpu_syscall_ret_cb(PluginId, AnyCallback*, void* data);
void qemu_plugin_register_atexit_cb(PluginId, AnyCallback*, void* data);

void qemu_plugin_register_vcpu_tb_exec_cb(Block*, OnExecute*, int flags, void* data);
void qemu_plugin_register_vcpu_insn_exec_cb(Instruction*, OnExecute*, int flags, void* data);
void qemu_plugin_register_vcpu_mem_cb(Instruction*, OnAccess*, int flags, int kinds, void* data);
unsigned qemu_plugin_mem_size_shift(uint32_t kind);
bool qemu_plugin_mem_is_store(uint32_t kind);
PhysicalAddress* qemu_plugin_get_hwaddr(uint32_t kind, uint64_t address);
bool qemu_plugin_hwaddr_is_io(const PhysicalAddress*);
size_t qemu_plugin_tb_n_insns(const Block*);
Instruction* qemu_plugin_tb_get_insn(const Block*, size_t index);
uint64_t qemu_plugin_insn_vaddr(const Instruction*);
size_t qemu_plugin_insn_size(const Instruction*);
void* qemu_plugin_insn_haddr(const Instruction*);
}

}  // namespace harness::qemu::abi
