/* Sends data to an exact engine by control flow alone, since some engines see neither registers nor
 * memory. These functions need no library, no runtime and no data of their own. Call them between a
 * pause and a resume. See docs/reference/formats.md. */
#ifndef HARNESS_CORE_MESSAGE_H
#define HARNESS_CORE_MESSAGE_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"
#include "marker.h"

/* A tree of tests with a marker at each leaf. A `switch` would need a table. */
/* clang-format off */
#define HARNESS_SEND_0(bits) { HARNESS_MARK(HARNESS_MARKER_BITS, bits); }
#define HARNESS_SEND_1(bits) { if (value & 8) HARNESS_SEND_0(bits "1") else HARNESS_SEND_0(bits "0") }
#define HARNESS_SEND_2(bits) { if (value & 4) HARNESS_SEND_1(bits "1") else HARNESS_SEND_1(bits "0") }
#define HARNESS_SEND_3(bits) { if (value & 2) HARNESS_SEND_2(bits "1") else HARNESS_SEND_2(bits "0") }
#define HARNESS_SEND_4() { if (value & 1) HARNESS_SEND_3("1") else HARNESS_SEND_3("0") }
/* clang-format on */

/* Adds bytes to the thread's message. */
HARNESS_IF_USED void harness_send_bytes(const char* bytes, size_t size) {
  for (; size != 0; --size, ++bytes) {
    int value = (*bytes & 0xff) | 0x100;
    for (; value != 1; value >>= 4) HARNESS_SEND_4()
  }
}

/* Chooses the thread's named region, for START and STOP. With a size of 0 it has none. */
HARNESS_INLINE void harness_send_name(const char* name, size_t size) {
  harness_send_bytes(name, size);
  HARNESS_MARK(HARNESS_MARKER_NAME, "");
}

#endif
