#include "harness/trace/memory/allocator_symbols.hpp"

#include <algorithm>

#include "harness/binary/symbol_name.hpp"

namespace harness::trace {

std::map<uint64_t, size_t> find_allocators(const ElfFile& elf,
                                           const std::vector<Allocator>& allocators) {
  const std::vector<CodeSymbol> symbols = elf.code_symbols();
  std::map<uint64_t, size_t> found;
  for (size_t number = 0; number < allocators.size(); ++number) {
    const Allocator& allocator = allocators[number];
    for (const CodeSymbol& symbol : symbols) {
      // A clone may have other arguments than its parent.
      const bool is_named = symbol.name == allocator.name ||
                            (allocator.is_pool && parent_symbol(symbol.name) == symbol.name &&
                             names_symbol(allocator.name, symbol.name));
      if (is_named && !symbol.indirect) found.emplace(symbol.address, number);
    }
  }
  return found;
}

std::map<uint64_t, size_t> find_other_allocators(const ElfFile& elf) {
  const std::span<const std::string_view> names = other_allocators();
  std::map<uint64_t, size_t> found;
  for (const CodeSymbol& symbol : elf.code_symbols()) {
    const auto name = std::ranges::find(names, symbol.name);
    if (name != names.end())
      found.emplace(symbol.address, static_cast<size_t>(name - names.begin()));
  }
  return found;
}

bool has_glibc_allocator(const ElfFile& elf) {
  return std::ranges::any_of(elf.code_symbols(),
                             [](const CodeSymbol& symbol) { return symbol.name == "__libc_free"; });
}

}  // namespace harness::trace
