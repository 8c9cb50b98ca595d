#pragma once

#include <array>
#include <atomic>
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

struct Access {
  uint8_t size = 0;  ///< 0 if it is not known
  bool is_store = false;
};

/// What QEMU's description of an access means. Asking costs two calls, so the answers are kept. In
/// every version that the plugin accepts, a description has 18 bits.
class AccessKinds {
 public:
  static Access recall(uint32_t kind) {
    const Known& one = known[kind % known.size()];
    const uint8_t size = one.size.load(std::memory_order_acquire);
    return {size, one.is_store.load(std::memory_order_relaxed)};
  }

  static Access of(uint32_t kind) {
    if (recall(kind).size == 0) {
      Known& one = known[kind % known.size()];
      one.is_store = abi::qemu_plugin_mem_is_store(kind);
      one.size = static_cast<uint8_t>(1U << abi::qemu_plugin_mem_size_shift(kind));
    }
    return recall(kind);
  }

 private:
  struct Known {
    std::atomic<uint8_t> size;
    std::atomic<bool> is_store;
  };

  static inline std::array<Known, size_t{1} << 18U> known;
};

}  // namespace harness::qemu
