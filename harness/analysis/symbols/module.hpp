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

  [[nodiscard]] const code::Code& code() const { return code_; }

  /// Null if it has no DWARF, here or in a separate file.
  [[nodiscard]] const DebugInfo* debug() const { return debug_ ? &*debug_ : nullptr; }

  /// The mangled name of one of code()'s functions, which a separate debug file may know better.
  [[nodiscard]] const std::string& symbol_of(size_t function) const;

  /// The file and line in the function itself, rather than in what was inlined into it there.
  [[nodiscard]] std::pair<std::string, uint32_t> own_line_at(uint64_t address) const;

 private:
  ElfFile elf_;
  code::Code code_;
  std::optional<DebugInfo> debug_;
  std::map<uint64_t, std::string> stripped_names_;
};

/// Opens each file once.
class Modules {
 public:
  /// Null if the path is no ELF file.
  const Module* find(const std::string& path);

 private:
  std::map<std::string, std::unique_ptr<Module>> modules_;
};

}  // namespace harness
