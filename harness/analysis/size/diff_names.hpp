#pragma once

#include <string>
#include <string_view>

/// Names that stay the same from build to build. A symbol may be mangled or not.
namespace harness {

/// The demangled name of what `symbol` is a clone, a part or a numbered copy of. Only the suffixes
/// of compilers go: Clang's "main.count" is a variable of its own.
std::string folded_name(std::string_view symbol);

/// "std::vector<>::push_back" for all instances of that template; any other name as it is.
std::string template_name(const std::string& name);

/// How many folders and names two paths have in common at their ends.
size_t common_tail(std::string_view one, std::string_view other);

}  // namespace harness
