#include "harness/analysis/code/finder.hpp"

#include <elf.h>

#include "harness/analysis/code/data_guess.hpp"
#include "harness/analysis/code/frames.hpp"
#include "harness/analysis/code/gaps.hpp"
#include "harness/analysis/code/names.hpp"
#include "harness/analysis/code/register_tracker.hpp"
#include "harness/analysis/code/stubs.hpp"

namespace harness::code {
namespace {

/// The functions that symbols start. One whose size is not known ends where it starts.
std::vector<Function> by_symbols(const Image& image, const TextSection& text) {
  std::vector<Function> functions;
  std::vector<const Symbol*> names;
  uint64_t covered = text.start;
  for (size_t next = 0; next < text.symbols.size();) {
    const uint64_t start = text.symbols[next]->address;
    const bool is_code = text.spans[text.span_at(start)].content == Content::Code;
    uint64_t size = 0;
    bool starts = false;
    names.clear();
    for (; next < text.symbols.size() && text.symbols[next]->address == start; ++next) {
      const Symbol& symbol = *text.symbols[next];
      const bool typed = symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
      if (!typed && (symbol.type != STT_NOTYPE || !is_code)) continue;
      names.push_back(&symbol);
      size = std::max(size, std::min(symbol.size, text.end - start));
      // Inside a function that has a size, only a global function starts another without one.
      const bool is_global = symbol.binding != STB_LOCAL;
      starts = starts || size > 0 || (start < covered ? typed && is_global : typed || is_global);
    }
    if (!starts) continue;
    if (start < covered) {
      functions.back().end = start;
      functions.back().overlaps = true;
    }
    covered = std::max(covered, start + size);
    functions.push_back({.start = start, .end = covered});
    name_function(functions.back(), names, image);
  }
  return functions;
}

/// Unwind entries give the extent of what has no symbol, or no size.
std::vector<Function> with_frames(std::vector<Function> named, const Image& image,
                                  const TextSection& text, std::span<const AddressRange> frames) {
  std::vector<Function> all;
  auto next = named.begin();
  const auto first = std::ranges::lower_bound(frames, text.start, {}, &AddressRange::start);
  for (auto frame = first; frame != frames.end() && frame->start < text.end; ++frame) {
    while (next != named.end() && next->start <= frame->start) all.push_back(std::move(*next++));
    const uint64_t end = std::min(frame->end, next != named.end() ? next->start : text.end);
    if (!all.empty() && all.back().start == frame->start && all.back().end == frame->start) {
      all.back().end = end;
    } else if ((all.empty() || all.back().end <= frame->start) &&
               skip_padding(text, frame->start, end) < end) {
      all.push_back({.start = frame->start, .end = end});
      name_function(all.back(), labels_at(text, frame->start), image);
    }
  }
  all.insert(all.end(), std::make_move_iterator(next), std::make_move_iterator(named.end()));
  return all;
}

/// What no function is known to cover, without mere alignment.
std::vector<AddressRange> gaps_of(const TextSection& text, const std::vector<Function>& functions) {
  std::vector<AddressRange> gaps;
  uint64_t start = text.start;
  const auto add = [&](uint64_t end) {
    if (start < end && skip_padding(text, start, end) < end) gaps.push_back({start, end});
  };
  for (const Function& function : functions) {
    add(function.start);
    start = function.end;
  }
  add(text.end);
  return gaps;
}

/// A linker script may fill the room between functions with any word, which is not code.
void set_fill_apart(TextSection& text, const std::vector<Function>& functions) {
  std::vector<AddressRange> fills = gaps_of(text, functions);
  std::erase_if(fills, [&](const AddressRange& gap) {
    return !is_fill(text.from(gap.start).first(static_cast<size_t>(gap.end - gap.start))) ||
           !text.symbols_at(gap.start).empty();
  });
  if (!fills.empty()) text.overlay(fills, Content::Variable);
}

/// Thumb-1 has no branch beyond 2 KiB, so a large function jumps within itself by BL.
bool may_be_far_jump(const TextSection& text, const Chunk& call, uint64_t target) {
  constexpr uint64_t kNearest = 2000;
  constexpr uint64_t kFarthest = 16384;
  const uint64_t distance = std::max(target, call.address) - std::min(target, call.address);
  if (call.set != InstructionSet::Thumb || distance < kNearest || distance > kFarthest ||
      !text.holds(target)) {
    return false;
  }
  return (number_in(text.from(target), 2).value_or(0) & 0xfe00U) != 0xb400;  // PUSH
}

void add_call_targets(const Image& image, const TextSection& text, AddressRange range,
                      std::vector<uint64_t>& targets) {
  constexpr size_t kInstructionsPerWideOne = 50;
  std::vector<uint64_t> far_targets;
  size_t instructions = 0;
  size_t wide = 0;
  RegisterTracker tracker(image, text);
  Sweep sweep(text, range.start, range.end);
  while (const std::optional<Chunk> chunk = sweep.next()) {
    if (chunk->content != Content::Code) continue;
    // Only RISC-V needs registers for an ordinary call.
    const isa::Transfer transfer = image.set == InstructionSet::Riscv64
                                       ? tracker.follow(chunk->decoded()).transfer
                                       : chunk->decoded().transfer;
    ++instructions;
    if (transfer.kind != isa::Transfer::Kind::Call) {
      if (chunk->set == InstructionSet::Thumb && chunk->bytes.size() == 4) ++wide;
      continue;
    }
    if (const Relocation* const relocation =
            text.relocation_in(chunk->address, chunk->bytes.size())) {
      const Link link = image.link_of(*relocation);
      if (link.address && link.section == text.section) targets.push_back(*link.address);
    } else if (transfer.target && transfer.target != chunk->end()) {
      const bool far = image.stripped && may_be_far_jump(text, *chunk, *transfer.target);
      (far ? far_targets : targets).push_back(*transfer.target);
    }
  }
  const bool is_thumb2 = wide * kInstructionsPerWideOne > instructions;
  if (is_thumb2) targets.insert(targets.end(), far_targets.begin(), far_targets.end());
}

class Finder {
 public:
  explicit Finder(Image& image) : image_(image) {}

  std::vector<Function> find() && {
    read_tables();
    std::vector<std::vector<Function>> known;
    for (TextSection& text : image_.text_sections) {
      guess_data(image_, text);
      known.push_back(text.holds_stubs() && !image_.is_object
                          ? find_stubs(image_, text)
                          : with_frames(by_symbols(image_, text), image_, text, frames_));
      if (!image_.is_object) set_fill_apart(text, known.back());
    }
    if (!image_.is_object) find_entries(image_.text_sections, known);
    std::vector<Function> functions;
    for (size_t index = 0; index < known.size(); ++index) {
      TextSection& text = image_.text_sections[index];
      if (image_.is_object) {
        entries_.clear();
        find_entries({&text, 1}, {&known[index], 1});
      }
      const size_t first = functions.size();
      fill_gaps(image_, text, entries_, std::move(known[index]), functions);
      finish(text, std::span(functions).subspan(first));
    }
    link_cold_pieces(functions, image_);
    return functions;
  }

 private:
  void read_tables() {
    if (image_.is_object) return;
    for (const Section& section : image_.sections) {
      if (section.name == ".eh_frame" && frames_.empty()) {
        frames_ = frame_extents(image_.elf, section);
      }
    }
    if (!image_.stripped) return;
    const VectorTable vectors = find_vector_table(image_);
    for (TextSection& text : image_.text_sections)
      text.overlay({&vectors.extent, 1}, Content::Variable);
    entries_ = vectors.handlers;
    for (const TextSection& text : image_.text_sections) {
      if (text.name == ".init" || text.name == ".fini") entries_.push_back(text.start);
    }
    if (image_.elf.entry() != 0) entries_.push_back(image_.code_address(image_.elf.entry()));
    if (frames_.empty() || image_.is_arm()) {
      const std::vector<uint64_t> indexed = indexed_starts(image_.elf);
      entries_.insert(entries_.end(), indexed.begin(), indexed.end());
    }
  }

  /// Calls tell where the functions in the gaps start. A large file is not read whole for the sake
  /// of a few.
  void find_entries(std::span<const TextSection> text_sections,
                    std::span<const std::vector<Function>> known) {
    constexpr uint64_t kBytesReadForOne = 200;
    std::vector<std::vector<AddressRange>> gaps;
    uint64_t missing = 0;
    uint64_t total = 0;
    for (size_t index = 0; index < text_sections.size(); ++index) {
      gaps.push_back(gaps_of(text_sections[index], known[index]));
      for (const AddressRange& gap : gaps.back()) missing += gap.end - gap.start;
      total += text_sections[index].bytes.size();
    }
    for (size_t index = 0; index < text_sections.size(); ++index) {
      const TextSection& text = text_sections[index];
      if (missing * kBytesReadForOne > total) gaps[index] = {{text.start, text.end}};
      for (const AddressRange& gap : gaps[index]) add_call_targets(image_, text, gap, entries_);
    }
    std::ranges::sort(entries_);
    entries_.erase(std::unique(entries_.begin(), entries_.end()), entries_.end());
  }

  static void finish(const TextSection& text, std::span<Function> functions) {
    for (size_t index = 0; index < functions.size(); ++index) {
      Function& function = functions[index];
      const uint64_t next = index + 1 < functions.size() ? functions[index + 1].start : text.end;
      function.section = text.section;
      function.set = text.spans[text.span_at(function.start)].set;
      function.padded_end = skip_padding(text, function.end, next);
    }
  }

  Image& image_;
  std::vector<AddressRange> frames_;
  std::vector<uint64_t> entries_;
};

}  // namespace

std::vector<Function> find_functions(Image& image) { return Finder(image).find(); }

}  // namespace harness::code
