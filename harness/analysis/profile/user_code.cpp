#include "harness/analysis/profile/user_code.hpp"

#include <array>

#include "harness/analysis/size/inventory.hpp"
#include "harness/analysis/size/libraries.hpp"
#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::profile {
namespace {

constexpr auto kLibraryFolders = std::to_array<std::string_view>(
    {"/usr/include/", "/usr/lib/", "/include/c++/", "/lib/gcc/", "/lib/gcc-cross/", "/lib/clang/",
     "-linux-gnu/include/", "-linux-gnueabihf/include/", "-none-eabi/include/"});

/// Of the functions that lie among the user's: a template's instance, or a helper that is linked
/// in.
bool is_librarys(const Module& module, const UserSymbol& symbol) {
  const DebugInfo::Frame first = module.debug() != nullptr
                                     ? module.debug()->first_line_at(symbol.address)
                                     : DebugInfo::Frame{};
  return first.line != 0 ? is_library_source(first.file.full()) : symbol.is_from_libc;
}

}  // namespace

bool is_installed(const std::string& path) {
  return (starts_with_any(path, {"/usr/", "/lib/", "/lib32/", "/lib64/"}) &&
          !path.starts_with("/usr/src/")) ||
         starts_with_any(file_name(path),
                         {"ld-", "libc.so", "libm.so", "libstdc++.so", "libgcc_s.so"});
}

bool is_library_source(std::string_view path) {
  return contains_any(path, kLibraryFolders) || library_of_source(path).owner != Owner::User;
}

std::vector<UserSymbol> user_symbols(const std::string& path, bool is_program) {
  if (!is_program && (!path.starts_with('/') || is_installed(path))) return {};
  SizeDetail detail;
  try {
    detail = take_inventory(path, {.inlined = false});
  } catch (const Error&) {
    return {};  // it ran, so the rest of its profile stands
  }
  std::vector<UserSymbol> symbols;
  for (const SizeItem& item : detail.items) {
    const SizeOrigin& origin = detail.origins[item.origin];
    if (item.kind != SizeItem::Kind::Function || origin.owner != Owner::User ||
        item.symbol.empty() || (detail.stripped && origin.guessed)) {
      continue;
    }
    const std::string name = plain_name(item.symbol);
    if (!starts_with_any(name, {"std::", "__gnu_cxx::"}))
      symbols.push_back({item.address, name.ends_with("pthread_atfork")});
  }
  return symbols;
}

std::vector<size_t> user_functions(const Module& module, const std::vector<UserSymbol>& symbols) {
  std::vector<size_t> functions;
  for (const UserSymbol& symbol : symbols) {
    const std::optional<size_t> index = module.code().function_at(symbol.address);
    if (index && module.code().functions()[*index].kind == code::Function::Kind::Plain &&
        !is_librarys(module, symbol))
      functions.push_back(*index);
  }
  sort_unique(functions);
  return functions;
}

}  // namespace harness::profile
