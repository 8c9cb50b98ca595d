#pragma once

#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "backends/exact/shared/divergence.hpp"
#include "backends/qemu/plugin/memory_requests.hpp"
#include "harness/isa/transfer.hpp"

namespace harness::qemu {

/// Notices where QEMU runs one process differently from Linux, and repairs what a plugin can.
class DivergenceWatch {
 public:
  /// Code as it was translated, and where it lies in our own memory.
  using Code = std::pair<const void*, std::string>;

  DivergenceWatch(exact::Divergences& divergences, const GuestMemory& memory)
      : divergences_(divergences), memory_(memory) {}

  void begin(const SystemRequest& request);
  void end(const SystemRequest& request, int64_t result);

  /// QEMU sees a change to code only if it is made at the address that the code runs from. For a
  /// block in a shared mapping this returns what to `check` each time that it is entered, else
  /// null.
  const Code* watch(std::span<const isa::RawInstruction> block, const void* host_address);
  void check(const Code& code);

  /// A fork must not copy it while another thread has it.
  [[nodiscard]] std::mutex& mutex() { return mutex_; }

 private:
  void note_limit(uint64_t resource, uint64_t address, bool is_wide);
  void note_exit();
  void note_mapping(const SystemRequest& request, uint64_t address);
  [[nodiscard]] bool is_shared(uint64_t address) const;

  exact::Divergences& divergences_;
  const GuestMemory& memory_;
  bool is_vfork_child_ = false;

  std::mutex mutex_;                     // guards the members below
  std::map<uint64_t, uint64_t> shared_;  // the ends of what has ever been shared, by its start
  std::set<Code> code_;
};

}  // namespace harness::qemu
