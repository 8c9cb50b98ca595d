#include "harness/analysis/code/gaps.hpp"

#include <elf.h>

#include "harness/analysis/code/jump_table.hpp"
#include "harness/analysis/code/names.hpp"

namespace harness::code {
namespace {

struct Extent {
  uint64_t end = 0;
  bool closed = false;  ///< it ends with a return, or with a jump to an entry
};

class GapFiller {
 public:
  GapFiller(const Image& image, Region& region, std::span<const uint64_t> entries,
            std::vector<Function>& all)
      : image_(image), region_(region), entries_(entries), all_(all) {}

  void fill(std::vector<Function> known) {
    uint64_t done = region_.start;
    for (size_t index = 0; index < known.size(); ++index) {
      Function& function = known[index];
      fill_between(done, function.start);
      if (function.end == function.start) {
        const uint64_t limit = index + 1 < known.size() ? known[index + 1].start : region_.end;
        function.end = measure(function.start, limit, !image_.stripped).end;
      }
      done = function.end;
      all_.push_back(std::move(function));
    }
    fill_between(done, region_.end);
  }

 private:
  [[nodiscard]] bool is_entry(uint64_t address) const {
    return std::ranges::binary_search(entries_, address);
  }

  /// A function that has a name runs on to the next one that has.
  [[nodiscard]] uint64_t next_entry(uint64_t start, uint64_t limit, bool named) const {
    for (auto entry = std::ranges::upper_bound(entries_, start);
         entry != entries_.end() && *entry < limit; ++entry) {
      const bool is_code = region_.spans[region_.span_at(*entry)].content == Content::Code;
      if (is_code && (!named || !labels_at(region_, *entry).empty())) return *entry;
    }
    return limit;
  }

  /// Without a name, a function ends where no branch leads further, and its literal pool with it.
  [[nodiscard]] Extent measure(uint64_t start, uint64_t gap_end, bool named) const {
    const uint64_t limit = next_entry(start, gap_end, named);
    const auto inside = [&](uint64_t target) { return target > start && target < limit; };
    Extent extent{start};
    uint64_t furthest = start;
    bool flows = true;
    bool after_data = false;
    Tracker tracker(image_, region_);
    Sweep sweep(region_, start, limit);
    while (const std::optional<Piece> piece = sweep.next()) {
      const bool is_first = piece->address == start;
      if (piece->content == Content::Variable && !is_first) break;
      if (piece->content != Content::Code) {
        const bool aligns = piece->bytes.size() < 4 && piece->is_zero();
        if (is_first || (!after_data && !aligns)) extent.end = piece->end();
        after_data = !aligns && piece->content == Content::Data;
        flows = flows && !after_data;
        continue;
      }
      if (!is_first && piece->can_pad()) continue;
      if (!named && !flows && piece->address > furthest) break;
      const Instruction instruction = tracker.follow(piece->decoded());
      const isa::Transfer& transfer = instruction.transfer;
      if (tracker.dispatches()) {
        const JumpTable table = read_jump_table(image_, region_, tracker, inside);
        for (const uint64_t target : table.targets) furthest = std::max(furthest, target);
        if (table.targets.empty() && looks_like_switch(image_, instruction, tracker.result())) {
          furthest = limit;
        }
      } else if (inside(transfer.target.value_or(0))) {
        // What is called and is no entry is the target of one of Thumb-1's far jumps.
        furthest = std::max(furthest, transfer.target.value_or(0));
      }
      flows = continues(transfer);
      after_data = false;
      extent = {piece->end(), !flows && (!transfer.target || is_entry(*transfer.target))};
    }
    return extent;
  }

  [[nodiscard]] std::optional<uint64_t> first_code(uint64_t start, uint64_t end) const {
    while (start < end) {
      const uint64_t entry = is_entry(start) ? start : next_entry(start, end, false);
      start = skip_padding(region_, start, entry);
      if (start == end) break;
      const size_t span = region_.span_at(start);
      if (region_.spans[span].content == Content::Code) return start;
      start = region_.span_end(span);
    }
    return std::nullopt;
  }

  /// Linker scripts for firmware often put the constants after the code, in the same section.
  [[nodiscard]] bool may_be_constants(uint64_t start) const {
    if (image_.is_object || !labels_at(region_, start).empty() || is_entry(start)) return false;
    if (region_.mapped) {
      const size_t span = region_.span_at(start);
      return region_.spans[span].start != start ||
             (span > 0 && region_.spans[span - 1].content == Content::Variable);
    }
    return std::ranges::none_of(image_.sections,
                                [](const Section& section) { return section.name == ".rodata"; });
  }

  void fill_between(uint64_t start, uint64_t end) {
    while (const std::optional<uint64_t> code = first_code(start, end)) {
      Function function{.start = *code};
      name_function(function, labels_at(region_, *code), image_);
      const Extent extent = measure(*code, end, !function.guessed);
      const bool is_last = end == region_.end && next_entry(*code, end, false) == end;
      if (is_last && (region_.mapped || !extent.closed) && may_be_constants(*code)) {
        const AddressRange rest{*code, end};
        region_.overlay({&rest, 1}, Content::Variable);
        region_.guessed = region_.guessed || !region_.mapped;
        return;
      }
      start = function.end = extent.end;
      all_.push_back(std::move(function));
    }
  }

  const Image& image_;
  Region& region_;
  std::span<const uint64_t> entries_;
  std::vector<Function>& all_;
};

}  // namespace

std::vector<const Symbol*> labels_at(const Region& region, uint64_t address) {
  std::vector<const Symbol*> labels;
  for (const Symbol* symbol : region.symbols_at(address)) {
    if (symbol->type == STT_NOTYPE) labels.push_back(symbol);
  }
  return labels;
}

void fill_gaps(const Image& image, Region& region, std::span<const uint64_t> entries,
               std::vector<Function> known, std::vector<Function>& all) {
  GapFiller(image, region, entries, all).fill(std::move(known));
}

}  // namespace harness::code
