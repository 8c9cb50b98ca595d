#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace harness::native {

struct CpuidResult {
  uint32_t eax = 0;
  uint32_t ebx = 0;
  uint32_t ecx = 0;
  uint32_t edx = 0;
};

/// The CPU that a program is told it runs on. glibc chooses its string routines by the features and
/// the caches, so a count holds from one machine to the next only if those are fixed.
struct CpuModel {
  std::string_view name;
  bool is_host = false;            ///< nothing is hidden
  uint32_t features = 0;           ///< ECX of leaf 1
  uint32_t newer_features = 0;     ///< EBX of leaf 7
  uint32_t extended_features = 0;  ///< ECX of leaf 0x80000001

  [[nodiscard]] CpuidResult cpuid(uint32_t leaf, uint32_t subleaf) const;

  /// The result of XGETBV: the x87, SSE and AVX registers are enabled.
  static constexpr uint32_t kEnabledState = 7;
};

/// With no name, the newest fixed model that this CPU can run. Throws Error for an unknown name,
/// and for a model with features that this CPU lacks.
const CpuModel& choose_cpu_model(const std::string& name);

}  // namespace harness::native
