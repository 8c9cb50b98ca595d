#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "harness/analysis/stack/program.hpp"

namespace harness::stack {

/// Finds functions by the names that a user gives.
class FunctionNames {
 public:
  explicit FunctionNames(Program& program) : program_(program) {}

  /// All that go by the name in the first module that has any, or in the one after an `@`: clones,
  /// overloads and statics of one name.
  std::vector<Place> find(std::string_view name);

  /// The dynamic symbols of that name which some module imports.
  std::vector<std::string> find_imports(std::string_view name);

  /// Throws the Error for a name that was not found. `place` is where the user wrote it.
  [[noreturn]] void refuse(std::string_view name, const std::string& place);

 private:
  using Index = std::unordered_map<std::string, std::vector<size_t>>;

  const Index& index_of(Module& module);

  Program& program_;
  std::map<Module*, Index> indexes_;
};

}  // namespace harness::stack
