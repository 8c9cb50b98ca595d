/* Where a Linux program's report of calls goes: a file, or tcp://ADDRESS:PORT. */
#ifndef HARNESS_RUNTIME_CALLS_OUTPUT_H
#define HARNESS_RUNTIME_CALLS_OUTPUT_H

#include "system.h"

enum { HarnessLongestPath = 4096 };

/* Each write has whole lines, so that those of several processes do not mix. */
typedef struct HarnessCallsOutput {
  long descriptor;
  int is_socket;
  int has_failed;
  uint64_t blocked; /* the signals that the thread had blocked */
  uint64_t pending;
  size_t size;
  char bytes[4096];
} HarnessCallsOutput;

/* What follows `start` in `text`; null if it does not start so. */
HARNESS_LOCAL const char* harness_after(const char* text, const char* start) {
  for (; *start != '\0'; ++start, ++text) {
    if (*text != *start) return NULL;
  }
  return text;
}

HARNESS_LOCAL size_t harness_length(const char* text) {
  size_t length = 0;
  while (((const volatile char*)text)[length] != '\0') ++length;
  return length;
}

HARNESS_LOCAL void harness_say(const char* text) {
  harness_call(__NR_write, 2, (long)text, (long)harness_length(text));
}

/* Returns what follows the number and `end`; null if there is no such number up to `max`. */
HARNESS_LOCAL const char* harness_read_number(const char* text, char end, unsigned max,
                                              unsigned* number) {
  if (text == NULL || *text < '0' || *text > '9') return NULL;
  for (*number = 0; *text >= '0' && *text <= '9' && *number <= max; ++text) {
    *number = *number * 10 + (unsigned)(*text - '0');
  }
  return *text == end && *number <= max ? text + 1 : NULL;
}

HARNESS_LOCAL long harness_connect(const char* text) {
  enum { HarnessInternet = 2, HarnessStreamClosedOnExec = 02000001 };
  uint8_t address[16];
  harness_zero(address, sizeof address);
  address[0] = HarnessInternet;
  unsigned number = 0;
  const char* const after_name = harness_after(text, "localhost:");
  const char* rest = after_name != NULL ? "127.0.0.1:" : text;
  for (unsigned index = 0; index < 4; ++index) {
    rest = harness_read_number(rest, index < 3 ? '.' : ':', 255, &number);
    address[4 + index] = (uint8_t)number;
  }
  if (harness_read_number(after_name != NULL ? after_name : rest, '\0', 65535, &number) == NULL)
    return -1;
  address[2] = (uint8_t)(number >> 8);
  address[3] = (uint8_t)number;
  const long descriptor = harness_call(__NR_socket, HarnessInternet, HarnessStreamClosedOnExec, 0);
  if (descriptor < 0 || harness_call(__NR_connect, descriptor, (long)address, sizeof address) == 0)
    return descriptor;
  harness_call(__NR_close, descriptor, 0, 0);
  return -1;
}

/* A write beyond RLIMIT_FSIZE, or to a pipe with no reader, must fail and not end the program. */
enum { HarnessWriteSignals = 1 << (25 - 1) | 1 << (13 - 1) }; /* SIGXFSZ, SIGPIPE */

HARNESS_LOCAL void harness_hold_write_signals(HarnessCallsOutput* output) {
  enum { HarnessBlock = 0 };
  const uint64_t signals = HarnessWriteSignals;
  harness_system(__NR_rt_sigprocmask, HarnessBlock, (long)&signals, (long)&output->blocked, 8, 0,
                 0);
  harness_call(__NR_rt_sigpending, (long)&output->pending, 8, 0);
}

HARNESS_LOCAL void harness_drop_write_signals(const HarnessCallsOutput* output) {
  enum { HarnessSetMask = 2 };
  const uint64_t signals = HarnessWriteSignals & ~output->pending;
  const long no_time[2] = {0, 0};
  while (output->has_failed &&
         harness_system(__NR_rt_sigtimedwait, (long)&signals, 0, (long)no_time, 8, 0, 0) > 0) {
  }
  harness_system(__NR_rt_sigprocmask, HarnessSetMask, (long)&output->blocked, 0, 8, 0, 0);
}

HARNESS_LOCAL void harness_open_output(HarnessCallsOutput* output, const char* path) {
  enum { HarnessHere = -100, HarnessAppendOrCreate = 02002101 };
  const char* const address = harness_after(path, "tcp://");
  harness_hold_write_signals(output);
  output->size = 0;
  output->is_socket = address != NULL;
  output->descriptor = address != NULL ? harness_connect(address)
                                       : harness_system(__NR_openat, HarnessHere, (long)path,
                                                        HarnessAppendOrCreate, 0666, 0, 0);
  output->has_failed = output->descriptor < 0;
}

HARNESS_LOCAL void harness_flush(HarnessCallsOutput* output) {
  enum { HarnessNoSignal = 0x4000, HarnessInterrupted = -4 };
  for (size_t done = 0; done < output->size && !output->has_failed;) {
    const long written = harness_system(output->is_socket ? __NR_sendto : __NR_write,
                                        output->descriptor, (long)&output->bytes[done],
                                        (long)(output->size - done), HarnessNoSignal, 0, 0);
    if (written > 0) done += (size_t)written;
    output->has_failed = written <= 0 && written != HarnessInterrupted;
  }
  output->size = 0;
}

HARNESS_LOCAL void harness_gather_output(void* context, const char* bytes, size_t size) {
  enum { HarnessLongestLine = 512 };
  HarnessCallsOutput* const output = (HarnessCallsOutput*)context;
  for (; size != 0; --size, ++bytes) {
    output->bytes[output->size++] = *bytes;
    const size_t room = sizeof output->bytes - output->size;
    if (room == 0 || (*bytes == '\n' && room < HarnessLongestLine)) harness_flush(output);
  }
}

/* A failure is said if there is a `path` to name. */
HARNESS_LOCAL void harness_close_output(HarnessCallsOutput* output, const char* path) {
  harness_flush(output);
  if (output->descriptor >= 0) harness_call(__NR_close, output->descriptor, 0, 0);
  if (output->has_failed && path != NULL) {
    harness_say("harness: cannot report the calls to ");
    harness_say(path);
    harness_say(
        "; set HARNESS_OUTPUT to a file that can be written, or to tcp://IPV4-ADDRESS:PORT\n");
  }
  harness_drop_write_signals(output);
}

#endif
