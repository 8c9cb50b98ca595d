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
  GapFiller(const Image& image, TextSection& text, std::span<const uint64_t> entries,
            std::vector<Function>& all)
      : image_(image), text_(text), entries_(entries), all_(all) {}

  void fill(std::vector<Function> known) {
    uint64_t done = text_.start;
    for (size_t index = 0; index < known.size(); ++index) {
      Function& function = known[index];
      fill_between(done, function.start);
      if (function.end == function.start) {
        const uint64_t limit = index + 1 < known.size() ? known[index + 1].start : text_.end;
        function.end = measure(function.start, limit, !image_.stripped).end;
      }
      done = function.end;
      all_.push_back(std::move(function));
    }
    fill_between(done, text_.end);
  }

 private:
  [[nodiscard]] bool is_entry(uint64_t address) const {
    return std::ranges::binary_search(entries_, address);
  }

  /// A function that has a name runs on to the next one that has.
  [[nodiscard]] uint64_t next_entry(uint64_t start, uint64_t limit, bool named) const {
    for (auto entry = std::ranges::upper_bound(entries_, start);
         entry != entries_.end() && *entry < limit; ++entry) {
      const bool is_code = text_.spans[text_.span_at(*entry)].content == Content::Code;
      if (is_code && (!named || !labels_at(text_, *entry).empty())) return *entry;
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
    RegisterTracker tracker(image_, text_);
    Sweep sweep(text_, start, limit);
    while (const std::optional<Chunk> chunk = sweep.next()) {
      const bool is_first = chunk->address == start;
      if (chunk->content == Content::Variable && !is_first) break;
      if (chunk->content != Content::Code) {
        const bool aligns = chunk->bytes.size() < 4 && chunk->is_zero();
        if (is_first || (!after_data && !aligns)) extent.end = chunk->end();
        after_data = !aligns && chunk->content == Content::Data;
        flows = flows && !after_data;
        continue;
      }
      if (!is_first && chunk->can_pad()) continue;
      if (!named && !flows && chunk->address > furthest) break;
      const Instruction instruction = tracker.follow(chunk->decoded());
      const isa::Transfer& transfer = instruction.transfer;
      if (tracker.dispatches()) {
        const JumpTable table = read_jump_table(image_, text_, tracker, inside);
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
      extent = {chunk->end(), !flows && (!transfer.target || is_entry(*transfer.target))};
    }
    return extent;
  }

  [[nodiscard]] std::optional<uint64_t> first_code(uint64_t start, uint64_t end) const {
    while (start < end) {
      const uint64_t entry = is_entry(start) ? start : next_entry(start, end, false);
      start = skip_padding(text_, start, entry);
      if (start == end) break;
      const size_t span = text_.span_at(start);
      if (text_.spans[span].content == Content::Code) return start;
      start = text_.span_end(span);
    }
    return std::nullopt;
  }

  /// Linker scripts for firmware often put the constants after the code, in the same section.
  [[nodiscard]] bool may_be_constants(uint64_t start) const {
    if (image_.is_object || !labels_at(text_, start).empty() || is_entry(start)) return false;
    if (text_.mapped) {
      const size_t span = text_.span_at(start);
      return text_.spans[span].start != start ||
             (span > 0 && text_.spans[span - 1].content == Content::Variable);
    }
    return std::ranges::none_of(image_.sections,
                                [](const Section& section) { return section.name == ".rodata"; });
  }

  void fill_between(uint64_t start, uint64_t end) {
    while (const std::optional<uint64_t> code = first_code(start, end)) {
      Function function{.start = *code};
      name_function(function, labels_at(text_, *code), image_);
      const Extent extent = measure(*code, end, !function.guessed);
      const bool is_last = end == text_.end && next_entry(*code, end, false) == end;
      if (is_last && (text_.mapped || !extent.closed) && may_be_constants(*code)) {
        const AddressRange rest{*code, end};
        text_.overlay({&rest, 1}, Content::Variable);
        text_.guessed = text_.guessed || !text_.mapped;
        return;
      }
      start = function.end = extent.end;
      all_.push_back(std::move(function));
    }
  }

  const Image& image_;
  TextSection& text_;
  std::span<const uint64_t> entries_;
  std::vector<Function>& all_;
};

}  // namespace

std::vector<const Symbol*> labels_at(const TextSection& text, uint64_t address) {
  std::vector<const Symbol*> labels;
  for (const Symbol* symbol : text.symbols_at(address)) {
    if (symbol->type == STT_NOTYPE) labels.push_back(symbol);
  }
  return labels;
}

void fill_gaps(const Image& image, TextSection& text, std::span<const uint64_t> entries,
               std::vector<Function> known, std::vector<Function>& all) {
  GapFiller(image, text, entries, all).fill(std::move(known));
}

}  // namespace harness::code
