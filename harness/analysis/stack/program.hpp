#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/analysis/stack/module.hpp"
#include "harness/binary/libraries.hpp"

namespace harness::stack {

/// Where a call leads, past the stubs of dynamic linking.
struct Destination {
  std::vector<Place> places;  ///< it may be any of them
  bool is_indirect = false;   ///< or somewhere that cannot be told
  std::string_view import;    ///< the symbol, if it is looked up by name
  bool is_unresolved = false;
  bool is_lazy = false;
};

/// A program with the libraries that are loaded with it.
class Program {
 public:
  /// Throws Error unless it is a linked file of a known machine.
  Program(const std::string& path, const LibrarySearch& search);

  /// In the order of the loader's search, so the program is first.
  std::deque<Module>& modules() { return modules_; }

  Destination destination(Module& caller, const code::Call& call);

  /// The function, or what it may pick if it is the resolver of an IFUNC.
  static Destination destination_of(const Place& place);

  /// Whether the callee has no instruction that could lead back.
  bool never_returns(Module& caller, const code::Call& call);

 private:
  Destination look_up(Module& caller, std::string_view name);

  std::deque<Module> modules_;
  std::map<std::pair<Module*, size_t>, bool> has_exit_;
};

}  // namespace harness::stack
