#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/base/workspace.hpp"
#include "harness/result/facts.hpp"

/// The values of -P, and their places in a command line.
namespace harness::measure {

struct Parameter {
  std::string name;
  Words values;
};

/// Adds the parameter of NAME=VALUES, where each of the values may be a range. Throws Error for bad
/// syntax, and if the list would have too many combinations.
void add_parameter(std::string_view text, std::vector<Parameter>& parameters);

/// Every combination of values, in which the last parameter changes fastest. Each is sorted by
/// name. With no parameters there is one, which is empty.
std::vector<Facts> combinations_of(const std::vector<Parameter>& parameters);

/// Whether one of the words has {name}.
bool has_placeholder(const Words& words, const std::string& name);

/// With each {NAME} replaced by its value. Other braces stay.
std::string with_values(std::string_view text, const Facts& values);
Words with_values(const Words& words, const Facts& values);

}  // namespace harness::measure
