#pragma once

#include <string>
#include <vector>

#include "harness/result/size_detail.hpp"

namespace harness {

/// Some functions with all the code that they can reach, and the constants that it reads.
/// It points into an inventory.
struct Footprint {
  std::vector<const SizeItem*> roots;
  std::vector<const SizeItem*> items;  ///< the functions, with the roots, and the constants

  // What could not be followed. With any of the first two, the sum is a lower bound.
  std::vector<const SizeItem*> pointer_callers;
  std::vector<std::string> imports;
  std::vector<const SizeItem*> resolvers;      ///< all that each may pick is counted
  std::vector<const SizeItem*> literal_users;  ///< of constants with no symbol; a lower bound too
  bool is_guess = false;  ///< the address of one constant was computed from that of another
};

/// Reads the code of the inventory's file again. A name is one that `stat --function` takes, and
/// stands for every function that has it. Throws Error, with near names, if there is none.
Footprint footprint_of(const SizeDetail& detail, const std::vector<std::string>& names);

}  // namespace harness
