#include "harness/analysis/code/jump_table.hpp"

#include <array>

#include "harness/isa/bits.hpp"

namespace harness::code {
namespace {

using namespace std::string_view_literals;

struct CaseHelper {
  std::string_view name;
  std::string_view start;  ///< of its code, which tells it in a stripped file
  uint8_t width;
  bool is_signed;
};

constexpr std::array<CaseHelper, 5> kCaseHelpers = {{
    {"__gnu_thumb1_case_uqi", "\x02\xb4\x71\x46\x49\x08\x49\x00\x09\x5c"sv, 1, false},
    {"__gnu_thumb1_case_sqi", "\x02\xb4\x71\x46\x49\x08\x49\x00\x09\x56"sv, 1, true},
    {"__gnu_thumb1_case_uhi", "\x03\xb4\x71\x46\x49\x08\x40\x00\x49\x00\x09\x5a"sv, 2, false},
    {"__gnu_thumb1_case_shi", "\x03\xb4\x71\x46\x49\x08\x40\x00\x49\x00\x09\x5e"sv, 2, true},
    {"__gnu_thumb1_case_si", "\x03\xb4\x71\x46\x02\x31\x89\x08"sv, 4, true},
}};

constexpr uint64_t kMostUncheckedCases = 4096;

/// The branch leads into a row of branches, or of equal pieces of code.
JumpTable row_of_code(const Image& image, const RegisterTracker& tracker,
                      const std::function<bool(uint64_t)>& accept) {
  const Value& value = tracker.result();
  JumpTable table;
  for (uint64_t index = 0; value.shift > 0 && index < tracker.cases().value_or(0); ++index) {
    const uint64_t target = image.code_address(value.number + (index << value.shift));
    if (!accept(target)) return {};
    table.targets.push_back(target);
  }
  return table;
}

}  // namespace

Value inline_table(uint64_t address, uint8_t width, bool is_signed) {
  return {.number = address,
          .based = true,
          .shift = 1,
          .width = width,
          .is_signed = is_signed,
          .indexed = true,
          .source = address};
}

std::optional<Value> case_helper_table(const Image& image, const TextSection& text,
                                       const Instruction& call) {
  if (call.set != InstructionSet::Thumb || call.transfer.kind != isa::Transfer::Kind::Call) {
    return std::nullopt;
  }
  const Relocation* const relocation = text.relocation_in(call.address, call.bytes.size());
  const std::string_view name = relocation != nullptr ? image.link_of(*relocation).name : "";
  const std::string_view code = image.elf.bytes_at(call.transfer.target.value_or(0));
  for (const CaseHelper& helper : kCaseHelpers) {
    if (name != helper.name && !code.starts_with(helper.start)) continue;
    const uint64_t after = call.end();
    if (helper.width < 4) return inline_table(after, helper.width, helper.is_signed);
    Value words = inline_table((after + 2) & ~uint64_t{3}, helper.width, helper.is_signed);
    words.shift = 0;
    return words;
  }
  return std::nullopt;
}

bool looks_like_switch(const Image& image, const Instruction& jump, const Value& destination) {
  // An entry that is narrower than an address is no pointer, and Thumb does not call one with MOV.
  return (destination.width != 0 && destination.width < image.pointer_width()) ||
         (jump.set == InstructionSet::Thumb && jump.bytes.size() == 2 && jump.bytes[1] == 0x46);
}

JumpTable read_jump_table(const Image& image, const TextSection& text,
                          const RegisterTracker& tracker,
                          const std::function<bool(uint64_t)>& accept) {
  const Value& value = tracker.result();
  if (value.width == 0 || !value.indexed) return row_of_code(image, tracker, accept);
  if (!value.source) return {};
  JumpTable table{.extent = {*value.source, *value.source}};
  const bool is_inline = text.holds(*value.source);
  uint64_t limit = is_inline ? text.span_end(text.span_at(*value.source)) : UINT64_MAX;
  // Compilers load a distance of four bytes with either extension, and then extend the sign.
  const bool is_signed = value.width < 8 && (value.is_signed || (value.width == 4 && value.based));
  for (uint64_t left = tracker.cases().value_or(kMostUncheckedCases); left > 0; --left) {
    const uint64_t address = table.extent.end;
    if (address >= limit || limit - address < value.width) break;
    std::optional<uint64_t> entry = is_inline && value.width < 8
                                        ? number_in(text.from(address), value.width)
                                        : image.read(address, value.width);
    if (!entry) break;
    if (is_signed) entry = isa::displace(0, static_cast<uint32_t>(*entry), 8U * value.width);
    const uint64_t target = image.code_address(value.number + (*entry << value.shift));
    const bool into_table = target >= table.extent.start && target < address + value.width;
    if (into_table || !accept(target)) break;
    if (is_inline && target > address) limit = std::min(limit, target);
    table.targets.push_back(target);
    table.extent.end += value.width;
  }
  return table;
}

}  // namespace harness::code
