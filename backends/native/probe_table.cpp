#include "backends/native/probe_table.hpp"

#include <elf.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "harness/binary/unwind_index.hpp"
#include "harness/trace/memory/allocator_symbols.hpp"

namespace harness::native {
namespace {

/// A number that changes when the file is replaced or written.
uint64_t version_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return 0;
  return (static_cast<uint64_t>(status.st_ctim.tv_sec) << 32U) +
         static_cast<uint64_t>(status.st_ctim.tv_nsec) + status.st_ino;
}

uint8_t arguments_used_by(const Allocator& allocator) {
  size_t count = 0;
  for (const Allocator::Argument& argument :
       {allocator.size, allocator.count, allocator.pointer, allocator.pool}) {
    if (argument) count = std::max(count, *argument + 1);
  }
  return static_cast<uint8_t>(count);
}

}  // namespace

uint64_t ProbeTable::File::linked(const CodeArea& area, uint64_t address) const {
  const uint64_t offset = address - area.extent().start + area.extent().offset;
  const auto segment = std::ranges::find_if(segments, [&](const Segment& one) {
    return one.type == PT_LOAD && offset - one.offset < one.file_size;
  });
  return segment != segments.end() ? segment->address + (offset - segment->offset) : address;
}

ProbeTable::File& ProbeTable::file_of(const CodeArea& area) {
  const std::string& path = area.extent().path;
  const auto [known, is_new] = files_.try_emplace(path);
  File& file = known->second;
  const std::optional<ElfFile> elf = is_new ? ElfFile::open(path) : std::nullopt;
  if (!elf) return file;
  file = {.version = version_of(path),
          .module = shared_.modules.add(path),
          .segments = elf->segments(),
          .allocators = trace::find_allocators(*elf, allocators_),
          .other_allocators = trace::find_other_allocators(*elf),
          .functions = indexed_starts(*elf)};
  for (const CodeSymbol& symbol : elf->code_symbols()) {
    if (symbol.name == "main") file.mains.push_back(symbol.address);
    file.functions.push_back(symbol.address);
  }
  std::ranges::sort(file.functions);
  if (!file.allocators.empty()) {
    file.traits = trace::has_glibc_allocator(*elf) ? HasAllocators | IsGlibc : HasAllocators;
  }
  return file;
}

void ProbeTable::forget_changed_files() {
  std::erase_if(files_, [](const auto& entry) {
    const uint64_t version = version_of(entry.first);
    return version != 0 && version != entry.second.version;
  });
}

trace::Site ProbeTable::site_at(const CodeArea* area, uint64_t address) {
  if (area == nullptr) return trace::site_at(0, address);
  const File& file = file_of(*area);
  return trace::site_at(file.module, file.linked(*area, address));
}

bool ProbeTable::is_exposed(File& file, const CodeArea& area, uint64_t address,
                            const ReadCode& read) {
  constexpr uint64_t kMaxBytes = 1U << 16U;
  const uint64_t linked = file.linked(area, address);
  const auto next = std::ranges::upper_bound(file.functions, linked);
  if (next == file.functions.begin()) return false;
  const uint64_t function = *std::prev(next);
  const auto [known, is_new] = file.exposed.try_emplace(function, false);
  if (!is_new) return known->second;
  const uint64_t start = address - (linked - function);
  const uint64_t size = next != file.functions.end() ? *next - function : area.extent().end - start;
  std::string code(std::min(size, kMaxBytes), '\0');
  return known->second = read(start, code.data(), code.size()) && exposes_red_zone(code);
}

// Until it is entered in the table, such a probe has the number of its allocator as its id.
void ProbeTable::add_entry_probes(const File& file, uint64_t linked,
                                  std::vector<MemoryProbe>& probes) const {
  if (std::ranges::count(file.mains, linked) != 0) {
    probes.insert(probes.begin(), {.kind = MemoryProbe::Kind::Main});
  }
  if (const auto found = file.allocators.find(linked); found != file.allocators.end()) {
    const Allocator& allocator = allocators_[found->second];
    probes.insert(probes.begin(), {.kind = MemoryProbe::Kind::Allocator,
                                   .arguments = arguments_used_by(allocator),
                                   .id = static_cast<uint32_t>(found->second),
                                   .allocator = &allocator});
  } else if (const auto other = file.other_allocators.find(linked);
             other != file.other_allocators.end()) {
    probes.insert(probes.begin(), {.kind = MemoryProbe::Kind::OtherAllocator,
                                   .id = static_cast<uint32_t>(other->second)});
  }
}

std::span<const MemoryProbe> ProbeTable::probes_of(const CodeArea& area,
                                                   std::span<const AppInstruction> block,
                                                   const ReadCode& read) {
  File& file = file_of(area);
  const uint64_t start = block.front().address;
  const uint64_t linked = file.linked(area, start);
  const std::array place = {start, file.version, trace::site_at(file.module, linked)};
  std::string key(reinterpret_cast<const char*>(place.data()), sizeof place);
  key.append(block.front().bytes.data(), block.back().end() - start);
  if (const auto known = blocks_.find(key); known != blocks_.end()) return known->second;

  std::vector<MemoryProbe> probes = find_stack_probes(block, is_exposed(file, area, start, read));
  add_entry_probes(file, linked, probes);
  if (probes.empty()) return {};
  for (MemoryProbe& probe : probes) {
    const AppInstruction& cause = block[probe.cause];
    entries_.push_back({.kind = probe.kind,
                        .words = static_cast<uint8_t>(probe.words()),
                        .traits = file.traits,
                        .has_time = probe.has_time(),
                        .offset = probe.offset,
                        .site = trace::site_at(file.module, linked + (cause.address - start)),
                        .value = probe.kind == MemoryProbe::Kind::Call ? cause.end() : probe.id});
    probe.id = static_cast<uint32_t>(entries_.size() - 1);
  }
  return blocks_[std::move(key)] = std::move(probes);
}

}  // namespace harness::native
