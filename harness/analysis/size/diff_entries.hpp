#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/analysis/size/diff.hpp"

/// One build, divided into the things that are paired with the other's.
namespace harness {

struct DiffEntry {
  std::string name;
  std::string file;
  SizeItem::Kind kind = SizeItem::Kind::Unattributed;
  bool is_local = true;
  bool has_parent = false;  ///< it is more than clones
  bool is_file_sure = false;
  DiffAmount amount;
  std::vector<const SizeItem*> items;  ///< of a function or a variable
  std::vector<std::string> aliases;
};

/// By name; those of one name are in different files, or of different kinds.
using DiffEntries = std::map<std::string, std::vector<DiffEntry>>;

/// In no more detail than both sides of the diff have.
DiffEntries entries_of(const SizeDetail& detail, const DiffOptions& options, const SizeDiff& diff);

/// The name of a symbol's row.
std::string row_name(std::string_view symbol, const DiffOptions& options);

}  // namespace harness
