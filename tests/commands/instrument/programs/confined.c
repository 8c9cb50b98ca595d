/* Limits itself as its argument says. It runs code before its entry point, and after its exit. */
#define _GNU_SOURCE
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile int sink;

APART void leaf(void) { ++sink; }
APART void in_resolver(void) { ++sink; }
APART void in_flush(void) { ++sink; }

static void (*resolve(void))(void) {
  in_resolver();
  return leaf;
}
void chosen(void) __attribute__((ifunc("resolve")));

APART ssize_t flushes(void* cookie, const char* bytes, size_t size) {
  in_flush();
  return cookie == bytes ? 0 : (ssize_t)size;
}

APART long forbids_opening(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {4, rules};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter);
}

APART int limits(int resource, rlim_t most) {
  const struct rlimit limit = {most, most};
  return setrlimit(resource, &limit);
}

int main(int count, char** words) {
  const char* const task = count > 1 ? words[1] : "";
  long failed = 0;
  chosen();
  if (strcmp(task, "strict") == 0) failed = prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
  if (strcmp(task, "filter") == 0) failed = forbids_opening();
  if (strcmp(task, "clock") == 0) failed = prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
  if (strcmp(task, "name") == 0) failed = prctl(PR_SET_NAME, "other");
  if (strcmp(task, "files") == 0) failed = limits(RLIMIT_FSIZE, 0);
  if (strcmp(task, "space") == 0) {
    failed = limits(RLIMIT_AS, 60 << 20);
    void* volatile block = malloc(40 << 20);
    failed |= block == NULL;
  }
  if (strcmp(task, "flush") == 0)
    fputs("late", fopencookie(NULL, "w", (cookie_io_functions_t){.write = flushes}));
  leaf();
  failed |= write(1, "done\n", 5) != 5;
  if (strcmp(task, "strict") == 0) syscall(SYS_exit, failed != 0);
  if (strcmp(task, "raw") == 0) syscall(SYS_exit_group, 3);
  return failed != 0;
}
