#include "backends/qemu/plugin/translation.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace harness::qemu {
namespace {

constexpr size_t kMaxInstructionLength = 16;

abi::PointToBytes* point_to_bytes = nullptr;
abi::CopyBytes* copy_bytes = nullptr;

}  // namespace

bool Translation::set_up(int api_version) {
  constexpr int kFirstVersionThatCopies = 3;
  void* const function = ::dlsym(RTLD_DEFAULT, "qemu_plugin_insn_data");
  if (api_version >= kFirstVersionThatCopies) {
    copy_bytes = reinterpret_cast<abi::CopyBytes*>(function);
  } else {
    point_to_bytes = reinterpret_cast<abi::PointToBytes*>(function);
  }
  return function != nullptr;
}

Translation::Translation(abi::Block* block)
    : block_(block),
      instructions_(abi::qemu_plugin_tb_n_insns(block)),
      copies_(copy_bytes != nullptr ? instructions_.size() * kMaxInstructionLength : 0) {
  for (size_t index = 0; index < instructions_.size(); ++index) {
    const abi::Instruction* const one = handle(index);
    const size_t size = std::min(abi::qemu_plugin_insn_size(one), kMaxInstructionLength);
    instructions_[index].address = abi::qemu_plugin_insn_vaddr(one);
    if (copy_bytes != nullptr) {
      uint8_t* const copy = &copies_[index * kMaxInstructionLength];
      instructions_[index].bytes = {copy, copy_bytes(one, copy, size)};
    } else {
      instructions_[index].bytes = {point_to_bytes(one), size};
    }
  }
}

}  // namespace harness::qemu
