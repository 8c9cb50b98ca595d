// Prints whether each function of the vDSO is there, and agrees with the others.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

int main(void) {
  struct timespec fine;
  struct timespec step;
  struct timeval coarse;
  for (int turn = 0; turn < 10000; ++turn) clock_gettime(CLOCK_REALTIME, &fine);
  gettimeofday(&coarse, NULL);
  clock_getres(CLOCK_REALTIME, &step);
  time_t (*const own)(time_t*) = dlsym(dlopen("linux-vdso.so.1", RTLD_LAZY), "__vdso_time");
  const long late = coarse.tv_sec + own(NULL) + time(NULL) - 3 * fine.tv_sec;
  printf("%d %ld %d\n", late * late < 1000, step.tv_nsec, sched_getcpu() >= 0);
  return 0;
}
