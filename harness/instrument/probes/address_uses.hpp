#pragma once

#include <set>

#include "harness/analysis/symbols/module.hpp"

namespace harness::instrument {

/// What a file's code does with the addresses of its functions, as far as registers show it.
struct AddressUses {
  std::set<size_t> taken;
  /// Their bytes are loaded, or their address is passed to a function that loads from it.
  std::set<size_t> read;
};

AddressUses address_uses(const Module& module);

}  // namespace harness::instrument
