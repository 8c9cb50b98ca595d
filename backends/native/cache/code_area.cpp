#include "backends/native/cache/code_area.hpp"

#include <algorithm>

namespace harness::native {
namespace {

constexpr uint64_t kPiece = 4096;
/// A piece holds this much of the next page too, so that a block never needs two.
constexpr uint64_t kOverlap = uint64_t{16} * (kLongestBlock + 1);

}  // namespace

std::string_view CodeArea::bytes_at(uint64_t address, const ReadCode& read) {
  if (!holds(address)) return {};
  const uint64_t start = address / kPiece * kPiece;
  const auto [entry, is_new] = pieces_.try_emplace(start);
  std::string& piece = entry->second;
  // The next page may lie beyond the end of its file.
  for (const uint64_t size : {kPiece + kOverlap, kPiece, uint64_t{0}}) {
    if (!is_new) break;
    piece.resize(static_cast<size_t>(std::min(size, extent_.end - start)));
    if (piece.empty() || read(start, piece.data(), piece.size())) break;
  }
  return std::string_view(piece).substr(std::min<size_t>(address - start, piece.size()));
}

bool CodeArea::has_changed(const ReadCode& read) const {
  std::string now;
  return !extent_.may_change && std::any_of(pieces_.begin(), pieces_.end(), [&](const auto& piece) {
    now.resize(piece.second.size());
    return read(piece.first, now.data(), now.size()) && now != piece.second;
  });
}

}  // namespace harness::native
