// Most of libFuzzer's own mutations move an ELF file's parts or break a text's syntax, and so end
// at the first check. These change one field or one number and leave the rest in place.

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char* bytes, size_t size, size_t most);

namespace harness::fuzz {
namespace {

using Random = std::minstd_rand;

/// The file's header, its two tables and the contents of its sections.
template <typename Header, typename SectionHeader>
std::vector<std::span<char>> parts_of(std::span<char> file) {
  std::vector<std::span<char>> parts;
  const auto add = [&](uint64_t offset, uint64_t size) {
    const bool is_inside = offset < file.size() && size >= 8 && size <= file.size() - offset;
    if (is_inside) parts.push_back(file.subspan(offset, size));
    return is_inside;
  };
  Header header;
  std::memcpy(&header, file.data(), sizeof header);
  add(0, sizeof header);
  for (size_t index = 0; index < header.e_phnum && index < 16; ++index) {
    add(header.e_phoff + index * header.e_phentsize, header.e_phentsize);
  }
  SectionHeader section;
  for (size_t index = 1; index < header.e_shnum; ++index) {
    if (!add(header.e_shoff + index * sizeof section, sizeof section)) break;
    std::memcpy(&section, parts.back().data(), sizeof section);
    const bool is_rich = section.sh_type == SHT_SYMTAB || (section.sh_flags & SHF_EXECINSTR) != 0;
    for (int weight = is_rich ? 8 : 1; weight > 0; --weight)
      add(section.sh_offset, section.sh_size);
  }
  return parts;
}

void mutate_field(std::span<char> file, Random& random) {
  const std::vector<std::span<char>> parts = file[EI_CLASS] == ELFCLASS64
                                                 ? parts_of<Elf64_Ehdr, Elf64_Shdr>(file)
                                                 : parts_of<Elf32_Ehdr, Elf32_Shdr>(file);
  const std::span<char> part = parts[random() % parts.size()];
  const size_t width = size_t{1} << random() % 4;
  const auto any_field = [&] { return &part[random() % (part.size() / width) * width]; };
  char* const field = any_field();
  uint64_t old = 0;
  uint64_t neighbour = 0;
  std::memcpy(&old, field, width);
  std::memcpy(&neighbour, any_field(), width);
  const uint64_t small = random() % 20;
  const uint64_t power = uint64_t{1} << random() % (8 * width);
  const std::array<uint64_t, 8> values = {small,       ~small,    old + small, old - small,
                                          old ^ power, power - 1, neighbour,   random()};
  std::memcpy(field, &values.at(random() % values.size()), width);
}

/// The new size, or 0 if there is no number or no room.
size_t mutate_number(std::span<char> room, size_t size, Random& random) {
  constexpr std::array kNumbers = {"0",          "1",          "2",
                                   "7",          "-1",         "65536",
                                   "2147483648", "4294967295", "9223372036854775808",
                                   "1e308",      "1e-308",     "18446744073709551615",
                                   "null",       "ffffffff",   "ffffffffffffffff"};
  std::string text(room.data(), size);
  const size_t digit = text.find_first_of("0123456789", random() % size);
  if (digit == std::string::npos) return 0;
  const size_t start = text.find_last_not_of("0123456789", digit) + 1;
  const size_t end = text.find_first_not_of("0123456789abcdef.", digit);
  const size_t skipped = text.compare(start, 2, "0x") == 0 ? 2 : 0;
  const size_t length = skipped == 0 ? end - start : text.find_first_of(" ,\n", start) - start - 2;
  text.replace(start + skipped, length, kNumbers.at(random() % kNumbers.size()));
  if (text.size() > room.size()) return 0;
  std::ranges::copy(text, room.begin());
  return text.size();
}

}  // namespace
}  // namespace harness::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(char* bytes, size_t size, size_t most, unsigned seed) {
  harness::fuzz::Random random(seed);
  const bool is_elf =
      size >= sizeof(Elf64_Ehdr) && std::string_view(bytes, size).starts_with(ELFMAG);
  if (is_elf && random() % 8 != 0) {
    harness::fuzz::mutate_field({bytes, size}, random);
    return size;
  }
  if (!is_elf && size != 0 && random() % 2 == 0) {
    if (const size_t now = harness::fuzz::mutate_number({bytes, most}, size, random)) return now;
  }
  return LLVMFuzzerMutate(bytes, size, most);
}
