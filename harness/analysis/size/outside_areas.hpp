#pragma once

#include <vector>

#include "harness/binary/reservations.hpp"
#include "harness/result/size_detail.hpp"

namespace harness {

/// Sums the stacks and heaps of a fixed size that lie in no loaded section, and warns of the
/// others. `sections` includes those that are not loaded.
void count_outside_areas(const std::vector<Section>& sections,
                         const std::vector<Reservation>& areas, SizeDetail& detail);

}  // namespace harness
