#include "harness/binary/frameworks.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <vector>

#include "harness/binary/elf_tables.hpp"

namespace harness {
namespace {

/// Text that a library leaves among a program's constants. Its first byte is kept apart, so that
/// harness does not find this table in itself.
struct Telltale {
  char first = 0;
  std::string_view rest;
};

struct Framework {
  std::string_view name;
  Telltale has;
  Telltale lacks;
};

// Each text is passed on as a pointer, so no compiler takes it apart. Those of Catch2 are in
// templates that only a benchmark instantiates. Its version 3 has that of version 2 in its library.
constexpr std::array<Framework, 4> kFrameworks = {{
    {kGoogleBenchmark, {'F', "ailed to match any benchmarks against regex: "}},
    {"Catch2", {'B', "enchmark failed due to failed assertion"}},
    {"Catch2", {'c', "ould not measure benchmark, maybe it was optimized"}, {'c', "atch2-version"}},
    {"nanobench", {'N', "ANOBENCH_ENDLESS"}},
}};

/// Only a small part of a large file, unless it has no sections.
std::vector<std::string_view> constants_of(const ElfFile& elf) {
  std::vector<std::string_view> parts;
  for (const Section& section : sections_of(elf)) {
    if (section.name.starts_with(".rodata")) parts.push_back(section.bytes);
  }
  if (!parts.empty()) return parts;
  for (const Segment& segment : elf.segments()) {
    if (segment.type == PT_LOAD && !segment.writable)
      parts.push_back(elf.bytes_at(segment.address));
  }
  return parts;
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
  const auto has = [&](const Telltale& telltale) {
    return std::ranges::any_of(parts, [&](auto bytes) { return has_telltale(bytes, telltale); });
  };
  size_t place = 0;
  while (place < kFrameworks.size() &&
         (!has(kFrameworks.at(place).has) || has(kFrameworks.at(place).lacks))) {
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
