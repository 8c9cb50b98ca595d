#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/binary/elf_file.hpp"
#include "harness/trace/block.hpp"

namespace harness::trace {

/// The symbols that watching `name` starts at: the function, its overloads and its clones.
std::vector<CodeSymbol> watched_symbols(const std::vector<CodeSymbol>& symbols,
                                        const std::string& name);

/// The files in one address space, and where blocks lie in them with respect to one watched
/// function. Not thread-safe.
class CodeMap {
 public:
  explicit CodeMap(std::string watched);
  CodeMap(const CodeMap&) = delete;
  CodeMap& operator=(const CodeMap&) = delete;
  CodeMap(CodeMap&&) = delete;
  CodeMap& operator=(CodeMap&&) = delete;
  ~CodeMap();

  /// The bytes of `path` from `offset` are at [start, end). An empty or unreadable path records
  /// that the range has no symbols.
  void map(uint64_t start, uint64_t end, const std::string& path, uint64_t offset);

  /// Forgets [start, end).
  void unmap(uint64_t start, uint64_t end);

  [[nodiscard]] bool covers(uint64_t address) const { return find(address) != nullptr; }
  [[nodiscard]] Place locate(uint64_t start, uint64_t end) const;

 private:
  struct Module;
  struct Mapping {
    uint64_t end = 0;
    uint64_t file_start = 0;  // the address that offset 0 of the file would have
    const Module* module = nullptr;
  };

  [[nodiscard]] const Mapping* find(uint64_t address) const;
  const Module* load(const std::string& path);

  std::string watched_;
  std::map<uint64_t, Mapping> mappings_;
  std::map<std::string, std::unique_ptr<Module>> modules_;
};

}  // namespace harness::trace
