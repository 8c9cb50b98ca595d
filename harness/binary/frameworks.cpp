#include "harness/binary/frameworks.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "harness/base/text.hpp"
#include "harness/binary/elf_tables.hpp"

namespace harness {
namespace {

/// Text that a library leaves among a program's constants. Its first byte is kept apart, so that
/// harness does not find this table in itself.
struct Telltale {
  char first = 0;
  std::string_view rest;
};

constexpr size_t kReach = 64;

struct Framework {
  std::string_view name;
  Telltale has;  ///< it has "bench" in it, in either case, within kReach bytes of both ends
  Telltale lacks = {};
};

// Each text is passed on as a pointer, so no compiler takes it apart. Those of Catch2 are in
// templates that only a benchmark instantiates. Its version 3 has that of version 2 in its library.
constexpr std::array<Framework, 4> kFrameworks = {{
    {kGoogleBenchmark, {'F', "ailed to match any benchmarks against regex: "}},
    {"Catch2", {'B', "enchmark failed due to failed assertion"}},
    {"Catch2", {'c', "ould not measure benchmark, maybe it was optimized"}, {'c', "atch2-version"}},
    {"nanobench", {'N', "ANOBENCH_ENDLESS"}},
}};

/// Only a small part of a large file, unless it has no sections. None if it has no C++ in it.
std::vector<std::string_view> constants_of(const ElfFile& elf) {
  std::vector<std::string_view> parts;
  bool has_cpp = false;
  for (const Section& section : sections_of(elf)) {
    if (section.name.starts_with(".rodata")) parts.push_back(section.bytes);
    has_cpp = has_cpp || section.name.starts_with(".gcc_except_table") ||
              section.name.starts_with(".ARM.extab") ||
              (section.name == ".dynstr" && contains(section.bytes, "_Z"));
  }
  // Firmware may be built without exceptions throughout.
  if (!parts.empty()) return has_cpp || elf.type() == ET_EXEC ? parts : decltype(parts){};
  for (const Segment& segment : elf.segments()) {
    if (segment.type == PT_LOAD && !segment.writable)
      parts.push_back(elf.bytes_at(segment.address));
  }
  return parts;
}

/// The stretches around each "bench". One pass for that is several times as fast as one for each
/// text.
std::vector<std::string_view> excerpts_of(const std::vector<std::string_view>& parts) {
  using Bytes = char __attribute__((vector_size(16)));
  std::vector<std::string_view> excerpts;
  for (const std::string_view part : parts) {
    const auto is = [&](size_t place, char letter) {
      Bytes bytes;
      std::memcpy(&bytes, part.data() + place, sizeof bytes);
      return (bytes | ' ') == letter;
    };
    const auto add = [&](size_t place) {
      excerpts.push_back(part.substr(place - std::min(place, kReach), 3 * kReach));
    };
    size_t place = 0;
    for (; place + 2 * sizeof(Bytes) <= part.size(); place += sizeof(Bytes)) {
      const auto found = std::bit_cast<std::array<uint64_t, 2>>(
          is(place, 'b') & is(place + 2, 'n') & is(place + 4, 'h'));
      if ((found[0] | found[1]) != 0) add(place);
    }
    add(place);
  }
  return excerpts;
}

bool has_telltale(std::string_view bytes, const Telltale& telltale) {
  const std::string_view rest = telltale.rest;
  while (bytes.size() > rest.size() && !rest.empty()) {
    const auto* const found = static_cast<const char*>(
        ::memmem(bytes.data() + 1, bytes.size() - 1, rest.data(), rest.size()));
    if (found == nullptr) return false;
    if (found[-1] == telltale.first) return true;
    bytes.remove_prefix(static_cast<size_t>(found - bytes.data()));
  }
  return false;
}

/// Its place in the table, or the table's size.
size_t first_framework_in(const ElfFile& elf) {
  const std::vector<std::string_view> parts = constants_of(elf);
  const std::vector<std::string_view> excerpts = excerpts_of(parts);
  const auto has = [](const std::vector<std::string_view>& texts, const Telltale& telltale) {
    return std::ranges::any_of(texts, [&](auto bytes) { return has_telltale(bytes, telltale); });
  };
  size_t place = 0;
  while (place < kFrameworks.size() &&
         (!has(excerpts, kFrameworks.at(place).has) || has(parts, kFrameworks.at(place).lacks))) {
    ++place;
  }
  return place;
}

bool imports_google_benchmark(const ElfFile& elf) {
  return std::ranges::any_of(elf.imports(), [](const std::string& name) {
    return name == "_ZN9benchmark5State16StartKeepRunningEv";
  });
}

}  // namespace

std::string_view framework_of(const std::string& program, const LibrarySearch& search) {
  const LoadedFiles files = files_loaded_with(program, search);
  size_t first = kFrameworks.size();
  for (const std::string& path : files.paths) {
    const std::optional<ElfFile> elf = ElfFile::open(path);
    if (!elf) continue;
    // The loader may find a library that we do not.
    if (!files.closed && imports_google_benchmark(*elf)) return kGoogleBenchmark;
    first = std::min(first, first_framework_in(*elf));
  }
  return first < kFrameworks.size() ? kFrameworks.at(first).name : "";
}

}  // namespace harness
