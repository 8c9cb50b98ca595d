#pragma once

#include <stdexcept>
#include <string>

namespace harness {

/// What went wrong, as far as the exit status tells failures apart.
enum class Failure { General, NotExecutable, NotFound };

/// A failure that the user can act on. `main` prints it once, as one line.
class Error : public std::runtime_error {
 public:
  Error(std::string cause, std::string remedy, Failure failure = Failure::General);

  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] const std::string& remedy() const { return remedy_; }
  [[nodiscard]] Failure failure() const { return failure_; }

 private:
  std::string cause_;
  std::string remedy_;
  Failure failure_;
};

/// Throws Error if two options `clash`.
inline void refuse_together(bool clash, const std::string& first, const std::string& second) {
  if (clash) throw Error(first + " does not go with " + second, "drop one of them");
}

/// The system's text for an errno value.
std::string errno_text(int number);

/// Throws an Error for a system call that fails only when the machine is out of resources.
[[noreturn]] void throw_system_error(const char* what);

}  // namespace harness
