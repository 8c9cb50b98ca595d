/* Loads the plugin as a QEMU of the version BANNER would, whose plugin APIs are OLDEST to NEWEST,
 * and has it answer the probe. The versions that the tests cannot install are checked with this. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

#ifndef BANNER
#define BANNER "11.1.0"
#define OLDEST 7
#define NEWEST 7
#endif

typedef struct Info {
  const char* target_name;
  int oldest_version;
  int current_version;
} Info;
typedef int Install(uint64_t id, const Info* info, int count, char** arguments);

void qemu_plugin_scoreboard_new(void) {}
void qemu_plugin_set_pc(void) {}

int main(int count, char** words) {
  puts("qemu-aarch64 version " BANNER);
  void* const plugin = dlopen(words[count - 1], RTLD_LAZY);
  const int version = *(const int*)dlsym(plugin, "qemu_plugin_version");
  if (version < OLDEST || version > NEWEST) return 3;
  const Info info = {"aarch64", OLDEST, NEWEST};
  char* arguments[] = {"probe=on"};
  fflush(stdout);
  return ((Install*)dlsym(plugin, "qemu_plugin_install"))(0, &info, 1, arguments);
}
