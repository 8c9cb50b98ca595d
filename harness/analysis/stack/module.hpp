#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "harness/analysis/code/code.hpp"
#include "harness/analysis/stack/cfi.hpp"
#include "harness/binary/debug/debug_info.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/elf_tables.hpp"
#include "harness/isa/stack_scanner.hpp"

namespace harness::stack {

/// The program or one of its libraries. Its code is read when it is first asked for.
class Module {
 public:
  Module(std::string path, ElfFile elf);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const ElfFile& elf() const { return elf_; }
  [[nodiscard]] const isa::StackScanner::LiteralReader& literals() const { return literals_; }

  const code::Code& code();
  const Cfi& cfi();
  /// Null if it has no DWARF, here or in a separate file.
  const DebugInfo* debug();
  const code::Function& function(size_t index) { return code().functions()[index]; }
  const code::Body& body(size_t function);

  /// Each version that it defines of a dynamic symbol.
  [[nodiscard]] std::vector<const Symbol*> exported(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> imported() const { return elf_.imports(); }
  [[nodiscard]] bool imports_weakly(std::string_view name) const { return weak_.contains(name); }
  /// Whether the loader looks the symbol up only at the first call.
  [[nodiscard]] bool binds_lazily(std::string_view name) const { return lazy_.contains(name); }

 private:
  void read_lazy_symbols();

  std::string path_;
  std::string name_;
  ElfFile elf_;
  std::optional<ElfFile> debug_file_;
  isa::StackScanner::LiteralReader literals_;
  std::vector<Symbol> dynamic_symbols_;
  std::unordered_multimap<std::string_view, const Symbol*> exports_;
  std::unordered_set<std::string_view> weak_;
  std::unordered_set<std::string_view> lazy_;
  std::optional<code::Code> code_;
  std::optional<Cfi> cfi_;
  bool is_debug_sought_ = false;
  std::optional<DebugInfo> debug_;
  std::unordered_map<size_t, code::Body> bodies_;
};

/// Where a function is entered, which need not be its start.
struct Place {
  Module* module = nullptr;
  size_t function = 0;
  uint64_t address = 0;

  [[nodiscard]] const std::string& name() const { return module->function(function).name; }
  bool operator==(const Place&) const = default;
};

inline Place start_of(Module& module, size_t function) {
  return {&module, function, module.function(function).start};
}

std::optional<Place> place_at(Module& module, uint64_t address);

}  // namespace harness::stack
