#pragma once

#include <string>
#include <string_view>

#include "harness/result/result.hpp"
#include "harness/result/size_detail.hpp"

/// A table of functions: the CSV of TI's `ofd --func_info`, or that of `harness size`.
namespace harness {

/// Whether plain text has a row or a header of such a table, even if it cannot be read.
bool is_function_table(std::string_view text);

/// An inventory that names only functions. If the table is harness's and lacks its last row, the
/// total "size" is a guess. Throws Error, with the line, for a value that cannot be trusted.
SizeDetail read_function_table(std::string_view text, const std::string& path);

/// Whether the inventory came from such a table.
bool is_function_list(const SizeDetail& detail);

/// Whether it also lacks the sums of variables and other bytes, which harness's own table has.
bool has_only_functions(const SizeDetail& detail);

/// The totals of a file, each unavailable.
std::vector<Counter> totals_of_list();

/// Throws Error unless a list of functions can be divided as --by asks.
void check_division(const SizeDetail& list, const std::string& by);

}  // namespace harness
