/* Regions among threads and processes. The argument names the case. */
#include <harness/harness.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static pthread_barrier_t barrier;

/* Takes this much of the thread's CPU time. */
static void spin(long milliseconds) {
  struct timespec start;
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do {
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  } while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec <
           milliseconds * 1000000);
}

/* Works once for each two meetings at the barrier, and otherwise sleeps. */
static void* serve(void* nothing) {
  for (;;) {
    pthread_barrier_wait(&barrier);
    spin(10);
    pthread_barrier_wait(&barrier);
  }
  return nothing;
}

static void use_pool(void) {
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
}

static void* enter(void* nothing) {
  HARNESS_REGION("each");
  spin(30);
  return nothing;
}

static void run_threads(void) {
  pthread_t threads[3];
  for (int index = 0; index < 3; ++index) pthread_create(&threads[index], NULL, enter, NULL);
  for (int index = 0; index < 3; ++index) pthread_join(threads[index], NULL);
}

static void with_pool(void) {
  pthread_t thread;
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&thread, NULL, serve, NULL);
  for (int call = 0; call < 3; ++call) {
    use_pool();
    HARNESS_BEGIN("alone");
    spin(call == 0 ? 500 : 1);
    HARNESS_END("alone");
    HARNESS_BEGIN("last call");
    if (call == 2) use_pool();
    HARNESS_END("last call");
  }
  use_pool();
}

int main(int count, char** arguments) {
  const char* const name = arguments[count - 1];
  if (strcmp(name, "pool") == 0) with_pool();
  if (strcmp(name, "threads") == 0) {
    spin(20);
    HARNESS_REGION("around");
    run_threads();
  }
  if (strcmp(name, "process") == 0) {
    HARNESS_REGION("around");
    return system("i=0; while [ $i -lt 5000 ]; do i=$((i + 1)); done");
  }
  return 0;
}
