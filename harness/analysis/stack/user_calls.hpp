#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace harness::stack {

/// Something that the user knows of a function and its code does not tell.
struct Statement {
  enum class Kind : uint8_t {
    Calls,      ///< `F=A,B`: its indirect calls lead to `callees` and nowhere else
    Recursion,  ///< `recursion F=N`: it is on the stack at most `amount` times at once
    Alloca,     ///< `alloca F=BYTES`: one call of it allocates at most `amount` in all
    Stack,      ///< `stack F=BYTES`: with all that it calls, it takes at most `amount`
  };

  Kind kind = Kind::Calls;
  std::string function;
  std::vector<std::string> callees;
  uint64_t amount = 0;
  std::string place;  ///< for errors: "--calls" or "'calls.txt', line 3"
};

using UserCalls = std::vector<Statement>;

/// From the values of `--calls` and the paths of `--calls-file`. Throws Error for a malformed one.
UserCalls read_user_calls(const std::vector<std::string>& entries,
                          const std::vector<std::string>& files);

}  // namespace harness::stack
