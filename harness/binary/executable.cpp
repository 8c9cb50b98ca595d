#include "harness/binary/executable.hpp"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"

namespace harness {
namespace {

// Linux's limits, from execve(2).
constexpr size_t kScriptLineLength = 256;
constexpr int kMostInterpreters = 5;

[[noreturn]] void refuse(const std::string& path, const std::string& cause,
                         const std::string& remedy) {
  throw Error("cannot run " + quote(path) + ": " + cause, remedy, Failure::NotExecutable);
}

mode_t check_permission(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    const int number = errno;
    throw Error("cannot run " + quote(path) + ": " + errno_text(number), "check the path",
                number == EACCES ? Failure::NotExecutable : Failure::NotFound);
  }
  if (!S_ISREG(status.st_mode)) refuse(path, "it is not a regular file", "name a program");
  if (::access(path.c_str(), X_OK) != 0) {
    const bool source = path.ends_with(".c") || path.ends_with(".cc") || path.ends_with(".cpp");
    refuse(path, "it is not executable",
           source ? "compile it and name the program" : "allow it with chmod +x");
  }
  return status.st_mode;
}

/// The interpreter of a `#!` line and its one optional argument.
std::vector<std::string> interpreter_of(const std::string& path, std::string_view start) {
  constexpr std::string_view kBlanks = " \t";
  std::string_view line = start.substr(0, start.find('\n')).substr(2);
  line.remove_prefix(std::min(line.find_first_not_of(kBlanks), line.size()));
  line = line.substr(0, line.find_last_not_of(kBlanks) + 1);
  if (line.empty()) refuse(path, "its #! line is empty", "name an interpreter there");

  const size_t blank = line.find_first_of(kBlanks);
  std::vector<std::string> words = {std::string(line.substr(0, blank))};
  if (blank != std::string_view::npos) {
    words.emplace_back(line.substr(line.find_first_not_of(kBlanks, blank)));
  }
  if (!file_exists(words.front())) {
    throw Error(
        "cannot run " + quote(path) + ": its interpreter " + quote(words.front()) + " is missing",
        line.ends_with('\r') ? "the script has Windows line ends, so save it with Unix ones"
                             : "install it or correct the #! line",
        Failure::NotFound);
  }
  return words;
}

Executable describe_elf(const std::string& path, mode_t mode) {
  const std::optional<ElfFile> elf = ElfFile::open(path);
  if (elf && elf->type() != ET_EXEC && elf->type() != ET_DYN) {
    refuse(path, "it is an object or core file, not a program", "link it");
  }
  if (!elf || elf->truncated()) {
    refuse(path, "the ELF file is cut short or damaged", "build or copy it again");
  }
  if (elf->entry() == 0 && elf->type() == ET_DYN) {
    refuse(path, "it is a shared library", "name a program that uses it");
  }
  return {.path = path,
          .machine = elf->machine(),
          .bits = elf->bits(),
          .big_endian = elf->big_endian(),
          .position_independent = elf->type() == ET_DYN,
          .privileged = (mode & (S_ISUID | S_ISGID)) != 0,
          .loader = elf->interpreter()};
}

}  // namespace

Executable resolve_executable(std::string path, std::vector<std::string> arguments,
                              PlainText plain_text) {
  if (arguments.empty()) arguments.emplace_back();
  for (int depth = 0; depth <= kMostInterpreters; ++depth) {
    const mode_t mode = check_permission(path);
    const std::optional<std::string> bytes = read_start(path, kScriptLineLength);
    if (!bytes) refuse(path, "it cannot be read", "allow it with chmod +r");
    const std::string& start = *bytes;
    if (start.starts_with(ELFMAG)) {
      Executable executable = describe_elf(path, mode);
      executable.arguments = std::move(arguments);
      return executable;
    }
    std::vector<std::string> words = {"/bin/sh"};
    if (start.starts_with("#!")) {
      words = interpreter_of(path, start);
    } else if (plain_text == PlainText::Refuse || start.find('\0') != std::string::npos) {
      refuse(path, "it is neither an ELF program nor a script", "build it for Linux");
    }
    arguments.front() = std::exchange(path, words.front());
    arguments.insert(arguments.begin(), words.begin(), words.end());
  }
  refuse(path, "its #! lines name one script after another", "make one of them name a program");
}

}  // namespace harness
