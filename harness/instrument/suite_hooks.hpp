#pragma once

#include <string>

#include "harness/binary/elf_file.hpp"

/// Adds the hooks of harness/runtime/suite to the file that holds Google Benchmark.
namespace harness::instrument {

/// Whether the file's symbols show that it holds the library.
bool holds_benchmark_library(const ElfFile& elf);

/// Whether the file defines the numbers of std::random_device, and whether it takes them from
/// another.
bool holds_random_device(const ElfFile& elf);
bool imports_random_device(const ElfFile& elf);

struct SuiteHooks {
  const ElfFile& code;  ///< hooks.c, linked for the library's machine
  std::string table;    ///< the path of the HarnessSuite
  bool follows_pauses = true;
  bool fixes_random_numbers = false;
};

/// Returns the new file, for one that holds the library or std::random_device. Throws Unsafe.
std::string add_suite_hooks(const ElfFile& library, const SuiteHooks& hooks);

}  // namespace harness::instrument
