#pragma once

#include <vector>

#include "backends/native/cache/code_cache.hpp"

namespace harness::native {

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

}  // namespace harness::native
