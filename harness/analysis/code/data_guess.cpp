#include "harness/analysis/code/data_guess.hpp"

#include <elf.h>

#include "harness/analysis/code/jump_table.hpp"
#include "harness/isa/aarch64/fields.hpp"

namespace harness::code {
namespace {

using Kind = isa::Transfer::Kind;

void guess_aarch64(TextSection& text) {
  std::vector<AddressRange> literals;
  for (uint64_t address = text.start; address + 4 <= text.end; address += 4) {
    const std::span<const uint8_t> bytes = text.from(address).first(4);
    if (!isa::aarch64::is_literal_load(isa::little_endian(bytes))) continue;
    const isa::Instruction load = isa::decode(InstructionSet::Aarch64, address, bytes);
    if (!load.memory.loads || text.relocation_in(address, 4) != nullptr) continue;
    const std::optional<uint64_t> literal = load.relative_address();
    if (literal && text.holds(*literal))
      literals.push_back({*literal, *literal + load.memory.size});
  }
  std::ranges::sort(literals, {}, &AddressRange::start);
  text.overlay(literals, Content::Data);
}

/// Reads a text section from end to end. A pool mostly follows the loads from it, so it is known by
/// the time it is reached; a second reading also knows what the first found behind itself.
class ArmGuess {
 public:
  ArmGuess(const Image& image, TextSection& text)
      : image_(image), text_(text), lasting_(text.bytes.size() / 2 + 2) {
    for (const Symbol* symbol : text.symbols) {
      if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC) {
        lasting_[place(symbol->address)] |= symbol->thumb ? kThumbEntry : kArmEntry;
      }
    }
    if (const uint64_t entry = image.elf.entry(); !image.is_object && text.holds(entry)) {
      lasting_[place(entry)] |= entry % 2 != 0 ? kThumbEntry : kArmEntry;
    }
    for (size_t index = 0; index < text.spans.size(); ++index) {
      if (text.spans[index].content != Content::Variable) continue;
      variables_.push_back({text.spans[index].start, text.span_end(index)});
      mark_data(lasting_, variables_.back());
    }
    text.spans = {{text.start, Content::Code, image.set}};
  }

  void run() {
    read();
    text_.spans = read();
    text_.overlay(variables_, Content::Variable);
  }

 private:
  static constexpr uint8_t kData = 1;
  static constexpr uint8_t kArmEntry = 2;
  static constexpr uint8_t kThumbEntry = 4;
  static constexpr uint8_t kJumpedTo = 8;

  [[nodiscard]] size_t place(uint64_t address) const {
    return static_cast<size_t>(address - text_.start) / 2;
  }

  void mark_data(std::vector<uint8_t>& marks, AddressRange range) const {
    for (uint64_t at = range.start & ~uint64_t{1}; at < range.end && text_.holds(at); at += 2) {
      marks[place(at)] |= kData;
    }
  }

  /// Most ARM instructions are unconditional, and so have a top byte that is rare in Thumb code.
  [[nodiscard]] InstructionSet set_by_looks(uint64_t address, InstructionSet last) const {
    const std::span<const uint8_t> bytes = text_.from(address);
    if (address % 4 != 0 || bytes.size() < 4) return InstructionSet::Thumb;
    if (bytes[0] == 0x78 && bytes[1] == 0x47) return InstructionSet::Thumb;  // BX PC
    unsigned plain = 0;
    unsigned unconditional = 0;
    for (size_t top = 3; top < std::min<size_t>(bytes.size(), 32); top += 4) {
      if (bytes[top] >= 0xe0 && bytes[top] <= 0xe5) ++plain;
      const bool is_simd_or_preload = bytes[top] >= 0xf2 && bytes[top] <= 0xf5;
      if (bytes[top] >> 4U == 0xe || is_simd_or_preload) ++unconditional;
    }
    const bool starts_well = bytes[3] >= 0xe0;
    const bool arm = last == InstructionSet::Arm ? plain >= 2 || (starts_well && bytes[3] < 0xf0)
                                                 : plain >= 3 && unconditional >= 6 && starts_well;
    return arm ? InstructionSet::Arm : InstructionSet::Thumb;
  }

  [[nodiscard]] InstructionSet set_at(uint64_t address, InstructionSet last, bool flows_in) const {
    const uint8_t mark = marks_[place(address)];
    if (image_.set == InstructionSet::Thumb || (mark & kThumbEntry) != 0 || address % 4 != 0) {
      return InstructionSet::Thumb;
    }
    if ((mark & kArmEntry) != 0) return InstructionSet::Arm;
    return flows_in || (mark & kJumpedTo) != 0 ? last : set_by_looks(address, last);
  }

  void note_table(const RegisterTracker& tracker, const Instruction& jump) {
    constexpr uint64_t kFarthest = 8;  // a default branch or padding may come first
    const uint64_t after = jump.end();
    const Value& value = tracker.result();
    // `add pc, pc, index` leads into the code that follows it, whatever that looks like.
    if (value.based && !value.source && value.number - after <= kFarthest) {
      marks_[place(after)] |= kJumpedTo;
    }
    if (value.source.value_or(0) - after > kFarthest) return;
    const JumpTable table = read_jump_table(image_, text_, tracker,
                                            [&](uint64_t target) { return text_.holds(target); });
    mark_data(marks_, table.extent);
    for (const uint64_t target : table.targets) marks_[place(target)] |= kJumpedTo;
  }

  void note(const RegisterTracker& tracker, const Instruction& instruction) {
    if (const std::optional<AddressRange> literal = tracker.literal()) {
      mark_data(literal->start > instruction.address ? marks_ : lasting_, *literal);
    }
    if (tracker.dispatches()) note_table(tracker, instruction);
    const isa::Transfer& transfer = instruction.transfer;
    if (!transfer.target || !text_.holds(*transfer.target) ||
        text_.relocation_in(instruction.address, instruction.bytes.size()) != nullptr) {
      return;
    }
    const size_t target = place(*transfer.target);
    const bool thumb = (instruction.set == InstructionSet::Thumb) != transfer.switches_mode;
    const bool by_register = !tracker.last().transfer.target;
    if (transfer.switches_mode || (transfer.kind == Kind::Call && !by_register)) {
      if ((marks_[target] & (kArmEntry | kThumbEntry)) != 0) return;
      // What was itself misread may look like a call.
      if (!thumb && set_by_looks(*transfer.target, InstructionSet::Arm) != InstructionSet::Arm)
        return;
      marks_[target] |= thumb ? kThumbEntry : kArmEntry;
      lasting_[target] |= thumb ? kThumbEntry : kArmEntry;
    } else if (*transfer.target - instruction.address < kNear) {
      marks_[target] |= kJumpedTo;
    }
  }

  std::vector<Span> read() {
    marks_ = lasting_;
    std::vector<Span> spans;
    RegisterTracker tracker(image_, text_);
    InstructionSet set = image_.set;
    bool flows_in = false;
    for (uint64_t address = text_.start; address < text_.end;) {
      const size_t here = place(address);
      const std::span<const uint8_t> bytes = text_.from(address);
      size_t length = 0;
      if ((marks_[here] & kData) == 0) {
        set = set_at(address, set, flows_in);
        length = isa::instruction_length(set, bytes);
        if (length == 4 && (marks_[here + 1] & (kData | kThumbEntry)) != 0) length = 0;
      }
      const Content content = length == 0 ? Content::Data : Content::Code;
      if (spans.empty() || spans.back().content != content || spans.back().set != set) {
        spans.push_back({address, content, set});
      }
      if (length == 0) {
        flows_in = false;
        address += 2;
        continue;
      }
      const Chunk chunk{address, bytes.first(length), content, set};
      const Instruction instruction = tracker.follow(chunk.decoded());
      if (isa::is_branch(instruction.transfer) || tracker.literal()) note(tracker, instruction);
      flows_in = (flows_in || !chunk.can_pad()) && continues(instruction.transfer);
      address += length;
    }
    return spans;
  }

  static constexpr uint64_t kNear = 4096;

  const Image& image_;
  TextSection& text_;
  std::vector<uint8_t> lasting_;  // for each halfword
  std::vector<uint8_t> marks_;    // those, and what this reading has found ahead
  std::vector<AddressRange> variables_;
};

}  // namespace

VectorTable find_vector_table(const Image& image) {
  constexpr size_t kSystemEntries = 16;
  constexpr size_t kMostEntries = 512;
  constexpr size_t kChecksum = 7;  // a reserved entry, which NXP's boot code uses
  if (!image.is_arm() || image.is_object || image.elf.needs_linux()) return {};
  for (const Section& section : image.sections) {
    const auto entry = [&](size_t index) {
      return image.read(section.address + 4 * index, 4).value_or(0);
    };
    if (!section.allocated() || section.bytes.size() < 8 || entry(0) % 4 != 0) continue;
    VectorTable table{.extent = {section.address, section.address}};
    for (size_t index = 1; index < std::min(section.bytes.size() / 4, kMostEntries); ++index) {
      const uint64_t handler = entry(index);
      if (handler % 2 != 0 && image.text_at(handler - 1) != nullptr) {
        table.handlers.push_back(handler - 1);
      } else if (index == 1 || (handler != 0 && index != kChecksum)) {
        break;
      }
      if (handler != 0 || index < kSystemEntries)
        table.extent.end = section.address + 4 * index + 4;
      // Code may follow a table that is cut short.
      if (std::ranges::count(table.handlers, section.address + 4 * index + 4) != 0) break;
    }
    if (!table.handlers.empty()) return table;
  }
  return {};
}

void guess_data(const Image& image, TextSection& text) {
  if (text.mapped || !(image.is_arm() || image.set == InstructionSet::Aarch64)) return;
  text.guessed = true;
  if (image.is_arm()) {
    ArmGuess(image, text).run();
  } else {
    guess_aarch64(text);
  }
}

}  // namespace harness::code
