/* The C library on a board. The first argument names what to try. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile int initialised = 42;
static volatile int zeroed;
static volatile int says_farewell;
static volatile double two __attribute__((section(".settings"))) = 2;
static __thread volatile int own = 7;
static __thread volatile int own_aligned __attribute__((aligned(64)));

__attribute__((constructor)) static void construct(void) { initialised = initialised + 1; }
__attribute__((destructor)) static void destruct(void) {
  if (says_farewell) printf("[destructor]");
}
static void at_exit(void) { printf("[atexit]"); }

static void print_list(const char* format, ...) {
  va_list values;
  va_start(values, format);
  vfprintf(stdout, format, values);
  va_end(values);
}

static int try_basics(void) {
  static const uint8_t bytes[] __attribute__((aligned(4))) = {0, 1, 2, 3, 4};
  const uint8_t* volatile odd = bytes + 1;
  uint32_t word;
  memcpy(&word, odd, sizeof word);
  const volatile int* volatile aligned = &own_aligned;
  printf("%d %d %d %d %d %" PRIx32 "\n", initialised, zeroed, own, own_aligned,
         (int)((uintptr_t)aligned % 64), word);
  printf("%.6f %.2f %" PRIu64 " %lld\n", sqrt(two), (double)((float)two / 8), UINT64_MAX, -1LL);
  (void)fputs("to standard error\n", stderr);
  atexit(at_exit);
  says_farewell = 1;
  return 200;
}

#define FORTY "0123456789012345678901234567890123456789"

static int try_formats(void) {
  char text[256];
  print_list("%5zu|%-3td|%jd|%%zu|%s\n", (size_t)12, (ptrdiff_t)-1, INTMAX_MIN, "end");
  /* Too long to be respelled on the stack. */
  (void)snprintf(text, sizeof text, FORTY FORTY FORTY ": %zx %s", (size_t)255, "end");
  printf("%zu %s\n", strlen(text), strchr(text, ':'));
  return 0;
}

static int try_heap(void) {
  static void* volatile block;
  int blocks = 0;
  while ((block = malloc(1000)) != NULL) {
    memset(block, 0xff, 1000);
    blocks++;
  }
  return errno == ENOMEM ? blocks : 0;
}

static int try_files(void) {
  char line[16] = "";
  FILE* file = fopen("made", "w");
  (void)fputs("0123456789", file);
  (void)fclose(file);
  file = fopen("made", "a");
  (void)fputs("ab", file);
  (void)fclose(file);
  file = fopen("made", "r+");
  (void)fseek(file, -4, SEEK_END);
  printf("%ld ", ftell(file));
  printf("%s ", fgets(line, sizeof line, file));
  (void)fseek(file, 1, SEEK_SET);
  (void)fputc('X', file);
  (void)fclose(file);
  printf("%d ", fopen("missing", "r") == NULL && errno == ENOENT);
  printf("%d ", open("made", O_WRONLY | O_CREAT | O_EXCL, 0600) == -1 && errno == EEXIST);
  printf("%d ", write(9, "", 1) == -1 && errno == EBADF);
  printf("%d %d ", rename("made", "renamed"), remove("doomed"));
  (void)fputs(fgets(line, sizeof line, stdin), fopen("left open", "w"));
  int opened = 0;
  while (open("renamed", O_RDONLY) != -1) opened++;
  printf("%d %d\n", opened, errno == EMFILE);
  return 0;
}

static int try_clock(void) {
  const clock_t start = clock();
  while (clock() == start) continue;
  printf("%lld\n", (long long)time(NULL));
  return 0;
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "basics") == 0) return try_basics();
  if (strcmp(argv[1], "formats") == 0) return try_formats();
  if (strcmp(argv[1], "heap") == 0) return try_heap();
  if (strcmp(argv[1], "files") == 0) return try_files();
  if (strcmp(argv[1], "clock") == 0) return try_clock();
  if (strcmp(argv[1], "abort") == 0) abort();
  for (char** argument = argv; *argument; argument++) printf("<%s>", *argument);
  return argc;
}
