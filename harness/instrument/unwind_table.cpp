// Formats: the Linux Standard Base, "Exception Frames", and Arm's exception handling ABI.

#include "harness/instrument/unwind_table.hpp"

#include <elf.h>

#include <vector>

#include "harness/binary/elf_tables.hpp"
#include "harness/binary/word.hpp"
#include "harness/isa/bits.hpp"

namespace harness::instrument {
namespace {

struct Table {
  uint64_t address = 0;
  std::string_view bytes;

  [[nodiscard]] uint32_t word(size_t offset) const { return word_in<uint32_t>(bytes, offset); }
};

Table index_of(const ElfFile& elf) {
  for (const Segment& segment : elf.segments()) {
    if (segment.type != unwind_index_type(elf)) continue;
    return {segment.address,
            elf.bytes_at(segment.address).substr(0, static_cast<size_t>(segment.file_size))};
  }
  return {};
}

AddressRange write_arm_index(const Table& old, std::span<const WrapperCode> wrappers,
                             CodeBuffer& code) {
  constexpr uint32_t kCannotUnwind = 1;
  constexpr uint32_t kAddThenPopLr = 0x80008400;
  const uint64_t start = code.here();
  const auto put_address = [&](uint64_t address) {
    code.put32(field(address - code.here(), 30, 0));
  };
  for (size_t offset = 0; offset < old.bytes.size() / 8 * 8; offset += 4) {
    const uint32_t word = old.word(offset);
    if (offset % 8 != 0 && (word == kCannotUnwind || field(word, 31, 31) != 0)) {
      code.put32(word);
    } else {
      put_address(old.address + offset + word);
    }
  }
  for (const WrapperCode& made : wrappers) {
    put_address(made.wrapper.start);
    code.put32(kAddThenPopLr | (made.wrapper.frame / 4 - 2) << 16U);
    put_address(made.wrapper.moved);
    code.put32(kCannotUnwind);
  }
  return {start, code.here()};
}

std::vector<uint64_t> offset_table_slots(const ElfFile& elf, uint64_t value) {
  std::vector<uint64_t> slots;
  for (const Section& section : sections_of(elf)) {
    if (section.name != ".got") continue;
    const Table table{section.address, section.bytes};
    for (size_t offset = 0; offset + 4 <= table.bytes.size(); offset += 4) {
      if (table.word(offset) == value) slots.push_back(table.address + offset);
    }
  }
  return slots;
}

constexpr uint8_t kAdvance = 0x02;  ///< DW_CFA_advance_loc1
constexpr uint8_t kUndefined = 0x07;
constexpr uint8_t kDefineFrame = 0x0c;
constexpr uint8_t kSavedAt = 0x80;  ///< DW_CFA_offset

void put_bytes(CodeBuffer& code, std::initializer_list<uint64_t> bytes) {
  for (const uint64_t byte : bytes) code.put8(byte);
}

void put_entry(CodeBuffer& code, CodeBuffer& body) {
  body.align(4);
  code.put32(body.bytes().size());
  code.append(body.bytes());
}

void write_common_entry(const isa::Architecture& machine, CodeBuffer& code) {
  CodeBuffer body(code.here() + 4);
  body.put32(0);
  // Version 1; code in bytes and data in words of -8; addresses of 4 bytes, relative to their
  // place.
  put_bytes(body, {1, 'z', 'R', 0, 1, 0x78, machine.dwarf_return_address, 1, 0x1b});
  put_bytes(body, {kDefineFrame, machine.dwarf_stack_pointer, 0, kUndefined,
                   machine.dwarf_return_address});
  put_entry(code, body);
}

/// Only the call is described. Anywhere else, the stack seems to end.
void write_frame_entry(const isa::Architecture& machine, uint64_t common, const WrapperCode& made,
                       CodeBuffer& code) {
  const trace::Wrapper& wrapper = made.wrapper;
  CodeBuffer body(code.here() + 4);
  body.put32(body.here() - common);
  body.put32(wrapper.start - body.here());
  body.put32(wrapper.moved - wrapper.start);
  put_bytes(body, {0, kAdvance, made.call - wrapper.start});
  put_bytes(body, {kDefineFrame, machine.dwarf_stack_pointer, wrapper.frame | 0x80U,
                   wrapper.frame >> 7U});
  put_bytes(body, {uint64_t{kSavedAt} | machine.dwarf_return_address, 1});
  put_bytes(body,
            {kAdvance, made.after_call - made.call, kUndefined, machine.dwarf_return_address});
  put_entry(code, body);
}

std::optional<AddressRange> write_frame_header(const Table& old, const isa::Architecture& machine,
                                               std::span<const WrapperCode> wrappers,
                                               CodeBuffer& code) {
  constexpr std::string_view kVersionAndEncodings = "\x01\x1b\x03\x3b";
  constexpr size_t kHeaderSize = 12;
  const bool had_one = !old.bytes.empty();
  if (had_one && (!old.bytes.starts_with(kVersionAndEncodings) || old.bytes.size() < kHeaderSize ||
                  old.word(8) > (old.bytes.size() - kHeaderSize) / 8)) {
    return std::nullopt;
  }
  const uint64_t common = code.here();
  write_common_entry(machine, code);
  std::vector<uint64_t> table;  // of each function, then its entry
  for (size_t index = 0; had_one && index < size_t{old.word(8)} * 2; ++index) {
    table.push_back(isa::displace(old.address, old.word(kHeaderSize + index * 4), 32));
  }
  for (const WrapperCode& made : wrappers) {
    table.insert(table.end(), {made.wrapper.start, code.here()});
    write_frame_entry(machine, common, made, code);
  }
  code.put32(0);

  const uint64_t start = code.here();
  code.append(kVersionAndEncodings);
  code.put32((had_one ? isa::displace(old.address + 4, old.word(4), 32) : common) - code.here());
  code.put32(table.size() / 2);
  for (const uint64_t address : table) code.put32(address - start);
  return AddressRange{start, code.here()};
}

}  // namespace

uint32_t unwind_index_type(const ElfFile& elf) {
  return elf.machine() == EM_ARM ? PT_ARM_EXIDX : PT_GNU_EH_FRAME;
}

std::optional<AddressRange> write_unwind_index(const ElfFile& elf,
                                               std::span<const WrapperCode> wrappers,
                                               CodeBuffer& code) {
  const Table old = index_of(elf);
  const bool arm = elf.machine() == EM_ARM;
  code.align(8);
  const uint64_t end = code.here() + old.bytes.size() + wrappers.size() * 64;
  for (const Segment& segment : elf.segments()) {
    if (segment.type == PT_LOAD && !fits(end - segment.address, arm ? 31 : 32)) return std::nullopt;
  }
  if (arm) return write_arm_index(old, wrappers, code);
  return write_frame_header(old, isa::architecture(isa::set_of_file(elf).value()), wrappers, code);
}

void redirect_index_bounds(const ElfFile& elf, AddressRange index, ElfExtension& file) {
  if (elf.machine() != EM_ARM) return;
  const Table old = index_of(elf);
  const std::vector<uint64_t> starts = offset_table_slots(elf, old.address);
  const std::vector<uint64_t> ends = offset_table_slots(elf, old.address + old.bytes.size());
  if (old.bytes.empty() || starts.size() != 1 || ends.size() != 1) return;
  for (const auto& [slot, value] : {std::pair{starts[0], index.start}, {ends[0], index.end}}) {
    CodeBuffer word(slot);
    word.put32(value);
    file.overwrite(slot, word.bytes());
  }
}

}  // namespace harness::instrument
