/* The CRC-32 of Ethernet and zlib, by table. An item is one byte. */
#include "kernel.h"

#ifndef SIZE
#define SIZE 16384
#endif

/* CRC-32/ISO-HDLC: its reflected polynomial, the CRC of "123456789", and the register after any
 * message that is followed by its own CRC. */
#define POLYNOMIAL 0xedb88320U
#define CHECK 0xcbf43926U
#define RESIDUE 0xdebb20e3U

uint32_t table[256];
uint8_t message[SIZE + 4];

KERNEL uint32_t crc32(const uint8_t* bytes, uint32_t size) {
  uint32_t crc = 0xffffffffU;
  for (uint32_t i = 0; i < size; ++i) crc = table[(crc ^ bytes[i]) & 0xff] ^ crc >> 8;
  return ~crc;
}

int main(void) {
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t entry = byte;
    for (int bit = 0; bit < 8; ++bit) entry = entry >> 1 ^ (entry & 1 ? POLYNOMIAL : 0);
    table[byte] = entry;
  }
  uint32_t state = 1;
  for (uint32_t i = 0; i < SIZE; ++i) message[i] = (uint8_t)next_random(&state);

  uint32_t crc = 0;
  for (int round = 0; round < ROUNDS; ++round) {
    HARNESS_REGION_ITEMS("crc32", SIZE);
    crc = crc32(message, SIZE);
    HARNESS_KEEP(crc);
  }
  for (uint32_t i = 0; i < 4; ++i) message[SIZE + i] = (uint8_t)(crc >> 8 * i);
  uint32_t wrong = ~crc32(message, SIZE + 4) != RESIDUE;
  wrong += crc32((const uint8_t*)"123456789", 9) != CHECK;
  return verdict("crc32", SIZE, wrong);
}
