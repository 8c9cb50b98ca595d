#pragma once

#include "harness/analysis/code/code.hpp"
#include "harness/analysis/code/image.hpp"

/// The addresses of data in a function's code.
namespace harness::code {

std::vector<DataUse> data_used_by(const Image& image, const Function& function);

/// The addresses that a table of a linked file seems to hold.
std::vector<DataUse> data_used_by(const Image& image, AddressRange table);

/// A hash of its instructions without the addresses in them, which stays the same when it moves.
uint32_t fingerprint_of(const Image& image, const Function& function);

}  // namespace harness::code
