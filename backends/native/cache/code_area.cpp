#include "backends/native/cache/code_area.hpp"

#include <algorithm>
#include <array>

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
  if (extent_.may_change || is_unchanged(read)) return false;
  std::string now;
  return std::any_of(pages_.begin(), pages_.end(), [&](const auto& page) {
    now.resize(page.second.size());
    return read(page.first, now.data(), now.size()) && now != page.second;
  });
}

// Neighbouring pages are read together, since each read is a system call.
bool CodeArea::is_unchanged(const ReadCode& read) const {
  constexpr uint64_t kMaxRead = 16 * kPageSize;
  std::array<char, kMaxRead + kOverlap> now;
  const auto end_of = [&](uint64_t page) {
    return std::min(page + kPageSize + kOverlap, extent_.end);
  };
  for (auto page = pages_.begin(); page != pages_.end();) {
    const uint64_t start = page->first;
    uint64_t next = start;
    auto last = page;
    for (; last != pages_.end() && last->first == next && next - start < kMaxRead; ++last) {
      next += kPageSize;
    }
    if (!read(start, now.data(), static_cast<size_t>(end_of(next - kPageSize) - start))) {
      return false;
    }
    for (; page != last; ++page) {
      const std::string_view bytes(&now[static_cast<size_t>(page->first - start)],
                                   static_cast<size_t>(end_of(page->first) - page->first));
      if (bytes != page->second) return false;
    }
  }
  return true;
}

CodeArea::Target& CodeArea::Branches::target_at(uint64_t address) {
  Target* const known =
      target_index.find(address, [&](const Target* one) { return one->address == address; });
  if (known != nullptr) return *known;
  targets.push_back({address});
  target_index.add(&targets.back(), [](const Target* one) { return one->address; });
  return targets.back();
}

}  // namespace harness::native
