/* Loads, calls and unloads each library named, with a region of its own around the call. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>
#include <harness/harness.h>
#include <string.h>

#include "faults.h"

int main(int count, char** arguments) {
  for (int index = 1; index < count; ++index) {
    void* const library = dlopen(arguments[index], RTLD_NOW);
    void* const symbol = library != NULL ? dlsym(library, "library_work") : NULL;
    if (symbol == NULL) return 1;
    void (*work)(void);
    memcpy(&work, &symbol, sizeof work);
    warm_up();
    HARNESS_BEGIN("program");
    work();
    HARNESS_END("program");
    dlclose(library);
  }
  return 0;
}
