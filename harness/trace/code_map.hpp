#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/binary/elf_file.hpp"
#include "harness/trace/block.hpp"
#include "harness/trace/inlined_code.hpp"
#include "harness/trace/region_table.hpp"

namespace harness::trace {

/// The symbols that watching `name` starts at: the function, its overloads and its clones.
std::vector<CodeSymbol> watched_symbols(const std::vector<CodeSymbol>& symbols,
                                        const std::string& name);

/// The files in one address space, and what they say of its blocks: their markers, and where they
/// lie with respect to one watched function. Not thread-safe.
class CodeMap {
 public:
  /// `watched` is empty for none. `book` gives the regions their ids.
  CodeMap(InstructionSet isa, std::string watched, RegionTable& book);
  CodeMap(const CodeMap&) = delete;
  CodeMap& operator=(const CodeMap&) = delete;
  CodeMap(CodeMap&&) = delete;
  CodeMap& operator=(CodeMap&&) = delete;
  ~CodeMap();

  /// Has `locate` find the landmarks too. To be called before anything is mapped.
  void find_landmarks() { finds_landmarks_ = true; }

  /// Has `locate` find every function and stub, as a profile needs them. Likewise.
  void find_functions() { finds_functions_ = true; }

  /// Has `locate` find these copies of the watched function. Likewise.
  void find_inlined(InlinedCode code) { inlined_ = std::move(code); }

  /// Has `locate` tell each block's file by the number that this gives it. Likewise.
  void number_modules(std::function<uint32_t(const std::string& path)> number_of) {
    number_of_ = std::move(number_of);
  }

  /// The bytes of `path` from `offset` are at [start, end). An empty or unreadable path records
  /// that the range has no symbols.
  void map(uint64_t start, uint64_t end, const std::string& path, uint64_t offset);

  /// Maps a file's code where it was linked, moved by `bias`.
  void map_file(const std::string& path, uint64_t bias);

  /// Forgets [start, end).
  void unmap(uint64_t start, uint64_t end);

  [[nodiscard]] bool covers(uint64_t address) const { return find(address) != nullptr; }

  /// The path and the offset in that file of an address; an empty path if it has none.
  [[nodiscard]] std::pair<std::string, uint64_t> file_at(uint64_t address) const;

  /// Whether `locate` has any use for a mapping around the block.
  [[nodiscard]] bool needs_file(std::span<const isa::RawInstruction> block) const;
  [[nodiscard]] Place locate(std::span<const isa::RawInstruction> block) const;

 private:
  struct Module;
  struct Mapping {
    uint64_t end = 0;
    uint64_t file_start = 0;  // the address that offset 0 of the file would have
    const Module* module = nullptr;
  };

  [[nodiscard]] const Mapping* find(uint64_t address) const;
  const Module* load(const std::string& path);

  InstructionSet isa_;
  std::string watched_;
  InlinedCode inlined_;
  bool finds_landmarks_ = false;
  bool finds_functions_ = false;
  std::function<uint32_t(const std::string&)> number_of_;
  RegionTable& book_;
  std::map<uint64_t, Mapping> mappings_;
  std::map<std::string, std::unique_ptr<Module>> modules_;
};

}  // namespace harness::trace
