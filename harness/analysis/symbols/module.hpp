#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "harness/analysis/code/code.hpp"
#include "harness/binary/debug/debug_info.hpp"

namespace harness {

/// A program or library that code ran from: what its addresses, as linked, are called.
class Module {
 public:
  Module(const std::string& path, ElfFile elf);

  [[nodiscard]] const ElfFile& elf() const { return elf_; }
  [[nodiscard]] const code::Code& code() const { return code_; }

  /// Null if it has no DWARF, here or in a separate file. It is read at the first call, since
  /// unpacking that of a C library takes longer than a small measurement.
  [[nodiscard]] const DebugInfo* debug() const;

  /// The indices in code().functions() of a function and its cold pieces.
  [[nodiscard]] std::vector<size_t> pieces_of(size_t function) const;

  /// The file and line in the function itself, rather than in what was inlined into it there.
  [[nodiscard]] std::pair<std::string, uint32_t> own_line_at(uint64_t address) const;

 private:
  std::string path_;
  ElfFile elf_;
  std::optional<ElfFile> debug_file_;  // for the symbols that were stripped
  mutable std::optional<DebugInfo> debug_;
  code::Code code_;
};

/// Opens each file once. An instrumented one reads as it was before.
class Modules {
 public:
  /// Null if the path is no ELF file.
  const Module* find(const std::string& path);

 private:
  std::map<std::string, std::unique_ptr<Module>> modules_;
};

}  // namespace harness
