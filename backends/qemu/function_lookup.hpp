#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/base/error.hpp"

namespace harness::qemu {

/// What the files of a program say about a name given to --function.
class FunctionLookup {
 public:
  FunctionLookup(std::string name, std::vector<std::string> modules);

  [[nodiscard]] bool found() const { return !matches_.empty(); }

  /// The distinct functions that the name matches, demangled; clones are not listed.
  [[nodiscard]] std::vector<std::string> functions() const;

  /// The files that they are in.
  [[nodiscard]] std::vector<std::string> defining_modules() const;

  /// Why nothing was counted, with near names: the function is absent, or was never entered.
  [[nodiscard]] Error failure() const;

 private:
  struct Match {
    std::string function;
    std::string module;
  };

  [[nodiscard]] std::vector<std::string> distinct(std::string Match::*member) const;
  [[nodiscard]] std::string suggestion() const;

  std::string name_;
  std::vector<std::string> modules_;
  std::vector<Match> matches_;
  bool is_indirect_ = false;
  std::optional<std::string> stripped_program_;
};

}  // namespace harness::qemu
