#include "backends/qemu/plugin/wrapped_copy.hpp"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

namespace harness::qemu {

// QEMU loads from the descriptor in AT_EXECFD if it has one, as binfmt_misc would give it. The
// auxiliary vector follows the environment, and AT_FLAGS is an entry that is always there and 0.
void load_wrapped_copy(const std::string& path) {
  char** variable = environ;
  while (*variable != nullptr) ++variable;
  for (auto* entry = reinterpret_cast<ElfW(auxv_t)*>(variable + 1); entry->a_type != AT_NULL;
       ++entry) {
    if (entry->a_type != AT_FLAGS) continue;
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file > 0) *entry = {AT_EXECFD, {static_cast<unsigned>(file)}};
    return;
  }
}

}  // namespace harness::qemu
