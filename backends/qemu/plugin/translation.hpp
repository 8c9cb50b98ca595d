#pragma once

#include <vector>

#include "backends/qemu/plugin/qemu_abi.hpp"
#include "harness/isa/transfer.hpp"

namespace harness::qemu {

/// The instructions of a block that QEMU is translating.
class Translation {
 public:
  /// Finds this version's way to an instruction's bytes; false if it has none.
  static bool set_up(int api_version);

  explicit Translation(abi::Block* block);

  [[nodiscard]] std::span<isa::RawInstruction> instructions() { return instructions_; }
  [[nodiscard]] abi::Instruction* handle(size_t index) const {
    return abi::qemu_plugin_tb_get_insn(block_, index);
  }

  /// Has `callback` called when the block is entered, after those that were added before it.
  void call_on_entry(abi::OnExecute* callback, const void* data) const {
    abi::qemu_plugin_register_vcpu_tb_exec_cb(block_, callback, abi::kTouchesNoRegisters,
                                              const_cast<void*>(data));
  }

  /// Has `callback` called before the instruction runs.
  void call_before(size_t index, abi::OnExecute* callback, const void* data) const {
    abi::qemu_plugin_register_vcpu_insn_exec_cb(handle(index), callback, abi::kTouchesNoRegisters,
                                                const_cast<void*>(data));
  }

  /// Has `callback` called after each of its accesses to memory.
  void call_on_access(size_t index, abi::OnAccess* callback, const void* data = nullptr) const {
    abi::qemu_plugin_register_vcpu_mem_cb(handle(index), callback, abi::kTouchesNoRegisters,
                                          abi::kLoadsAndStores, const_cast<void*>(data));
  }

 private:
  abi::Block* block_;
  std::vector<isa::RawInstruction> instructions_;
  std::vector<uint8_t> copies_;
};

}  // namespace harness::qemu
