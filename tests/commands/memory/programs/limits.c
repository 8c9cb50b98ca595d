/* Asks Linux for much memory or stack, in the way that the first argument names. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { Anonymous = MAP_PRIVATE | MAP_ANONYMOUS, Deep = 20 << 20 };

void* volatile kept;

__attribute__((noinline)) static int deep(void) {
  volatile char bytes[Deep];
  bytes[0] = bytes[Deep - 1] = 0;
  return bytes[0];
}

__attribute__((noinline)) static int megabyte(void) {
  volatile char bytes[1 << 20];
  for (size_t place = sizeof bytes; place > 0; place -= 1024) bytes[place - 1] = 0;
  return bytes[1023];
}

static void raise_stack_limit(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = (rlim_t)2 * Deep;
  setrlimit(RLIMIT_STACK, &limit);
}

__attribute__((noinline)) static int print_own_path(void) {
  char path[1000] = "";
  kept = malloc(100);
  return readlink("/proc/self/exe", path, sizeof path - 1) < 0 || puts(path) < 0;
}

int main(int count, char** words) {
  const char* const way = count > 1 ? words[1] : "";
  const volatile size_t most = (size_t)-1 / 16 * 15; /* more than any address space has free */
  const size_t much = sizeof much == 4 ? (size_t)7 << 28 : (size_t)((uint64_t)1 << 35);
  if (strncmp(way, "raise", 5) == 0) raise_stack_limit();
  if (strcmp(way, "raise-exec") == 0) execl("/proc/self/exe", words[0], "deep", (char*)NULL);
  if (strcmp(way, "deep") == 0 || strcmp(way, "raise") == 0) return deep();
  if (strcmp(way, "megabyte") == 0) return megabyte();
  if (strcmp(way, "path") == 0) return print_own_path();
  if (strcmp(way, "reserve") == 0) {
    const size_t bytes = (size_t)1 << strtol(words[2], NULL, 10);
    return mmap(NULL, bytes, PROT_NONE, Anonymous | MAP_NORESERVE, -1, 0) == MAP_FAILED;
  }
  if (strcmp(way, "impossible") == 0) {
    return malloc(most / 16 * 9) != NULL || realloc(malloc(1 << 20), most / 16 * 9) != NULL ||
           mmap(NULL, most, PROT_WRITE, Anonymous, -1, 0) != MAP_FAILED ||
           brk((void*)(most + most / 16)) == 0;
  }
  while (strcmp(way, "malloc") == 0 && (kept = malloc(much)) != NULL) {
  }
  while (strcmp(way, "mmap") == 0 && mmap(NULL, much, PROT_WRITE, Anonymous, -1, 0) != MAP_FAILED) {
  }
  if (strcmp(way, "sbrk") == 0) return brk((char*)sbrk(0) + much) == 0;
  if (strcmp(way, "break") == 0) return brk((char*)sbrk(0) + (200 << 20)) != 0;
  if (strcmp(way, "settle") == 0) {
    while (mmap(NULL, much, PROT_NONE, Anonymous, -1, 0) != MAP_FAILED) {
    }
    return mmap(NULL, 4096, PROT_NONE, Anonymous, -1, 0) == MAP_FAILED;
  }
  return 0;
}
