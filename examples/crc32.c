// CRC-32 of one mebibyte, a bit at a time. Every target prints the same checksum, and each takes
// a different number of instructions to get there.

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

static uint8_t buffer[1 << 20];

// Not inlined, so that `harness stat --function crc32` has a function to count.
__attribute__((noinline)) uint32_t crc32(const uint8_t* bytes, size_t size) {
  uint32_t crc = UINT32_MAX;
  for (size_t i = 0; i < size; ++i) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}

int main(void) {
  for (size_t i = 0; i < sizeof buffer; ++i) buffer[i] = (uint8_t)i;
  printf("crc32 = %08" PRIx32 "\n", crc32(buffer, sizeof buffer));
  return 0;
}
