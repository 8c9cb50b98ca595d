#pragma once

#include <string>
#include <vector>

#include "harness/trace/inlined_code.hpp"

namespace harness::exact {

/// What a file's DWARF says of the copies of one function that have no symbol.
struct InlinedCopies {
  std::vector<trace::InlinedRange> ranges;
  std::vector<std::string> functions;  ///< those that they are copies of, demangled
  bool is_described = false;           ///< the DWARF has the function at all, inlined or not
  bool has_ambiguous = false;          ///< there are more, of it or of one of its overloads
  bool has_unscoped = false;  ///< some have its last name, and may be of any namespace or class
  bool is_in_itself = false;  ///< its symbols hold copies too, which are not in `ranges`
  std::vector<std::string> unseen_sources;  ///< they have no DWARF, and may include its header
};

/// `name` is as --function takes it. A build without libdw finds nothing.
InlinedCopies find_inlined_copies(const std::string& path, const std::string& name);

}  // namespace harness::exact
