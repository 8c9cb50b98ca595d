#include "harness/base/out_of_memory.hpp"

#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <exception>
#include <new>

#include "harness/base/file.hpp"

namespace harness {
namespace {

class OutOfMemory : public std::bad_alloc {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "out of memory; give a smaller input, or allow more memory (ulimit -v)";
  }
};

std::atomic<bool> has_run_out = false;

}  // namespace

void explain_lack_of_memory(int status) {
  static const int exit_status = status;
  static const std::terminate_handler usual = std::set_terminate([] {
    if (!has_run_out) usual();
    for (const char* part : {"harness: ", OutOfMemory().what(), "\n"}) {
      write_all(STDERR_FILENO, part);
    }
    ::_exit(exit_status);
  });
  std::set_new_handler([] {
    has_run_out = true;
    throw OutOfMemory();
  });
}

void release_freed_memory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

}  // namespace harness
