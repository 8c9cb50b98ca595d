/* Uses much of the C library, and whatever a new segment might disturb. Its output is the same at
   any address. */
#define _GNU_SOURCE
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <regex.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#ifndef BSS
#define BSS 4096
#endif

static __thread uintptr_t per_thread = 7;
static volatile sig_atomic_t caught;
volatile char zeroed[BSS];

static void report(const char* name, void* block, size_t alignment, size_t size) {
  printf("%s %d %d\n", name, (uintptr_t)block % alignment == 0, malloc_usable_size(block) >= size);
  free(memset(block, 1, size));
}

static void allocate(void) {
  volatile size_t too_many = SIZE_MAX / 2;
  void* block = NULL;
  report("malloc", malloc(100), 8, 100);
  report("calloc", calloc(30, 10), 8, 300);
  report("realloc", realloc(malloc(1), 500000), 8, 500000);
  report("reallocarray", reallocarray(NULL, 7, 9), 8, 63);
  report("memalign", memalign(256, 10), 256, 10);
  report("aligned_alloc", aligned_alloc(512, 1024), 512, 1024);
  printf("%d\n", posix_memalign(&block, 128, 40));
  report("posix_memalign", block, 128, 40);
  report("valloc", valloc(10), 4096, 10);
  report("pvalloc", pvalloc(10), 4096, 4096);
  printf("%d\n", reallocarray(NULL, too_many, 4) == NULL);
}

static void* churn(void* seed) {
  for (size_t size = 1; size < 2000; ++size) {
    char* block = calloc(size, 1);
    per_thread += (uintptr_t)seed + (uintptr_t)block[size - 1];
    free(block);
  }
  return (void*)per_thread;
}

static void use_threads(void) {
  pthread_t threads[3];
  for (uintptr_t i = 0; i < 3; ++i) pthread_create(&threads[i], NULL, churn, (void*)i);
  for (int i = 0; i < 3; ++i) {
    void* sum = NULL;
    pthread_join(threads[i], &sum);
    printf("thread %p\n", sum);
  }
}

static int by_text(const void* left, const void* right) { return strcmp(left, right); }
static void on_signal(int number) { caught = number; }

static void use_text(void) {
  char words[40][24];
  for (int i = 0; i < 40; ++i) snprintf(words[i], 24, "%.6g", strtod("1.37e2", NULL) / (i + 1));
  qsort(words, 40, 24, by_text);
  regex_t pattern;
  regcomp(&pattern, "^([0-9]+)\\.(1|2|3)+[0-9]*$", REG_EXTENDED);
  for (int i = 0; i < 40; ++i) printf("%s:%d ", words[i], regexec(&pattern, words[i], 0, NULL, 0));
  regfree(&pattern);

  const time_t moment = 1000000000;
  strftime(words[0], 24, "%F %T", gmtime(&moment));
  wchar_t wide[24];
  swprintf(wide, 24, L"%s", words[0]);
  FILE* file = tmpfile();
  fprintf(file, "%ls %Lf %llu\n", wide, 2.5L, 1ULL << 50U);
  fseek(file, 0, SEEK_SET);
  while (fscanf(file, "%23s", words[1]) == 1) puts(words[1]);
  fclose(file);
}

static int find_self(struct dl_phdr_info* info, size_t size, void* address) {
  (void)size;
  for (int i = 0; i < info->dlpi_phnum; ++i) {
    const ElfW(Phdr)* entry = &info->dlpi_phdr[i];
    if (entry->p_type != PT_LOAD) continue;
    if ((uintptr_t)address - info->dlpi_addr - entry->p_vaddr >= entry->p_memsz) continue;
    return 1 + ((uintptr_t)info->dlpi_phdr == getauxval(AT_PHDR));
  }
  return 0;
}

int main(void) {
  allocate();
  use_threads();
  use_text();
  signal(SIGUSR1, on_signal);
  raise(SIGUSR1);
  char* grown = sbrk(8192);
  /* From 8.1 on, QEMU may leave a position-independent program no room for that. */
  const int may_fail = getauxval(AT_ENTRY) > UINT32_MAX;
  if (grown != (char*)-1 || !may_fail) grown[0] = grown[8191] = 1;
  printf("signal %d, headers %d, zero %d\n", caught, dl_iterate_phdr(find_self, (void*)zeroed),
         zeroed[0] + zeroed[BSS - 1]);
  return 42;
}
