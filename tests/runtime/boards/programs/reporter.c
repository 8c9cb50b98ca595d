/* Stands in for the region runtime, to show what the board offers it and when. */
#include <stdio.h>
#include <string.h>

void harness_write(const char* bytes, size_t size);
extern const char harness_emulator[]; /* NOLINT(readability-identifier-naming) */

#ifdef OWN_SINK
void harness_write(const char* bytes, size_t size) { (void)fwrite(bytes, 1, size, stderr); }
#endif

int harness_report(void) {
  harness_write(harness_emulator, strlen(harness_emulator));
  return 0;
}

int main(void) {
  printf("no newline, then ");
  return 0;
}
