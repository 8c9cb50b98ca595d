#pragma once

#include <array>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>

#include "harness/isa/x86/opcode_table.hpp"

/// The form in which the tables of opcodes are written, and their search.
namespace harness::isa::x86::opcodes {

// An instruction has one bit of each group below, and a row lists the bits that rule it out.
constexpr uint32_t extensions(auto... numbers) { return 0xffU & ~((1U << numbers) | ...); }
inline constexpr uint32_t kRegister = 1U << 16U;
inline constexpr uint32_t kMemory = 1U << 17U;
inline constexpr uint32_t kVex = 1U << 18U;
inline constexpr uint32_t kLegacy = 1U << 19U;
inline constexpr uint32_t kNoRexB = 1U << 20U;
inline constexpr uint32_t kEvex = 1U << 21U;
inline constexpr uint32_t kW0 = 1U << 22U;
inline constexpr uint32_t kW1 = 1U << 23U;
inline constexpr uint32_t kNoPrefix = 0xeU << 24U;
inline constexpr uint32_t kPrefix66 = 0xdU << 24U;
inline constexpr uint32_t kF3 = 0xbU << 24U;
inline constexpr uint32_t kF2 = 0x7U << 24U;
inline constexpr uint32_t kF2OrF3 = kF2 & kF3;
constexpr uint32_t modrm(unsigned byte) {
  return kRegister | extensions(field(byte, 5, 3)) | extensions(byte & 7U) << 8U;
}

inline uint32_t traits_of(const Encoding& encoding) {
  return 1U << encoding.extension() | 0x100U << (encoding.modrm & 7U) |
         (encoding.has_memory_operand() ? kRegister : kMemory) |
         (encoding.has(Encoding::Vex) ? kLegacy : kVex) | (bit(encoding.wrxb, 0) * kNoRexB) |
         (encoding.has(Encoding::Evex) ? 0 : kEvex) | (bit(encoding.wrxb, 3) != 0 ? kW0 : kW1) |
         1U << (24U + encoding.mandatory_prefix);
}

/// The first row that fits an instruction describes it.
struct Row {
  std::string_view opcodes;  ///< values and ranges of Encoding::opcode, in hexadecimal
  uint64_t info;
  uint32_t only = 0;  ///< `a | b` requires both, and `a & b` allows either of one group
};

constexpr void for_each_opcode(std::string_view list, const auto& visit) {
  size_t next = 0;
  const auto read_number = [&] {
    unsigned number = 0;
    for (; next < list.size() && list[next] >= '0'; ++next) {
      number =
          number * 16 + static_cast<unsigned>(list[next] - (list[next] < 'a' ? '0' : 'a' - 10));
    }
    ++next;
    return number;
  };
  while (next < list.size()) {
    const unsigned first = read_number();
    const unsigned last = next < list.size() && list[next - 1] == '-' ? read_number() : first;
    for (unsigned opcode = first; opcode <= last; ++opcode) visit(opcode);
  }
}

/// The rows of each opcode as a linked list, which ends in the default at index 0.
struct Index {
  static constexpr size_t kMaps = 11;
  struct Node {
    uint64_t info = 0;
    uint32_t only = 0;
    uint16_t next = 0;
  };
  std::array<uint16_t, kMaps * 256> first{};
  std::array<Node, 700> nodes{};
};

constexpr Index make_index(std::span<const Row> rows, uint64_t otherwise) {
  Index index;
  index.nodes[0].info = otherwise;
  uint16_t used = 0;
  for (const auto& row : std::views::reverse(rows)) {
    for_each_opcode(row.opcodes, [&](unsigned opcode) {
      // A mnemonic and the use of GS belong to the legacy encoding of an opcode alone.
      const bool is_legacy = opcode > 0xff && (row.info & (0xffU | OpcodeInfo::UsesGs)) != 0;
      index.nodes.at(++used) = {row.info, row.only | (is_legacy ? kLegacy : 0),
                                index.first.at(opcode)};
      index.first[opcode] = used;
    });
  }
  return index;
}

inline uint64_t find(const Index& index, const Encoding& encoding) {
  const Index::Node* node = &index.nodes[index.first[encoding.opcode]];
  if (node->only == 0) return node->info;
  const uint32_t traits = traits_of(encoding);
  while ((node->only & traits) != 0) node = &index.nodes[node->next];
  return node->info;
}

}  // namespace harness::isa::x86::opcodes
