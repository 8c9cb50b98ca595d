#include "backends/native/cache/code_area.hpp"

#include <algorithm>

namespace harness::native {
namespace {

constexpr uint64_t kPageSize = 4096;
/// The copy of a page includes this much of the next one, so that a block never needs two copies.
constexpr uint64_t kOverlap = uint64_t{16} * (kMaxBlockLength + 1);

}  // namespace

std::string_view CodeArea::bytes_at(uint64_t address, const ReadCode& read) {
  if (!holds(address)) return {};
  const uint64_t start = address / kPageSize * kPageSize;
  const auto [entry, is_new] = pages_.try_emplace(start);
  std::string& page = entry->second;
  // The next page may lie beyond the end of its file.
  for (const uint64_t size : {kPageSize + kOverlap, kPageSize, uint64_t{0}}) {
    if (!is_new) break;
    page.resize(static_cast<size_t>(std::min(size, extent_.end - start)));
    if (page.empty() || read(start, page.data(), page.size())) break;
  }
  return std::string_view(page).substr(std::min<size_t>(address - start, page.size()));
}

bool CodeArea::has_changed(const ReadCode& read) const {
  std::string now;
  return !extent_.may_change && std::any_of(pages_.begin(), pages_.end(), [&](const auto& page) {
    now.resize(page.second.size());
    return read(page.first, now.data(), now.size()) && now != page.second;
  });
}

}  // namespace harness::native
