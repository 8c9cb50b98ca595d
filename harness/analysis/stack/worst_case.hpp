#pragma once

#include <string>
#include <vector>

#include "harness/analysis/stack/user_calls.hpp"
#include "harness/binary/libraries.hpp"
#include "harness/result/static_stack.hpp"

namespace harness::stack {

struct Request {
  std::string program;
  LibrarySearch search;
  std::vector<std::string> roots;  ///< functions in place of `main`
  UserCalls calls;
  bool binds_now = false;  ///< it runs with LD_BIND_NOW set
};

/// The deepest that the stack can get, from the code of a program and of its libraries. There is
/// at least one root. Throws Error for a file that is not linked or is for an unknown machine, and
/// for a name that no function has.
StaticStack worst_case(const Request& request);

}  // namespace harness::stack
