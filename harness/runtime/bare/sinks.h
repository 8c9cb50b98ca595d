/* Where a report goes: to the firmware's harness_write, to semihosting, or into RAM. */
#ifndef HARNESS_RUNTIME_BARE_SINKS_H
#define HARNESS_RUNTIME_BARE_SINKS_H

#include "../../core/compiler.h"
#include "../../firmware.h"

/* The runtime that includes this has defined harness_zero. Each sink defines these. `bytes` is a
 * line or a part of one, and a zero byte follows it.
 *
 *   int harness_has_sink(void)
 *   void harness_sink_open(void)
 *   void harness_sink_write(const char* bytes, size_t size)
 *   HarnessStatus harness_sink_close(void)
 */

#if defined(HARNESS_SINK_BUFFER) && defined(HARNESS_SINK_SEMIHOSTING)
#error "define only one of HARNESS_SINK_BUFFER and HARNESS_SINK_SEMIHOSTING"

#elif defined(HARNESS_SINK_BUFFER)

#if HARNESS_SINK_BUFFER + 0 < 256
#error "HARNESS_SINK_BUFFER is the size of the buffer in bytes, at least 256"
#endif

#ifdef __cplusplus
extern "C" char harness_buffer[HARNESS_SINK_BUFFER];
#endif
/* The latest report, and then zero bytes. */
__attribute__((used)) char harness_buffer[HARNESS_SINK_BUFFER];
static size_t harness_buffer_wanted;

HARNESS_INLINE int harness_has_sink(void) { return 1; }

HARNESS_INLINE void harness_sink_open(void) {
  harness_zero(harness_buffer, sizeof harness_buffer);
  harness_buffer_wanted = 0;
}

HARNESS_INLINE void harness_sink_write(const char* bytes, size_t size) {
  for (size_t index = 0; index < size; ++index, ++harness_buffer_wanted) {
    if (harness_buffer_wanted >= sizeof harness_buffer) continue;
    ((volatile char*)harness_buffer)[harness_buffer_wanted] = bytes[index];
  }
}

/* Half a line would read as damage. The report's first byte is a newline. */
HARNESS_INLINE HarnessStatus harness_sink_close(void) {
  if (harness_buffer_wanted <= sizeof harness_buffer) return HarnessOk;
  volatile char* last = &harness_buffer[sizeof harness_buffer - 1];
  for (; *last != '\n'; --last) *last = '\0';
  return HarnessCutShort;
}

#else

#ifdef HARNESS_SINK_SEMIHOSTING

#if defined(__aarch64__)
#define HARNESS_SEMIHOSTING_CALL "mov x1, %0\nmov x0, #4\nhlt #0xf000"
#define HARNESS_SEMIHOSTING_USES "x0", "x1"
#elif HARNESS_ON_CORTEX_M
#define HARNESS_SEMIHOSTING_CALL "mov r1, %0\nmovs r0, #4\nbkpt #0xab"
#define HARNESS_SEMIHOSTING_USES "r0", "r1"
#elif defined(__thumb__)
#define HARNESS_SEMIHOSTING_CALL "mov r1, %0\nmovs r0, #4\nsvc #0xab"
#define HARNESS_SEMIHOSTING_USES "r0", "r1", "lr"
#else
#define HARNESS_SEMIHOSTING_CALL "mov r1, %0\nmov r0, #4\nsvc #0x123456"
#define HARNESS_SEMIHOSTING_USES "r0", "r1", "lr"
#endif

HARNESS_INLINE int harness_has_sink(void) { return 1; }

/* Operation 4 is SYS_WRITE0. */
HARNESS_INLINE void harness_sink_write(const char* bytes, __attribute__((unused)) size_t size) {
  __asm__ __volatile__(HARNESS_SEMIHOSTING_CALL
                       :
                       : "r"(bytes)
                       : HARNESS_SEMIHOSTING_USES, "cc", "memory");
}

#else

#pragma weak harness_write

HARNESS_INLINE int harness_has_sink(void) { return harness_write != NULL; }
HARNESS_INLINE void harness_sink_write(const char* bytes, size_t size) {
  harness_write(bytes, size);
}

#endif

HARNESS_INLINE void harness_sink_open(void) {}
HARNESS_INLINE HarnessStatus harness_sink_close(void) { return HarnessOk; }

#endif

#endif
