#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/instrument/code_layout.hpp"
#include "harness/instrument/emit/emitter.hpp"

namespace harness::instrument {

/// Leads the entries of functions of one instruction set to other code.
class Detours {
 public:
  /// `entries` are all that will be asked for. The layout must outlast this.
  Detours(const CodeLayout& layout, InstructionSet set, const std::set<uint64_t>& entries);

  /// The bytes to write at `entry`, which branch to `destination`. Adds to `moved` the instructions
  /// that they displace, and a branch to the rest. Throws Unsafe.
  std::string divert(uint64_t entry, uint64_t destination, CodeBuffer& moved);

 private:
  struct Displaced {
    std::vector<Instruction> run;
    bool falls_through = true;
  };

  void find_branches(AddressRange code, const std::set<uint64_t>& entries);
  [[nodiscard]] Instruction decode(uint64_t address) const;
  [[nodiscard]] bool starts_instruction(uint64_t address) const;
  void check_branches(uint64_t entry, uint64_t end);
  bool is_padded(uint64_t start, uint64_t end);
  Displaced displace(const FunctionTable::Extent& function, uint64_t end);
  std::string_view mark_at(const FunctionTable::Extent& function);
  Scratch choose_scratch(const FunctionTable::Extent& function, uint64_t displaced_end);

  const CodeLayout& layout_;
  InstructionSet set_;
  const Emitter& emitter_;
  CodeReader reader_;

  /// By target, the bytes that read as a branch into what a patch may cover.
  std::multimap<uint64_t, uint64_t> branches_;
};

}  // namespace harness::instrument
