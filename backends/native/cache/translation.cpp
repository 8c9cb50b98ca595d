#include <vector>

#include "backends/native/cache/code_cache.hpp"

namespace harness::native {
namespace {

/// The most blocks that are translated at a time. A request to the background translator costs far
/// less than a stop.
constexpr int kBlocksPerStop = 48;
constexpr int kBlocksPerRequest = 6;

/// How many instructions after a block are searched for one that overwrites the flags.
constexpr int kLookAhead = 16;

constexpr size_t kMaxTranslationSize = size_t{1} << 20U;

}  // namespace

/// Adds the code at one address to the cache, and the blocks that are likely to follow it.
class CodeCache::Translation {
 public:
  Translation(CodeCache& cache, CodeArea& area, const ReadCode& read, Arrival arrival);

  void add(uint64_t address, bool is_indirect) &&;

  /// Translates a block again whose bytes have changed.
  void renew(uint64_t address) &&;

 private:
  using Target = CodeArea::Target;

  void read_block(uint64_t address);
  [[nodiscard]] bool are_flags_dead_at(uint64_t address) const;
  [[nodiscard]] std::optional<size_t> find_dead_flags() const;
  BlockPlan plan_block(uint64_t address);
  void write_block(uint64_t address);
  uint32_t write_redirect(uint64_t address);
  void write_from(uint64_t address, bool needs_lookup_entry);
  void write_stubs();
  void unroll_loops();
  void publish(std::optional<uint64_t> in_use);

  CodeCache& cache_;
  CodeArea& area_;
  CodeArea::Branches& branches_;
  const ReadCode& read_;
  std::vector<PatchSite> patch_sites_;
  BlockWriter writer_;
  int budget_;
  std::vector<AppInstruction> block_;
  std::vector<uint64_t> worklist_;
  std::vector<Target*> written_;
  std::vector<LookupEntry> lookup_entries_;
  std::vector<size_t> loops_;  // the patch sites of blocks that branch to themselves
};

CodeCache::Translation::Translation(CodeCache& cache, CodeArea& area, const ReadCode& read,
                                    Arrival arrival)
    : cache_(cache),
      area_(area),
      branches_(area.branches()),
      read_(read),
      writer_(area.arena(), cache.tables_address_, cache.instrumentation_, patch_sites_),
      // Code that may change can lie next to data, or next to code that is not yet complete.
      budget_(area.extent().may_change      ? 1
              : arrival == Arrival::Polling ? kBlocksPerRequest
                                            : kBlocksPerStop) {
  block_.reserve(kMaxBlockLength);
  if (area.extent().may_change) area.forget_bytes();
}

// Code that may change is checked again after each store, which may have been into it.
void CodeCache::Translation::read_block(uint64_t address) {
  std::string_view code = area_.bytes_at(address, read_);
  block_.clear();
  while (block_.size() < kMaxBlockLength) {
    const AppInstruction next(address, code);
    if (next.stands_alone() && !block_.empty()) return;
    block_.push_back(next);
    if (next.kind != AppInstruction::Kind::Plain) return;
    if (area_.extent().may_change && next.may_store()) return;
    address = next.end();
    code.remove_prefix(next.bytes.size());
  }
}

bool CodeCache::Translation::are_flags_dead_at(uint64_t address) const {
  if (area_.extent().may_change) return false;
  std::string_view code;
  for (int left = kLookAhead; left > 0; --left) {
    if (code.empty()) code = area_.bytes_at(address, read_);
    const AppInstruction next(address, code);
    if (next.flags != AppInstruction::Flags::Keeps)
      return next.flags == AppInstruction::Flags::Overwrites;
    const bool leads_on =
        next.kind == AppInstruction::Kind::Jump || next.kind == AppInstruction::Kind::Call;
    if (next.kind != AppInstruction::Kind::Plain && !leads_on) return false;
    address = leads_on ? next.target : next.end();
    code.remove_prefix(leads_on ? code.size() : next.bytes.size());
  }
  return false;
}

// The flags are clobbered just before the program overwrites them, so that the handler of an
// earlier fault sees the program's own flags.
std::optional<size_t> CodeCache::Translation::find_dead_flags() const {
  for (size_t index = 0; index < block_.size(); ++index) {
    if (block_[index].flags == AppInstruction::Flags::Overwrites) return index;
  }
  const AppInstruction& last = block_.back();
  const bool leads_on =
      last.kind == AppInstruction::Kind::Jump || last.kind == AppInstruction::Kind::Call;
  if (last.flags == AppInstruction::Flags::Reads ||
      (last.kind != AppInstruction::Kind::Plain && !leads_on) ||
      !are_flags_dead_at(leads_on ? last.target : last.end())) {
    return std::nullopt;
  }
  return block_.size() - 1;
}

BlockPlan CodeCache::Translation::plan_block(uint64_t address) {
  read_block(address);
  ProbePlanner* const planner =
      block_.back().has_translation() ? cache_.instrumentation_.probes : nullptr;
  return {.instructions = block_,
          .id = static_cast<uint32_t>(cache_.logged_.size()),
          .is_marker = block_.back().kind == AppInstruction::Kind::Marker,
          .may_change = area_.extent().may_change,
          .dead_flags = cache_.instrumentation_.logs_blocks ? std::nullopt : find_dead_flags(),
          .probes = planner != nullptr ? planner->probes_of(area_, block_, read_)
                                       : std::span<const MemoryProbe>()};
}

void CodeCache::Translation::write_block(uint64_t address) {
  const BlockPlan plan = plan_block(address);
  const AppInstruction& last = block_.back();
  const bool logs = cache_.instrumentation_.logs_blocks;
  if ((logs || plan.is_marker) && last.has_translation()) {
    cache_.descriptions_.push_back(nullptr);
    cache_.logged_.push_back(
        {&area_, address, std::string(block_.front().bytes.data(), last.end() - address)});
  }
  writer_.write_block(plan);
  if (writer_.can_unroll(plan)) loops_.push_back(patch_sites_.size() - 1);
  --budget_;
}

uint32_t CodeCache::Translation::write_redirect(uint64_t address) {
  writer_.write_link(address);
  return patch_sites_.back().code = writer_.offset();
}

// Blocks are laid out in the program's order for as long as each falls through to the next.
void CodeCache::Translation::write_from(uint64_t address, bool needs_lookup_entry) {
  for (bool is_first = true;; is_first = false) {
    const bool has_room = is_first || budget_ > -kBlocksPerStop;
    if (needs_lookup_entry && !has_room) return;  // a lookup entry must be followed by code
    Target& target = branches_.target_at(address);
    if (needs_lookup_entry && !std::exchange(target.has_lookup_entry, true)) {
      lookup_entries_.push_back(writer_.write_lookup_entry(address));
    } else if (target.code != 0 && (is_first || needs_lookup_entry)) {
      return;
    }
    if (target.code != 0 || !has_room) return writer_.write_link(address);
    target.code = writer_.offset();
    written_.push_back(&target);
    if (area_.extent().may_change && target.redirect == 0)
      target.redirect = write_redirect(address);
    write_block(address);

    const AppInstruction& last = block_.back();
    if (last.kind == AppInstruction::Kind::Jump || last.kind == AppInstruction::Kind::Conditional)
      worklist_.push_back(last.target);
    if (last.kind == AppInstruction::Kind::Jump ||
        last.kind == AppInstruction::Kind::IndirectJump ||
        last.kind == AppInstruction::Kind::Return || !last.has_translation()) {
      return;
    }
    address = last.end();
    needs_lookup_entry =
        last.kind == AppInstruction::Kind::Call || last.kind == AppInstruction::Kind::IndirectCall;
    // A system call may unmap the code, so what follows is reached by a link, which can be undone.
    if (last.kind == AppInstruction::Kind::SystemCall && area_.holds(address))
      worklist_.push_back(address);
    if (!area_.holds(address) || area_.extent().may_change ||
        last.kind == AppInstruction::Kind::Trap || last.kind == AppInstruction::Kind::SystemCall) {
      if (!needs_lookup_entry) writer_.write_link(address);
      return;
    }
  }
}

// The first iteration stays in line, since many loops run only once.
void CodeCache::Translation::unroll_loops() {
  for (const size_t site : loops_) {
    patch_sites_[site].code = writer_.offset();
    writer_.write_unrolled(plan_block(patch_sites_[site].target));
  }
}

void CodeCache::Translation::write_stubs() {
  for (const PatchSite& site : patch_sites_) {
    Target& target = branches_.target_at(site.target);
    if (target.code != 0 || target.stub != 0) continue;
    target.stub = writer_.offset();
    writer_.write_lookup(site.target);
  }
}

// Other threads may run the new code as soon as anything leads to it, so linking comes last.
void CodeCache::Translation::publish(std::optional<uint64_t> in_use) {
  write_stubs();
  writer_.commit();
  const Arena& arena = area_.arena();
  std::vector<CodeArea::KnownPatchSite>& known = branches_.patch_sites;
  for (const PatchSite& site : patch_sites_) {
    Target& target = branches_.target_at(site.target);
    arena.patch(site.end, site.code != 0     ? site.code
                          : target.code != 0 ? target.code
                                             : target.stub);
    known.push_back({site.target, site.end, target.waiting});
    if (target.code == 0) target.waiting = static_cast<uint32_t>(known.size() - 1);
  }
  cache_.live_sites_ += patch_sites_.size();
  for (Target* const target : written_) {
    for (uint32_t site = std::exchange(target->waiting, 0); site != 0; site = known[site].earlier) {
      arena.patch(known[site].end, target->code);
    }
  }
  for (LookupEntry& lookup_entry : lookup_entries_) {
    lookup_entry.is_in_use = lookup_entry.target == in_use;
    cache_.lookup_->add(lookup_entry);
    branches_.lookup_entries.push_back(lookup_entry);
  }
}

void CodeCache::Translation::add(uint64_t address, bool is_indirect) && {
  // A direct branch uses the lookup entry only once, since it is about to be linked.
  const bool is_direct = branches_.target_at(address).waiting != 0;
  write_from(address, is_indirect);
  for (size_t next = 0; next < worklist_.size() && budget_ > 0; ++next) {
    if (area_.holds(worklist_[next])) write_from(worklist_[next], false);
  }
  unroll_loops();
  publish(is_direct ? std::nullopt : std::optional(address));
}

// Lookup entries and links still lead to the first translation, which redirects them to the newest.
void CodeCache::Translation::renew(uint64_t address) && {
  Target& target = branches_.target_at(address);
  const uint32_t first = std::exchange(target.code, 0);
  const uint32_t newest = writer_.offset();
  write_from(address, false);
  target.code = first;
  publish(std::nullopt);
  area_.arena().patch(target.redirect, newest);
}

uint64_t CodeCache::translate(CodeArea& area, uint64_t address, Arrival arrival,
                              const ReadCode& read) {
  const Arena& arena = area.arena();
  const CodeArea::Target& known = area.branches().target_at(address);
  const bool is_indirect = arrival == Arrival::Indirect || arrival == Arrival::Polling;
  const bool is_stale = arrival == Arrival::Changed && known.redirect != 0;
  if (known.code != 0 && (known.has_lookup_entry || !is_indirect) && !is_stale)
    return arena.address + known.code;
  // The remaining space is reserved for the exit stubs that dropping every area would need.
  if (arena.used + live_sites_ * BlockWriter::kExitSize > Arena::kSize - kMaxTranslationSize)
    throw Full();
  Translation translation(*this, area, read, arrival);
  is_stale ? std::move(translation).renew(address)
           : std::move(translation).add(address, is_indirect);
  return arena.address + known.code;
}

}  // namespace harness::native
