// Leaves and bits: AMD64 Architecture Programmer's Manual, volume 3, appendix E. The levels: the
// x86-64 psABI, section 3.1.1.

#include "backends/native/cpu_model.hpp"

#include <cpuid.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "backends/native/host.hpp"
#include "harness/base/text.hpp"

namespace harness::native {
namespace {

constexpr uint32_t kExtended = 0x80000000;
constexpr uint32_t kStateLeaf = 0xd;

constexpr uint32_t kLevel2 =
    bit_SSE3 | bit_SSSE3 | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT;
constexpr uint32_t kLevel3 = kLevel2 | bit_FMA | bit_MOVBE | bit_XSAVE | bit_OSXSAVE | bit_AVX |
                             bit_F16C | bit_PCLMUL | bit_AES;

constexpr auto kCpuModels = std::to_array<CpuModel>({
    {"x86-64-v3", false, kLevel3, bit_BMI | bit_AVX2 | bit_BMI2, bit_LAHF_LM | bit_LZCNT},
    {"x86-64-v2", false, kLevel2, 0, bit_LAHF_LM},
    {"x86-64"},
    {"host", true},
});

CpuidResult host_cpuid(uint32_t leaf) {
  CpuidResult result;
  __get_cpuid_count(leaf, 0, &result.eax, &result.ebx, &result.ecx, &result.edx);
  return result;
}

bool host_can_run(const CpuModel& model) {
  return (model.features & ~host_cpuid(1).ecx) == 0 &&
         (model.newer_features & ~host_cpuid(7).ebx) == 0 &&
         (model.extended_features & ~host_cpuid(kExtended + 1).ecx) == 0;
}

/// The CPU saves the registers that it really has, whatever CPUID says, so the size of the save
/// area must be the host's. That size changes no count.
CpuidResult describe_state(uint32_t subleaf) {
  constexpr uint32_t kAvxOffset = 576;
  constexpr uint32_t kAvxSize = 256;
  constexpr uint32_t kWithAvx512 = 2696;
  static const uint32_t room = std::max(host_cpuid(kStateLeaf).ebx, kWithAvx512);
  if (subleaf == 0) return {CpuModel::kEnabledState, room, room};
  return subleaf == 2 ? CpuidResult{kAvxSize, kAvxOffset} : CpuidResult{};
}

CpuidResult piece_of_name(std::string_view model, uint32_t piece) {
  std::string name = "harness " + std::string(model);
  name.resize(3 * sizeof(CpuidResult));
  std::array<uint32_t, 4> words{};
  std::memcpy(words.data(), &name[piece * sizeof words], sizeof words);
  return {words[0], words[1], words[2], words[3]};
}

}  // namespace

// The model is an AMD of family 0x17 with one thread. Libraries trust only vendors that they know,
// and glibc runs far fewer CPUID queries on an AMD than on an Intel.
CpuidResult CpuModel::cpuid(uint32_t leaf, uint32_t subleaf) const {
  constexpr uint32_t kSignature = 0x00800f12;
  constexpr uint32_t kBaseFeatures = 0x078bfbff;      // from the x87 to SSE2
  constexpr uint32_t kLongModeFeatures = 0x28100800;  // SYSCALL, NX, RDTSCP and long mode
  constexpr uint32_t kLine = 64;
  constexpr uint32_t kFirstLevel = 32U << 24U | 8U << 16U | 1U << 8U | kLine;    // 32K, 8 ways
  constexpr uint32_t kSecondLevel = 512U << 16U | 6U << 12U | 1U << 8U | kLine;  // 512K, 8 ways
  constexpr uint32_t kThirdLevel = 16U << 18U | 8U << 12U | 1U << 8U | kLine;    // 8M, 16 ways
  constexpr uint32_t kAddressBits = 48U << 8U | 40U;
  switch (leaf) {
    case 0:
    case kExtended:
      return {leaf == 0 ? kStateLeaf : kExtended + 8, signature_AMD_ebx, signature_AMD_ecx,
              signature_AMD_edx};
    case 1:
      return {kSignature, 1U << 16U | kLine / 8 << 8U, features, kBaseFeatures};
    case 7:
      return {.ebx = subleaf == 0 ? newer_features : 0};
    case kStateLeaf:
      return (features & bit_XSAVE) != 0 ? describe_state(subleaf) : CpuidResult{};
    case kExtended + 1:
      return {kSignature, 0, extended_features, kLongModeFeatures};
    case kExtended + 2:
    case kExtended + 3:
    case kExtended + 4:
      return piece_of_name(name, leaf - kExtended - 2);
    case kExtended + 5:
      return {.ecx = kFirstLevel, .edx = kFirstLevel};
    case kExtended + 6:
      return {.ecx = kSecondLevel, .edx = kThirdLevel};
    case kExtended + 8:
      return {.eax = kAddressBits};
    default:
      return {};
  }
}

std::vector<std::string> cpu_models() {
  std::vector<std::string> names;
  names.reserve(kCpuModels.size());
  for (const CpuModel& model : kCpuModels) names.emplace_back(model.name);
  return names;
}

const CpuModel& choose_cpu_model(const std::string& name) {
  for (const CpuModel& model : kCpuModels) {
    if (!name.empty() && model.name != name) continue;
    if (host_can_run(model)) return model;
    if (name.empty()) continue;
    throw Error("this CPU lacks features of " + quote(name), "name an older model with --cpu");
  }
  throw Error("the native backend has no CPU model " + quote(name),
              "give --cpu one of " + join(cpu_models(), ", ") + ", or use --backend qemu");
}

}  // namespace harness::native
