/* How the copies of the runtime in a program and its shared libraries find one another. Symbols
 * cannot do it: a program exports none to a library that it loads later. */
#ifndef HARNESS_RUNTIME_LINUX_COPIES_H
#define HARNESS_RUNTIME_LINUX_COPIES_H

#include <dlfcn.h>
#include <link.h>

#include "../../core/marker.h"
#include "process.h"

/* The state that this copy uses; null until it has started. A note tells other copies where it is.
 */
__attribute__((used, weak, visibility("hidden")))
HarnessProcess* harness_shared __asm__("harness_shared") = NULL;
__asm__(HARNESS_NOTE(HARNESS_NOTE_RUNTIME, "harness_shared", ""));

/* Before glibc 2.34, only a process that can unload libraries is sure to have it. */
#pragma weak dlsym

typedef struct HarnessSearch {
  HarnessProcess* found;
  const char* own_file;
  int has_program; /* not so in a namespace of dlmopen, which has a C library of its own */
} HarnessSearch;

HARNESS_LOCAL void harness_search_notes(HarnessSearch* search, const char* file, uintptr_t next,
                                        uintptr_t end) {
  while (next + sizeof(ElfW(Nhdr)) <= end) {
    const ElfW(Nhdr)* const note = (const ElfW(Nhdr)*)next;
    const char* const owner = (const char*)(note + 1);
    const uintptr_t content = (uintptr_t)owner + ((note->n_namesz + 3) & ~3U);
    next = content + ((note->n_descsz + 3) & ~3U);
    if (next > end || note->n_type != HARNESS_NOTE_RUNTIME || note->n_namesz != sizeof "harness" ||
        strcmp(owner, "harness") != 0) {
      continue;
    }
    HarnessProcess** const shared =
        (HarnessProcess**)(content + (uintptr_t)(intptr_t)*(const int32_t*)content);
    if (shared == &harness_shared) search->own_file = file;
    if (*shared != NULL && (*shared)->layout == HARNESS_LAYOUT) search->found = *shared;
  }
}

HARNESS_LOCAL int harness_search_file(struct dl_phdr_info* file, size_t size, void* search) {
  (void)size;
  if (*file->dlpi_name == '\0') ((HarnessSearch*)search)->has_program = 1;
  for (int index = 0; index < file->dlpi_phnum; ++index) {
    const ElfW(Phdr)* const segment = &file->dlpi_phdr[index];
    if (segment->p_type != PT_NOTE || segment->p_align > 4) continue;
    const uintptr_t start = file->dlpi_addr + segment->p_vaddr;
    harness_search_notes((HarnessSearch*)search, file->dlpi_name, start, start + segment->p_memsz);
  }
  return 0;
}

/* dlopen is looked up, since naming it makes the linker warn of every static program. */
HARNESS_LOCAL int harness_keep_loaded(const char* library) {
  void* (*volatile const look_up)(void*, const char*) = dlsym;
  void* const symbol = look_up != NULL ? look_up(RTLD_DEFAULT, "dlopen") : NULL;
  if (symbol == NULL) return 0;
  void* (*open_library)(const char*, int);
  memcpy(&open_library, &symbol, sizeof open_library);
  return open_library(library, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) != NULL;
}

/* The state of a copy that has started already. If there is none, this copy is to be the first,
 * and its library is kept from being unloaded. */
HARNESS_LOCAL HarnessProcess* harness_find_first_copy(void) {
  HarnessSearch search = {NULL, NULL, 0};
  dl_iterate_phdr(harness_search_file, &search);
  if (search.found == NULL && search.own_file != NULL) {
    const int stays = *search.own_file == '\0' || harness_keep_loaded(search.own_file);
    harness_process.outlives_exit = stays && search.has_program;
  }
  return search.found;
}

#endif
