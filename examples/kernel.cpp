// Two loops over a picture: one that compilers turn into SSE or NEON at -O3, and one that they
// cannot, because each step needs the last. It uses only integers, so every target prints the same.
//
//   harness compare examples/kernel.cpp --target x86_64,aarch64,armv7,cortex-m4 --opt O0,O3
#include <cstdint>
#include <cstdio>
#include <harness/harness.hpp>

// ARMv7 Linux does not promise NEON, so GCC uses it only when told that it is there.
#if defined(__arm__) && defined(__linux__) && !defined(__ARM_NEON) && !defined(__clang__)
#pragma GCC target("fpu=neon")
#endif

namespace {

// At this size the three arrays fall on the same sets, which shows in a cache of two ways.
constexpr int kPixels = 256 * 256;
uint8_t front[kPixels];
uint8_t back[kPixels];
uint8_t blended[kPixels];

void blend(uint8_t opacity) {
  for (int i = 0; i < kPixels; ++i) {
    blended[i] = static_cast<uint8_t>((front[i] * opacity + back[i] * (255 - opacity)) >> 8);
  }
}

// FNV-1a
uint32_t checksum() {
  uint32_t hash = 2166136261U;
  for (const uint8_t pixel : blended) hash = (hash ^ pixel) * 16777619U;
  return hash;
}

}  // namespace

int main() {
  for (int i = 0; i < kPixels; ++i) {
    front[i] = static_cast<uint8_t>(i);
    back[i] = static_cast<uint8_t>(i >> 8);
  }
  {
    HARNESS_REGION("blend");
    blend(96);
  }
  uint32_t hash = 0;
  {
    HARNESS_REGION("checksum");
    hash = checksum();
    harness::keep(hash);
  }
  std::printf("%08lx\n", static_cast<unsigned long>(hash));
}
