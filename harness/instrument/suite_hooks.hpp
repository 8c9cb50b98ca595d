#pragma once

#include <string>

#include "harness/binary/elf_file.hpp"

/// Adds the hooks of harness/runtime/suite to the file that holds Google Benchmark.
namespace harness::instrument {

/// Whether the file's symbols show that it holds the library.
bool holds_benchmark_library(const ElfFile& elf);

struct SuiteHooks {
  const ElfFile& code;  ///< hooks.c, linked for the library's machine
  std::string table;    ///< the path of the HarnessSuite
  bool follows_pauses = true;
};

/// Returns the new file. Throws Unsafe.
std::string add_suite_hooks(const ElfFile& library, const SuiteHooks& hooks);

}  // namespace harness::instrument
