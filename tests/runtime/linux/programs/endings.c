/* Ends as its first argument says, after a region; "idle" in front leaves that out. A second
 * argument is for a forked child. */
#include <harness/harness.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/wait.h>
#include <unistd.h>
#endif

static void act(const char* way) {
  if (strncmp(way, "idle", 4) == 0) {
    way += 4;
  } else {
    HARNESS_REGION("work");
    for (volatile int turn = 0; turn < 1000; ++turn) continue;
  }
#ifndef __linux__
  harness_report();
#endif
  if (strcmp(way, "open") == 0) HARNESS_BEGIN("open");
  if (strcmp(way, "trap") == 0) __builtin_trap();
  if (strcmp(way, "abort") == 0) abort();
  if (strcmp(way, "_exit") == 0) _Exit(0);
  exit((int)strtol(way, NULL, 10));
}

int main(int count, char** arguments) {
#ifdef __linux__
  if (count > 2) {
    const int is_idle = strncmp(arguments[1], "idle", 4) == 0;
    if (!is_idle) HARNESS_BEGIN("fork");
    const pid_t child = fork();
    if (!is_idle) HARNESS_END("fork");
    if (child == 0 && strcmp(arguments[2], "exec") == 0) execl("/bin/true", "true", (char*)NULL);
    if (child == 0) act(arguments[2]);
    waitpid(child, NULL, 0);
  }
#endif
  act(arguments[count > 1]);
}
