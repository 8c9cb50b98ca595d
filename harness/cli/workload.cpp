#include "harness/cli/workload.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "backends/qemu/system/backend.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/elf_input.hpp"
#include "harness/result/target_file.hpp"

namespace harness::cli {
namespace {

bool starts_as_elf(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::string start(SELFMAG, '\0');
  return ::pread(file.get(), start.data(), start.size(), 0) == SELFMAG && start == ELFMAG;
}

/// With the words that `size` has for the file.
void require_elf(const std::string& path) {
  try {
    open_elf(path);
  } catch (const Error& error) {
    throw Error(error.cause(), error.remedy(), Failure::NotExecutable);
  }
}

/// A separate debug file keeps the program's headers and its right to be executed.
void refuse_debug_file(const std::string& path) {
  const std::optional<ElfFile> elf = ElfFile::open(path);
  if (elf && elf->type() != ET_REL && !elf->truncated() && elf->bytes_at(elf->entry()).empty())
    require_elf(path);
}

std::string locate_program(const std::string& name) {
  if (std::optional<std::string> path = find_program(name)) return std::move(*path);
  const bool on_path = !contains(name, "/");
  if (file_exists(name)) refuse_image(name);
  throw Error(
      "cannot run " + quote(name) + (on_path ? ": it is not on PATH" : ": there is no such file"),
      on_path && file_exists(name) ? "write ./" + printable(name) : "check the name",
      Failure::NotFound);
}

/// No chmod makes an image, a damaged file or an object run, so they are told as what they are.
Executable resolve_program(const std::string& path, const std::vector<std::string>& command) {
  try {
    Executable program = resolve_executable(path, command, PlainText::RunWithShell);
    // objcopy leaves a .hex executable, and the shell would run its lines.
    if (program.path != path && is_object_file(path)) require_elf(path);
    return program;
  } catch (const Error& error) {
    if (error.failure() != Failure::NotExecutable) throw;
    refuse_image(path);
    const std::optional<ElfFile> elf = ElfFile::open(path);
    const bool is_damaged = elf ? elf->truncated() : starts_as_elf(path);
    if (is_damaged && ::access(path.c_str(), X_OK) != 0) require_elf(path);
    if (!elf || elf->type() != ET_REL) throw;
    throw Error(quote(path) + " is an object file, not a program", "link it", error.failure());
  }
}

/// The target that `name` is firmware for, or null. Firmware is a file, not a command on PATH.
const Target* board_for(const std::string& name, const Target* wanted) {
  if (wanted != nullptr && is_bare_metal(*wanted)) return wanted;
  if (!contains(name, "/") && find_program(name)) return nullptr;
  const std::string board = qemu::board_of(name);
  if (board.empty()) {
    if (wanted == nullptr && !contains(name, "/") && qemu::is_for_microcontroller(name)) {
      throw Error(quote(name) + " is built for a Cortex-M",
                  "name its board with --target, as in --target cortex-m4", Failure::NotFound);
    }
    return nullptr;
  }
  if (wanted == nullptr) return &target_named(board);
  throw Error(fmt::format("{} is firmware for {}, not a program for {}", quote(name),
                          printable(board), wanted->name),
              "drop --target");
}

}  // namespace

void refuse_image(const std::string& path) {
  if (starts_as_elf(path)) return;
  if (is_object_file(path) || lower_case(path).ends_with(".bin")) require_elf(path);
}

Workload find_subject(const std::vector<std::string>& command, const Target* wanted, Job job) {
  Workload subject{.job = std::move(job)};
  if (command.empty()) return subject;
  subject.target = board_for(command.front(), wanted);
  if (subject.target != nullptr) {
    subject.file = command.front();
    if (file_exists(subject.file)) refuse_image(subject.file);
    refuse_debug_file(subject.file);
    subject.program = qemu::describe_firmware(subject.file, *subject.target);
    subject.program->arguments = command;
  } else {
    subject.file = locate_program(command.front());
    refuse_debug_file(subject.file);
    subject.program = resolve_program(subject.file, command);
    const Target* const built = target_of(*subject.program);
    if (wanted != nullptr && (built == nullptr || built->name != base_name(*wanted))) {
      throw Error(fmt::format("{} is built for {}, not for {}", quote(subject.program->path),
                              built != nullptr ? built->name : "another machine", wanted->name),
                  "build it for that target, or drop --target");
    }
    subject.target = wanted != nullptr ? wanted : built;
  }
  subject.job.path = subject.program->path;
  subject.job.arguments = subject.program->arguments;
  return subject;
}

Facts describe_build(const Executable& program) {
  Facts facts = {{"path", program.path},
                 {"linking", program.loader.empty() ? "static" : "dynamic"},
                 {"pie", program.position_independent}};
  const std::optional<ElfFile> elf = ElfFile::open(program.path);
  if (std::string id = elf ? elf->build_id() : ""; !id.empty()) {
    facts.emplace_back("build_id", std::move(id));
  }
  return facts;
}

}  // namespace harness::cli
