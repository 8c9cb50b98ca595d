/* The encoder of the wire format, version 1, which docs/reference/formats.md defines. */
#ifndef HARNESS_CORE_WIRE_H
#define HARNESS_CORE_WIRE_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

typedef struct HarnessWire {
  void (*write)(void* context, const char* bytes, size_t size);
  void* context;
  uint64_t stream;
  uint32_t sequence;
  uint32_t checksum;
} HarnessWire;

HARNESS_LOCAL void harness_wire_byte(HarnessWire* wire, char byte) {
  wire->checksum ^= (unsigned char)byte;
  for (int bit = 0; bit < 8; ++bit) {
    wire->checksum = wire->checksum >> 1 ^ (0xedb88320U & (0U - (wire->checksum & 1)));
#ifdef __clang__
    __asm__("" : "+r"(wire->checksum)); /* else it takes vector registers for all eight bits */
#endif
  }
  wire->write(wire->context, &byte, 1);
}

HARNESS_LOCAL void harness_wire_plain(HarnessWire* wire, const char* text) {
  for (; *text != '\0'; ++text) harness_wire_byte(wire, *text);
}

HARNESS_LOCAL void harness_wire_hex(HarnessWire* wire, uint32_t value, int digits) {
  while (digits-- > 0) {
    const uint32_t digit = value >> 4 * digits & 15;
    harness_wire_byte(wire, (char)(digit + (digit < 10 ? '0' : 'a' - 10)));
  }
}

/* By long division, since small cores have no instruction for it. */
HARNESS_LOCAL void harness_wire_decimal(HarnessWire* wire, uint64_t value) {
  char digits[20];
  int count = 0;
  do {
    unsigned remainder = 0;
    for (int bit = 0; bit < 64; ++bit) {
      remainder = remainder << 1 | (unsigned)(value >> 63);
      value <<= 1;
      if (remainder < 10) continue;
      remainder -= 10;
      value |= 1;
    }
    digits[count++] = (char)('0' + remainder);
  } while (value != 0);
  while (count > 0) harness_wire_byte(wire, digits[--count]);
}

HARNESS_LOCAL void harness_wire_open(HarnessWire* wire, const char* type) {
  wire->checksum = 0xffffffffU;
  harness_wire_plain(wire, "@harness1 ");
  harness_wire_decimal(wire, wire->stream);
  harness_wire_byte(wire, ' ');
  harness_wire_decimal(wire, wire->sequence++);
  harness_wire_byte(wire, ' ');
  harness_wire_plain(wire, type);
}

HARNESS_OUT_OF_LINE void harness_wire_key(HarnessWire* wire, const char* key) {
  harness_wire_byte(wire, ' ');
  harness_wire_plain(wire, key);
  harness_wire_byte(wire, '=');
}

HARNESS_LOCAL void harness_wire_number(HarnessWire* wire, const char* key, uint64_t value) {
  harness_wire_key(wire, key);
  harness_wire_decimal(wire, value);
}

/* Writes nothing for a null `text`. */
HARNESS_OUT_OF_LINE void harness_wire_text(HarnessWire* wire, const char* key, const char* text) {
  if (!text) return;
  harness_wire_key(wire, key);
  for (; *text != '\0'; ++text) {
    const unsigned char byte = (unsigned char)*text;
    if (byte == ' ') {
      harness_wire_byte(wire, '+');
    } else if (byte < '!' || byte > '~' || byte == '%' || byte == '+' || byte == '@' ||
               byte == '*') {
      harness_wire_byte(wire, '%');
      harness_wire_hex(wire, byte, 2);
    } else {
      harness_wire_byte(wire, *text);
    }
  }
}

HARNESS_LOCAL void harness_wire_close(HarnessWire* wire) {
  const uint32_t checksum = ~wire->checksum;
  harness_wire_plain(wire, " *");
  harness_wire_hex(wire, checksum, 8);
  harness_wire_byte(wire, '\n');
}

#endif
