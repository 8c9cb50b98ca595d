#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/analysis/symbols/module.hpp"

/// What counts as the user's own code, and so in the coverage.
namespace harness::profile {

/// Whether the path is that of a system header, or of a source of the run-time library, a vendor's
/// library or harness's own runtime.
bool is_library_source(std::string_view path);

struct UserSymbol {
  uint64_t address = 0;
  bool is_from_libc = false;  ///< unless it has a line that says otherwise
};

/// The functions that a program or library seems to have from the user's objects. There are none in
/// one that the system has installed, or whose symbols are gone.
std::vector<UserSymbol> user_symbols(const std::string& path, bool is_program);

/// The indices in its code of those that are the user's own, in order.
std::vector<size_t> user_functions(const Module& module, const std::vector<UserSymbol>& symbols);

/// Whether a shared library is the system's.
bool is_installed(const std::string& path);

}  // namespace harness::profile
