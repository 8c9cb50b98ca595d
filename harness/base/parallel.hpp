#pragma once

#include <algorithm>
#include <future>
#include <iterator>
#include <span>
#include <vector>

#include "harness/base/lists.hpp"
#include "harness/base/process.hpp"

namespace harness {

/// transformed(), with a long list shared among the CPUs. It throws what the first element to fail
/// has thrown.
template <typename T>
auto transformed_in_parallel(const std::vector<T>& list, auto function) {
  constexpr size_t kLeastShare = 8;
  const size_t share =
      std::max(kLeastShare, list.size() / std::max<size_t>(allowed_cpus().size(), 1) + 1);
  const auto part_from = [&](size_t start) {
    return transformed(std::span(list).subspan(start, std::min(share, list.size() - start)),
                       function);
  };
  std::vector<std::future<decltype(part_from(0))>> others;
  for (size_t start = share; start < list.size(); start += share)
    others.push_back(std::async(part_from, start));
  auto results = part_from(0);
  for (auto& other : others) std::ranges::move(other.get(), std::back_inserter(results));
  return results;
}

}  // namespace harness
