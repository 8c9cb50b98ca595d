#include "harness/binary/debug/debug_file.hpp"

#include <elfutils/libdwelf.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "harness/base/text.hpp"
#include "harness/binary/elf_tables.hpp"

namespace harness {
namespace {

bool has_dwarf(const ElfFile& elf) {
  return std::ranges::any_of(sections_of(elf), [](const Section& section) {
    return (section.name == ".debug_info" || section.name == ".zdebug_info") &&
           !section.bytes.empty();
  });
}

/// The CRC-32 of IEEE 802.3, which `.gnu_debuglink` holds.
uint32_t checksum(std::string_view bytes) {
  constexpr uint32_t kReflectedPolynomial = 0xedb88320;
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    uint32_t value = byte;
    for (int bit = 0; bit < 8; ++bit) value = (value >> 1U) ^ (value % 2 * kReflectedPolynomial);
    table[byte] = value;
  }
  uint32_t sum = UINT32_MAX;
  for (const char byte : bytes) sum = table[(sum ^ static_cast<uint8_t>(byte)) % 256] ^ (sum >> 8U);
  return ~sum;
}

std::vector<std::string> candidates(const std::string& path, const std::string& id,
                                    const char* link) {
  const char* const chosen = std::getenv("HARNESS_DEBUG_PATH");  // NOLINT(concurrency-mt-unsafe)
  const std::string folder = folder_of(real_path(path).value_or(path)) + "/";
  std::vector<std::string> paths;
  if (link != nullptr) paths = {folder + link, folder + ".debug/" + link};
  for (const std::string_view root : split(chosen != nullptr ? chosen : "/usr/lib/debug", ':')) {
    if (id.size() > 2) {
      paths.push_back(std::string(root) + "/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) +
                      ".debug");
    }
    if (link != nullptr) paths.push_back(std::string(root) + folder + link);
  }
  return paths;
}

}  // namespace

std::optional<ElfFile> open_debug_file(const std::string& path) {
  std::optional<ElfFile> program = ElfFile::open(path);
  if (!program || has_dwarf(*program)) return program;
  const std::string id = program->build_id();
  GElf_Word sum = 0;
  const char* const link = dwelf_elf_gnu_debuglink(program->handle(), &sum);
  for (const std::string& candidate : candidates(path, id, link)) {
    std::optional<ElfFile> file = ElfFile::open(candidate);
    if (!file || (file->stripped() && !has_dwarf(*file))) continue;
    if (id.empty() ? checksum(file->image()) == sum : file->build_id() == id) return file;
  }
  return std::nullopt;
}

}  // namespace harness
