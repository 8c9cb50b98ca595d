#include "harness/trace/interposition.hpp"

#include <elf.h>

#include <cstring>
#include <string_view>

namespace harness::trace {
namespace {

/// The table is the wrappers, their count and this, in the host's layout: a copy is made and read
/// by one build of harness.
constexpr std::string_view kMagic = "harness wrappers";
constexpr size_t kTrailerSize = sizeof(uint64_t) + kMagic.size();

}  // namespace

std::string wrapper_table(std::span<const Wrapper> wrappers) {
  const uint64_t count = wrappers.size();
  std::string table(reinterpret_cast<const char*>(wrappers.data()), wrappers.size_bytes());
  return table.append(reinterpret_cast<const char*>(&count), sizeof count).append(kMagic);
}

std::vector<Wrapper> read_wrappers(const ElfFile& elf) {
  for (const Segment& segment : elf.segments()) {
    if (segment.type != PT_LOAD || !segment.executable) continue;
    std::string_view bytes = elf.bytes_at(segment.address);
    if (bytes.size() < kTrailerSize || !bytes.ends_with(kMagic)) continue;
    uint64_t count = 0;
    std::memcpy(&count, &bytes[bytes.size() - kTrailerSize], sizeof count);
    bytes.remove_suffix(kTrailerSize);
    if (count == 0 || count > bytes.size() / sizeof(Wrapper)) continue;
    std::vector<Wrapper> wrappers(static_cast<size_t>(count));
    const size_t size = wrappers.size() * sizeof(Wrapper);
    std::memcpy(wrappers.data(), &bytes[bytes.size() - size], size);
    return wrappers;
  }
  return {};
}

}  // namespace harness::trace
