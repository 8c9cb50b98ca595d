#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/size/totals.hpp"

namespace harness {

/// One line of a breakdown. The name of one that is no thing of the file's is in brackets.
struct SizeRow {
  std::string name;
  std::string file;
  std::optional<uint64_t> start;  ///< of a single function, variable or section
  SizeSum sum;
  const SizeItem* item = nullptr;        ///< if it is just one
  const SizeSection* section = nullptr;  ///< that it is, or that the item is in
  bool is_rest = false;
};

enum class Grouping { Section, Function, Variable, File, Library, Owner };

/// The `top` largest groups, then the rest in rows of their own, so that all sum to the whole
/// inventory. Sections stay in the file's order. The rows point into `detail`.
std::vector<SizeRow> break_down(const SizeDetail& detail, Grouping by, size_t top);

/// The `top` largest of some items, then the others in one row, as "[12 more NOUNs SUFFIX]".
std::vector<SizeRow> largest_of(const SizeDetail& detail, std::vector<const SizeItem*> items,
                                size_t top, std::string_view noun, std::string_view suffix = "");

/// The best that is known of where an item is from: its source, or else "libc.a(puts.o)".
std::string file_of(const SizeOrigin& origin);

SizeSum sum_of(const std::vector<SizeRow>& rows);

/// The name of the row that sums all items of a kind: "[variables]".
std::string kind_label(SizeItem::Kind kind);

/// Makes "[unattributed]" the last row, even if it has no bytes. It shows that a table is whole.
void close_table(std::vector<SizeRow>& rows);

}  // namespace harness
