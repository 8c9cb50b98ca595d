#include "harness/analysis/profile/block_coverage.hpp"

#include <algorithm>

namespace harness::profile {
namespace {

std::optional<bool> state_of(const ProbeTable::Function& function, const ProbeTable::Block& block,
                             const std::map<uint64_t, bool>& ran) {
  const auto mark = block.mark ? ran.find(*block.mark) : ran.end();
  // Start-up code clears the marks with the rest of .bss.
  if (mark == ran.end() || (function.may_run_early && !mark->second)) return std::nullopt;
  return mark->second;
}

/// A line has run if any of its blocks has, and has not only if none of them can have.
void cover_line(Profile::Line& line, std::optional<bool> has_run) {
  const bool is_new = !std::exchange(line.is_user, true);
  if (has_run.value_or(false)) {
    line.hits = 1;
  } else if (line.hits != 1U) {
    line.hits = has_run && (is_new || line.hits) ? std::optional<uint64_t>(0) : std::nullopt;
  }
}

}  // namespace

void add_block_coverage(const Module& module, const ProbeTable::Function& function,
                        const std::map<uint64_t, bool>& ran, Profile::Body* body,
                        SourceFiles& files) {
  const std::optional<size_t> index = module.code().function_at(function.address.value_or(0));
  if (!index) return;
  const bool is_folded = body != nullptr && !body->folded.empty();
  uint64_t instructions_run = 0;
  for (const size_t piece : module.pieces_of(*index)) {
    for (const code::Instruction& instruction : module.code().body(piece).instructions) {
      const auto block = std::ranges::upper_bound(function.blocks, instruction.address, {},
                                                  &ProbeTable::Block::end);
      const bool is_in_block =
          block != function.blocks.end() && block->start <= instruction.address;
      if (!is_in_block && !function.blocks.empty()) continue;  // padding
      const std::optional<bool> has_run =
          is_in_block ? state_of(function, *block, ran) : std::nullopt;
      if (has_run.value_or(false)) ++instructions_run;
      const SourceLine location = files.line_at(&module, instruction.address);
      if (location.file != Profile::kNone && !files.is_library(location.file))
        cover_line(files[location], is_folded && has_run.value_or(true) ? std::nullopt : has_run);
    }
  }
  if (body == nullptr) return;
  body->unknown.clear();
  for (const ProbeTable::Block& block : function.blocks) {
    const std::optional<bool> has_run = state_of(function, block, ran);
    if (has_run.value_or(true))
      (has_run ? body->ranges : body->unknown)
          .push_back({block.start, block.end, has_run ? 1U : 0U});
  }
  if (body->unknown.empty()) body->instructions_run = instructions_run;
}

}  // namespace harness::profile
