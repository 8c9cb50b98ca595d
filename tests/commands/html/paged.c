/* Calls, coverage, sizes and a heap that are known by construction. */
#include <harness/harness.h>
#include <pthread.h>
#include <stdlib.h>

#ifndef TABLE
#define TABLE 4000
#endif

char table[TABLE] = {1};
static volatile int sink;

static void bump(void) { sink = sink + 1; }

static void never(void) { sink = -1; /* </script><!-- missed */ }

static void work(int count) {
  for (int i = 0; i < count; ++i) bump();
}

static void* worker(void* unused) {
  work(700);
  return unused;
}

int main(int argc, char** argv) {
  void* block = malloc(12345);
  HARNESS_BEGIN("working");
  work(3000);
  HARNESS_END("working");
  if (argc > 5) never();
  pthread_t thread;
  pthread_create(&thread, NULL, worker, argv);
  pthread_join(thread, NULL);
  free(block);
  return 0;
}
