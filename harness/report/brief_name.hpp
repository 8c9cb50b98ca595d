#pragma once

#include <string>

namespace harness {

/// A C++ name that would not fit a table, with "..." for what is deepest in its brackets.
std::string brief_name(const std::string& name);

}  // namespace harness
