// libFuzzer's entry points. It leaves alone the argument --target=NAME, for its two dashes.

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <span>

#include "tests/fuzz/targets.hpp"

namespace harness::fuzz {
namespace {

using Fuzz = void (*)(std::string_view);

Fuzz chosen_target = nullptr;

Fuzz target_in(std::span<char*> arguments) {
  const std::map<std::string, Fuzz> targets = {
      {"elf", fuzz_elf},     {"dwarf", fuzz_dwarf},    {"size", fuzz_size},
      {"code", fuzz_code},   {"stack", fuzz_stack},    {"rewrite", fuzz_rewrite},
      {"wire", fuzz_wire},   {"probes", fuzz_probes},  {"result", fuzz_result},
      {"perf", fuzz_perf},   {"map", fuzz_map},        {"qemu_log", fuzz_qemu_log},
      {"sheet", fuzz_sheet}, {"events", fuzz_events},  {"options", fuzz_options},
      {"hints", fuzz_hints}, {"targets", fuzz_targets}};
  for (const char* argument : arguments) {
    for (const auto& [name, target] : targets) {
      if (argument == "--target=" + name) return target;
    }
  }
  std::cerr << "fuzzer: no target is chosen; give --target=NAME, from tests/fuzz/targets.txt\n";
  std::_Exit(2);
}

}  // namespace

void require(bool holds, std::string_view claim) {
  if (holds) return;
  std::cerr << "fuzzer: it is not true that " << claim << "\n";
  std::abort();
}

size_t choice_in(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

InputFile::InputFile(std::string_view bytes) : file_(::memfd_create("input", MFD_CLOEXEC)) {
  require(file_ && write_all(file_.get(), bytes), "the input can be written");
}

std::string InputFile::path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

std::string elf_seed(std::string_view name) {
  static const std::string programs = folder_of(real_path("/proc/self/exe").value());
  return folder_of(programs) + "/tests/fuzz/seeds/elf/" + std::string(name);
}

}  // namespace harness::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  harness::fuzz::chosen_target =
      harness::fuzz::target_in({*arguments, static_cast<size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  harness::fuzz::attempt([&] { harness::fuzz::chosen_target({bytes, size}); });
  return 0;
}
// NOLINTEND(readability-identifier-naming)
