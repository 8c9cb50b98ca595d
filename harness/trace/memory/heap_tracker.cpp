#include "harness/trace/memory/heap_tracker.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace harness::trace {
namespace {

uint64_t argument(const HeapTracker::Call& call, const Allocator::Argument& index,
                  uint64_t absent) {
  return index ? call.arguments[*index] : absent;
}

uint64_t size_of(const HeapTracker::Call& call, uint64_t mask) {
  const Allocator& allocator = *call.allocator;
  uint64_t size = 0;
  const bool wraps = __builtin_mul_overflow(argument(call, allocator.size, 1) & mask,
                                            argument(call, allocator.count, 1) & mask, &size);
  return wraps ? UINT64_MAX : size * allocator.unit;
}

}  // namespace

HeapTracker::HeapTracker(MemoryTable& table, uint32_t program, uint64_t impossible)
    : table_(table), impossible_(impossible) {
  add_process({.program = program});
}

void HeapTracker::add_process(const ProcessRecord& first) {
  ProcessRecord* const shared = table_.processes.add();
  record_ = shared != nullptr ? shared : &spare_record_;
  process_ = table_.processes.number_of(record_) - 1;  // UINT32_MAX for the spare record
  *record_ = first;
}

void HeapTracker::start_child() {
  add_process({.program = record_->program,
               .sees_heap = record_->sees_heap,
               .has_glibc = record_->has_glibc,
               .mapped_directly = record_->mapped_directly,
               .bypassed_by = record_->bypassed_by});
  sites_ = {};
  for (LiveBlocks& blocks : blocks_) {
    for (LiveBlock block : blocks.take_all()) {
      block.site = &site_of(block.site->is_pool, block.site->chain);
      add(block);
    }
  }
}

size_t HeapTracker::ChainHash::operator()(const HeapSite::Chain& chain) const noexcept {
  uint64_t hash = 0;
  for (const Site site : chain) hash = std::rotl(hash, 11) + site;
  return static_cast<size_t>(hash ^ hash >> 32U);
}

HeapSite& HeapTracker::site_of(bool is_pool, const HeapSite::Chain& chain) {
  auto& sites = sites_[is_pool ? 1 : 0];
  if (const auto known = sites.find(chain); known != sites.end()) return *known->second;
  HeapSite* const site = table_.sites.add();
  if (site == nullptr) return spare_sites_[is_pool ? 1 : 0];
  *site = {.process = process_, .is_pool = is_pool, .chain = chain};
  return *(sites[chain] = site);
}

void HeapTracker::update_at_peak(HeapSite& site) {
  const uint64_t peaks = record_->heaps[site.is_pool ? 1 : 0].peaks;
  if (std::exchange(site.peaks, peaks) != peaks) site.at_peak = site.live;
}

void HeapTracker::add(const LiveBlock& block) {
  HeapSite& site = *block.site;
  const uint64_t address = block.address;
  HeapRecord& heap = record_->heaps[site.is_pool ? 1 : 0];
  const LiveBlock before = blocks_[site.is_pool ? 1 : 0].add(block);
  if (before.address != 0) {  // it was freed in a way that nobody named
    if (before.size != 0) ++heap.reused;
    remove(before);
  }
  update_at_peak(site);
  site.live += block.size;
  ++site.live_blocks;
  heap.start = heap.start == 0 ? address : std::min(heap.start, address);
  heap.end = std::max(heap.end, address + block.size);
  heap.live += block.size;
  if (heap.live <= heap.peak) return;
  heap.peak = heap.live;
  ++heap.peaks;
}

AddressRange HeapTracker::block_around(uint64_t address) const {
  AddressRange found;
  for (size_t index = 0; index < blocks_.size();
       ++index) {  // a pool may lie in a block of the heap
    const HeapRecord& heap = record_->heaps[index];
    if (address < heap.start || address >= heap.end) continue;
    const AddressRange block = blocks_[index].around(address);
    if (block.start >= found.start) found = block;
  }
  return found;
}

void HeapTracker::remove(const LiveBlock& block) {
  HeapSite& site = *block.site;
  update_at_peak(site);
  site.live -= block.size;
  --site.live_blocks;
  record_->heaps[site.is_pool ? 1 : 0].live -= block.size;
}

void HeapTracker::begin(Call& call) {
  const Allocator& allocator = *call.allocator;
  LiveBlocks& blocks = blocks_[allocator.is_pool ? 1 : 0];
  if (allocator.frees && !allocator.pointer) {
    for (const LiveBlock& block : blocks.take_all()) {
      if (block.pool == 0 || argument(call, allocator.pool, block.pool) == block.pool) {
        remove(block);
      } else {
        blocks.add(block);
      }
    }
  }
  const uint64_t address = argument(call, allocator.pointer, 0);
  if (address == 0) return;
  call.resized = blocks.take(address);
  if (call.resized.address != 0) {
    remove(call.resized);
  } else if (allocator.is_pool || !record_->has_glibc) {
    ++record_->heaps[allocator.is_pool ? 1 : 0].strays;
  }
}

void HeapTracker::end(const Call& call, uint64_t address) {
  const Allocator& allocator = *call.allocator;
  if (allocator.frees) return;
  HeapRecord& heap = record_->heaps[allocator.is_pool ? 1 : 0];
  // A pool may take an int, and then the rest of its register can hold anything.
  const uint64_t size = size_of(call, allocator.is_pool ? UINT32_MAX : UINT64_MAX);
  if (address == 0) {
    if (size == 0) return;
    if (size < impossible_) ++heap.failures;
    if (call.resized.address != 0) add(call.resized);
    return;
  }
  HeapSite& site = site_of(allocator.is_pool, call.chain);
  if (size != size_of(call, UINT64_MAX)) ++heap.halved;
  ++heap.allocations;
  ++site.allocations;
  site.bytes += size;
  add({address, size, argument(call, allocator.pool, 0), &site});
}

}  // namespace harness::trace
