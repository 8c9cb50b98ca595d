#pragma once

#include <optional>
#include <string>

#include "harness/base/error.hpp"
#include "harness/cli/command.hpp"

namespace harness::cli {

/// An option that the command has nothing like. Another command may have it.
class UnknownOption : public Error {
 public:
  UnknownOption(const std::string& name, const std::string& remedy);
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

/// Applies the options and returns the rest. Prints the help and returns nothing if that was asked
/// for. Throws Error for bad usage.
std::optional<Parsed> parse_arguments(const Command& command, const Arguments& arguments);

}  // namespace harness::cli
