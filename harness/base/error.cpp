#include "harness/base/error.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

namespace harness {

Error::Error(std::string cause, std::string remedy, Failure failure)
    : std::runtime_error(remedy.empty() ? cause : cause + "; " + remedy),
      cause_(std::move(cause)),
      remedy_(std::move(remedy)),
      failure_(failure) {}

std::string errno_text(int number) { return std::generic_category().message(number); }

void throw_system_error(const char* what) {
  const int number = errno;
  throw Error(std::string("cannot ") + what + ": " + errno_text(number),
              "check the limits on memory, processes and open files (ulimit -a)");
}

}  // namespace harness
