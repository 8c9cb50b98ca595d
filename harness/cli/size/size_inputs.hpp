#pragma once

#include <string>

#include "harness/result/size_detail.hpp"

namespace harness::cli {

enum class InputKind {
  Object,  ///< and whatever is none of the others, of which the reader of objects says what is
           ///< wrong
  Map,
  Table,  ///< a CSV of functions
  Result,
};

/// By its contents, or failing that by its name.
InputKind kind_of_input(const std::string& path);

/// Throws Error.
SizeDetail read_table_file(const std::string& path);

}  // namespace harness::cli
