// Situations of signals, and of the system calls that they interrupt.

#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/engines/native/programs/situation.h"

static int ends[2];
static char megabyte[1 << 20];
static volatile int handled;

static void in_milliseconds(long time) {
  const struct itimerval timer = {.it_value.tv_usec = 1000 * time};
  setitimer(ITIMER_REAL, &timer, NULL);
}

static void feed(int signal, siginfo_t* info, void* context) {
  (void)signal, (void)info, (void)context;
  if (write(ends[1], "x", 1) != 1) abort();
}

static void restarts(void) {
  for (int flags = 0; flags <= SA_RESTART && pipe(ends) == 0; flags += SA_RESTART) {
    char byte = 0;
    handle(SIGALRM, feed, flags);
    in_milliseconds(200);
    errno = 0;
    const long got = read(ends[0], &byte, 1);
    printf("%ld %d\n", got, errno);
  }
}

static void ignores_a_signal(void) {
  struct epoll_event event;
  signal(SIGALRM, SIG_IGN);
  in_milliseconds(100);
  printf("%d\n", epoll_wait(epoll_create1(0), &event, 1, 300));
}

static void shuts_out_sigtrap(void) {
  sigset_t all;
  sigfillset(&all);
  signal(SIGTRAP, SIG_IGN);
  sigprocmask(SIG_BLOCK, &all, NULL);
  printf("%g\n", strtod("1.5", NULL));
  sigprocmask(SIG_UNBLOCK, &all, &all);
  printf("%d %d\n", sigismember(&all, SIGTRAP), signal(SIGTRAP, SIG_DFL) == SIG_IGN);
}

static void stops_a_child(void) {
  int status = 0;
  const pid_t child = fork();
  if (child == 0) _exit(raise(SIGSTOP) + 6);
  waitpid(child, &status, WUNTRACED);
  usleep(50000);
  printf("%d %d\n", WIFSTOPPED(status), waitpid(child, &status, WNOHANG));
  kill(child, SIGCONT);
  waitpid(child, &status, 0);
  printf("%d\n", WEXITSTATUS(status));
}

static void every(long microseconds) {
  const struct itimerval timer = {{.tv_usec = microseconds}, {.tv_usec = microseconds}};
  setitimer(ITIMER_REAL, &timer, NULL);
}

static void ignores_many_signals(void) {
  struct epoll_event event;
  sigset_t none;
  const struct timespec time = {.tv_nsec = 100000000};
  sigemptyset(&none);
  signal(SIGALRM, SIG_IGN);
  every(20000);
  printf("%d\n", epoll_wait(epoll_create1(0), &event, 1, 100));
  const int answer = sigtimedwait(&none, NULL, &time);
  printf("%d %d\n", answer, errno == EAGAIN);
}

static void is_continued_without_a_stop(void) {
  struct epoll_event event;
  if (fork() == 0) _exit(usleep(100000) + kill(getppid(), SIGCONT));
  printf("%d\n", epoll_wait(epoll_create1(0), &event, 1, 300));
  wait(NULL);
}

/// Prints how much of the megabyte came in the right order.
static void write_to_slow_reader(long (*write_all)(void)) {
  for (size_t index = 0; index < sizeof megabyte; ++index) megabyte[index] = (char)(index % 251);
  if (pipe(ends) != 0) abort();
  if (fork() == 0) {
    static char got[sizeof megabyte];
    long size = 0;
    close(ends[1]);
    for (long part = 1; part > 0; size += part) {
      usleep(5000);
      part = read(ends[0], got + size, sizeof got - size);
    }
    printf("%ld %d\n", size, memcmp(got, megabyte, size));
    exit(0);
  }
  signal(SIGALRM, SIG_IGN);
  every(7000);
  const long written = write_all();
  close(ends[1]);
  wait(NULL);
  printf("%ld\n", written);
}

static long write_plainly(void) { return write(ends[1], megabyte, sizeof megabyte); }
static long write_gathered(void) {
  const struct iovec whole = {megabyte, sizeof megabyte};
  return writev(ends[1], &whole, 1);
}
static void writes_much(void) { write_to_slow_reader(write_plainly); }
static void gathers_much(void) { write_to_slow_reader(write_gathered); }

static void note(int signal, siginfo_t* info, void* context) {
  (void)signal, (void)info, (void)context;
  ++handled;
}

static void keeps_sigtrap_waiting(void) {
  sigset_t trap;
  sigemptyset(&trap);
  sigaddset(&trap, SIGTRAP);
  handle(SIGTRAP, note, 0);
  sigprocmask(SIG_BLOCK, &trap, NULL);
  raise(SIGTRAP);
  unsigned leaf = 0;
  // The backend stops the thread for this, as it need not for new code.
  __asm__ volatile("cpuid" : "+a"(leaf) : : "ebx", "ecx", "edx");
  printf("%d\n", handled);
  sigprocmask(SIG_UNBLOCK, &trap, NULL);
  printf("%d\n", handled);
}

static void keep_them_coming(int signal, siginfo_t* info, void* context) {
  (void)info, (void)context;
  if (++handled < 3000) raise(signal);
}

static void is_flooded(void) {
  handle(SIGUSR1, keep_them_coming, 0);
  raise(SIGUSR1);
  printf("%d\n", handled);
}

MAIN_OF(SITUATION(restarts), SITUATION(ignores_a_signal), SITUATION(shuts_out_sigtrap),
        SITUATION(stops_a_child), SITUATION(ignores_many_signals),
        SITUATION(is_continued_without_a_stop), SITUATION(writes_much), SITUATION(gathers_much),
        SITUATION(keeps_sigtrap_waiting), SITUATION(is_flooded))
