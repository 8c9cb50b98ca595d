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
  /// What `locate` finds besides markers.
  struct Options {
    std::string watched;     ///< the function to watch; empty for none
    InlinedCode inlined;     ///< its inlined copies
    bool landmarks = false;  ///< `main` and `exit`
    bool functions = false;  ///< every function and stub; implied by `watched`
    /// If it is set, each block is told its file by the number that this gives it.
    std::function<uint32_t(const std::string& path)> number_of;
  };

  /// `regions` gives the regions their ids.
  CodeMap(InstructionSet isa, Options options, RegionTable& regions);
  CodeMap(const CodeMap&) = delete;
  CodeMap& operator=(const CodeMap&) = delete;
  ~CodeMap();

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
  Options options_;
  RegionTable& regions_;
  std::map<uint64_t, Mapping> mappings_;
  std::map<std::string, std::unique_ptr<Module>> modules_;
};

}  // namespace harness::trace
