/* Reports twice into the RAM buffer, and dumps all of it as a debugger would. */
#include <harness/harness.h>
#include <stdio.h>

#ifndef HARNESS_SINK_BUFFER
#define HARNESS_SINK_BUFFER 1024
#endif

extern char harness_buffer[HARNESS_SINK_BUFFER];

int main(void) {
  HARNESS_BEGIN("buffered");
  HARNESS_END("buffered");
  harness_report();
  printf("status %d\n", (int)harness_report());
  fwrite(harness_buffer, 1, sizeof harness_buffer, stdout);
  return 0;
}
