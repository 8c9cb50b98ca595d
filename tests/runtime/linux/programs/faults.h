/* Work whose number of page faults is known. */
#ifndef HARNESS_TESTS_RUNTIME_FAULTS_H
#define HARNESS_TESTS_RUNTIME_FAULTS_H

#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(modernize-use-nullptr): this is C too */

/* Takes exactly `pages` faults, once the thread has warmed up. */
static __attribute__((noinline, unused)) void fault(size_t pages) {
  const size_t size = (size_t)getpagesize();
  char* const memory =
      (char*)mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) abort();
  madvise(memory, pages * size, MADV_NOHUGEPAGE);
  for (size_t page = 0; page < pages; ++page) ((volatile char*)memory)[page * size] = 1;
  munmap(memory, pages * size);
}

static __attribute__((no_sanitize_address, unused)) int read_in(struct dl_phdr_info* file,
                                                                size_t size, void* data) {
  (void)size;
  (void)data;
  for (int index = 0; index < file->dlpi_phnum; ++index) {
    const ElfW(Phdr)* const segment = &file->dlpi_phdr[index];
    if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W) != 0) continue;
    const uintptr_t start = file->dlpi_addr + segment->p_vaddr;
    for (uintptr_t next = start; next < start + segment->p_memsz; next = (next | 4095) + 1) {
      const char byte = *(const volatile char*)next;
      (void)byte;
    }
  }
  return 0;
}

/* Takes the faults of code and stack beforehand. */
static __attribute__((noinline, unused)) void warm_up(void) {
  volatile char stack[65536];
  for (size_t index = 0; index < sizeof stack; index += 1024) stack[index] = 0;
  dl_iterate_phdr(read_in, NULL);
  fault(1);
}

/* NOLINTEND(modernize-use-nullptr) */

#endif
