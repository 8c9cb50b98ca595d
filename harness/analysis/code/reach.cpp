#include "harness/analysis/code/reach.hpp"

#include <algorithm>

namespace harness::code {

Reach reach(const Code& code, std::span<const size_t> roots) {
  Reach result;
  std::vector<bool> seen(code.functions().size());
  const auto add = [&](size_t function) {
    if (!seen[function]) result.functions.push_back(function);
    seen[function] = true;
  };
  std::ranges::for_each(roots, add);
  for (size_t done = 0; done < result.functions.size();) {
    const size_t function = result.functions[done++];
    std::ranges::for_each(code.cold_pieces(function), add);
    for (const Call& call : code.body(function).calls) {
      if (call.callee && call.to == Call::To::Ifunc) {
        std::ranges::for_each(code.implementations(*call.callee), add);
      } else if (call.callee) {
        add(*call.callee);
      }
      if (call.to != Call::To::Function && call.to != Call::To::Nowhere) {
        result.holes.push_back({function, call});
      }
    }
  }
  std::ranges::sort(result.functions);
  return result;
}

}  // namespace harness::code
