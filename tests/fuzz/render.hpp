#pragma once

#include <cstddef>

#include "harness/result/result.hpp"
#include "harness/result/size_detail.hpp"

/// What the commands do with a value once it is read. All of it for each input would leave time for
/// few inputs, so `choice`, which is any number, picks a part.
namespace harness::fuzz {

void show_result(const Result& result, size_t choice);
void show_inventory(const SizeDetail& detail, size_t choice);

/// For an inventory that harness has taken, rather than read back.
void require_sums(const SizeDetail& detail);

}  // namespace harness::fuzz
