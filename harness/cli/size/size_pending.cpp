// Replace with size_map.cpp and size_diff.cpp.

#include "harness/base/error.hpp"
#include "harness/cli/size/size_parts.hpp"

namespace harness::cli {

SizeDetail inventory_with_map(const std::string&, const std::string&, const SizeOptions&) {
  throw Error("maps are not read yet", "leave out --map");
}
bool is_map_file(const std::string&) { return false; }
std::string explain_why(const SizeDetail&, const std::string&, const SizeOptions&, const SizeOutput&) {
  throw Error("maps are not read yet", "leave out --why");
}
int run_size_diff(const SizeOptions&, const SizeOutput&) {
  throw Error("two files are not compared yet", "name one");
}

}  // namespace harness::cli
