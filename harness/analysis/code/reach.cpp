#include "harness/analysis/code/reach.hpp"

#include <algorithm>
#include <map>

namespace harness::code {

Reach reach(const Code& code, std::span<const size_t> roots) {
  const std::vector<Function>& functions = code.functions();
  // The unwinder, not a jump, leads to a cold piece that holds only landing pads.
  std::multimap<size_t, size_t> cold_pieces;
  for (size_t index = 0; index < functions.size(); ++index) {
    if (const auto parent = functions[index].parent) cold_pieces.emplace(*parent, index);
  }

  Reach result;
  std::vector<bool> seen(functions.size());
  const auto add = [&](size_t function) {
    if (!seen[function]) result.functions.push_back(function);
    seen[function] = true;
  };
  std::ranges::for_each(roots, add);
  for (size_t done = 0; done < result.functions.size();) {
    const size_t function = result.functions[done++];
    const auto [first, last] = cold_pieces.equal_range(function);
    for (auto piece = first; piece != last; ++piece) add(piece->second);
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
