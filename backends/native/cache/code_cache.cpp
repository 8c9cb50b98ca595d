#include "backends/native/cache/code_cache.hpp"

#include <algorithm>
#include <utility>

#include "backends/native/cache/exit_routine.hpp"

namespace harness::native {

CodeCache::CodeCache(const Memory& memory, Instrumentation instrumentation)
    : memory_(memory), tables_address_(memory.tables_address), instrumentation_(instrumentation) {
  const std::string& routine = exit_routine().code;
  for (uint32_t number = 0; number < arenas_.size(); ++number) {
    const auto [address, bytes] = memory.arenas[number];
    arenas_[number] = {address, bytes, number, static_cast<uint32_t>(routine.size())};
    routine.copy(bytes, routine.size());
  }
  Arena& first = arenas_.front();
  lookup_.emplace(*memory.tables, first.address + first.used);
  std::vector<PatchSite> no_sites;
  BlockWriter writer(first, tables_address_, instrumentation_, no_sites);
  writer.write_miss_routine();
  writer.commit();
}

CodeArea* CodeCache::area_at(uint64_t address) const {
  const auto next = live_.upper_bound(address);
  return next != live_.end() && next->second->holds(address) ? next->second : nullptr;
}

bool CodeCache::overlaps(uint64_t start, uint64_t end) const {
  const auto next = live_.upper_bound(start);
  return next != live_.end() && next->second->extent().start < end;
}

Arena& CodeCache::arena_for(uint64_t address) {
  const auto distance = [&](const Arena& arena) {
    return std::max(arena.address, address) - std::min(arena.address, address);
  };
  auto& [first, second] = arenas_;
  return second.address != 0 && distance(second) < distance(first) ? second : first;
}

CodeArea& CodeCache::add_area(CodeArea::Extent extent, uint64_t address, const ReadCode& read) {
  const auto next = live_.upper_bound(address);
  if (next != live_.end()) extent.end = std::min(extent.end, next->second->extent().start);
  if (next != live_.begin() && std::prev(next)->first > extent.start) {
    extent.offset += std::prev(next)->first - extent.start;
    extent.start = std::prev(next)->first;
  }
  if (const auto kept = suspended_.extract(extent)) {
    CodeArea& area = *kept.mapped();
    if (area.is_unchanged(read)) {
      resume(area);
      return area;
    }
    discard(area);
  }
  CodeArea& area = areas_.emplace_back(std::move(extent), arena_for(address));
  live_[area.extent().end] = &area;
  return area;
}

void CodeCache::unlink(CodeArea& area) {
  CodeArea::Branches& branches = area.branches();
  std::vector<PatchSite> no_sites;
  BlockWriter writer(area.arena(), tables_address_, instrumentation_, no_sites);
  const std::span<const CodeArea::KnownPatchSite> patch_sites =
      std::span(branches.patch_sites).subspan(1);
  for (const CodeArea::KnownPatchSite& site : patch_sites) {
    uint32_t& stub = branches.target_at(site.target).stub;
    if (stub != 0) continue;
    stub = writer.offset();
    writer.write_exit(site.target, Exit::Dropped);
  }
  writer.commit();
  for (const CodeArea::KnownPatchSite& site : patch_sites) {
    branches.undone_links.push_back(area.arena().target_of(site.end));
    area.arena().patch(site.end, branches.target_at(site.target).stub);
  }
}

// Only a file's code is likely to come back.
void CodeCache::suspend(CodeArea& area) {
  for (const LookupEntry& entry : area.branches().lookup_entries) lookup_->remove(entry);
  if (area.extent().may_change || area.extent().path.empty()) return discard(area);
  suspended_.emplace(area.extent(), &area);
}

void CodeCache::resume(CodeArea& area) {
  CodeArea::Branches& branches = area.branches();
  for (size_t site = 0; site < branches.undone_links.size(); ++site) {
    area.arena().patch(branches.patch_sites[site + 1].end, branches.undone_links[site]);
  }
  branches.undone_links.clear();
  for (const LookupEntry& entry : branches.lookup_entries) lookup_->add(entry);
  live_[area.extent().end] = &area;
}

void CodeCache::discard(CodeArea& area) {
  live_sites_ -= area.branches().patch_sites.size() - 1;
  area.forget_branches();
  area.forget_bytes();
}

void CodeCache::drop(uint64_t start, uint64_t end) {
  while (overlaps(start, end)) {
    CodeArea& area = *live_.extract(live_.upper_bound(start)).mapped();
    unlink(area);
    suspend(area);
  }
}

void CodeCache::suspend_all() {
  for (const auto& [end, area] : std::exchange(live_, {})) suspend(*area);
}

const Arena* CodeCache::arena_at(uint64_t address) const {
  for (const Arena& arena : arenas_) {
    if (arena.address != 0 && address - arena.address < Arena::kSize) return &arena;
  }
  return nullptr;
}

uint64_t CodeCache::exit_address(uint64_t exit) const {
  return arenas_[exit / Arena::kSize % arenas_.size()].address + exit % Arena::kSize;
}

std::optional<PcMapEntry> CodeCache::pc_map_entry(uint64_t address) const {
  const Arena* const arena = arena_at(address);
  if (arena == nullptr || address - arena->address > arena->used) return std::nullopt;
  const auto offset = static_cast<uint32_t>(address - arena->address);
  const std::optional<PcMapEntry> found = arena->pc_map.find(offset);
  if (!found || !found->has(PcMapEntry::Verbatim)) return found;
  PcMapEntry state = *found;
  std::string_view code(arena->memory + state.offset, offset - state.offset);
  state.address += code.size();
  for (size_t length = 1; !code.empty() && length != 0; code.remove_prefix(length)) {
    length = x86::split(code).bytes.size();
    ++state.executed;
  }
  return state;
}

bool CodeCache::has_changed(uint64_t start, uint64_t end, const ReadCode& read) const {
  for (auto next = live_.upper_bound(start); next != live_.end(); ++next) {
    if (next->second->extent().start < end && next->second->has_changed(read)) return true;
  }
  return false;
}

}  // namespace harness::native
