#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/analysis/size/breakdown.hpp"

namespace harness {

/// Some functions with all the code that they can reach, and the constants that it reads.
/// It points into an inventory.
struct Footprint {
  std::set<const SizeItem*> roots;
  std::set<const SizeItem*> items;  ///< the functions, with the roots, and the constants

  // What could not be followed. With any of the first two, the sum is a lower bound.
  std::set<const SizeItem*> pointer_callers;
  std::set<std::string> imports;
  std::set<const SizeItem*> resolvers;      ///< all that each may pick is counted
  std::set<const SizeItem*> literal_users;  ///< of constants with no symbol; a lower bound too
  bool is_guess = false;  ///< the address of one constant was computed from that of another
};

/// Reads the code of the inventory's file again. A name is one that `stat --function` takes, and
/// stands for every function that has it. Throws Error, with near names, if there is none.
Footprint footprint_of(const SizeDetail& detail, const std::vector<std::string>& names);

inline std::vector<SizeRow> largest_of(const SizeDetail& detail, const Footprint& of, size_t top) {
  return largest_of(detail, {of.items.begin(), of.items.end()}, top, "symbol");
}

}  // namespace harness
