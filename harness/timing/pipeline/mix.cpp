#include "harness/timing/pipeline/decoded_code.hpp"

#include <algorithm>

namespace harness::timing {

static_assert(static_cast<size_t>(InstructionClass::Other) + 1 == Mix::kClasses.size());

Mix mix_of(const EdgeProfile& profile, const DecodedCode& code) {
  std::array<int64_t, Mix::kClasses.size()> sums{};
  for (const EdgeCount& edge : profile.edges) {
    for (uint32_t position = code.begin(edge); position < code.end(edge.block); ++position) {
      sums[static_cast<size_t>(code.kind(position))] += edge.count;
    }
  }
  // An engine that corrects for a block whose end it had to guess may take too much from a class.
  // The largest makes up for it, so that the total holds.
  for (int64_t& sum : sums) {
    if (sum < 0) *std::ranges::max_element(sums) += std::exchange(sum, 0);
  }
  Mix mix;
  std::ranges::transform(sums, mix.counts.begin(), [](int64_t sum) {
    return static_cast<uint64_t>(std::max<int64_t>(sum, 0));
  });
  return mix;
}

}  // namespace harness::timing
