// The operands and exception classes in Intel's Software Developer's Manual, volume 2.

#include "harness/isa/x86/operand_size.hpp"

#include "harness/isa/x86/opcode_rows.hpp"

namespace harness::isa::x86 {
namespace operand_sizes {

using namespace opcodes;

// A row has a size, an element and a flag, in the upper half of its word. A size that it leaves out
// is that of the vector or the general operand, and an element is 4 or 8 bytes, as W says.
constexpr unsigned kSizeAt = 32;
constexpr unsigned kElementAt = 40;
constexpr unsigned kFractionAt = 48;
constexpr unsigned kFourOrEight = 0xff;
constexpr unsigned kOneOrTwo = 0xfe;
constexpr uint64_t bytes(uint64_t size) { return size << kSizeAt; }
constexpr uint64_t of(uint64_t element) { return element << kElementAt; }
constexpr uint64_t kByW = bytes(kFourOrEight);
constexpr uint64_t kHalf = uint64_t{1} << kFractionAt;
constexpr uint64_t kQuarter = uint64_t{2} << kFractionAt;
constexpr uint64_t kEighth = uint64_t{3} << kFractionAt;
constexpr uint64_t kUnmasked = uint64_t{1} << 56U;
constexpr uint32_t kMmx = kLegacy | kNoPrefix;

constexpr auto kSizes = std::to_array<Row>({
    // General instructions
    {"8c 8e 100 102 103 1b7 1bf", bytes(2)},
    {"63", bytes(4)},
    {"101", bytes(10), extensions(0, 1)},
    {"101", bytes(2)},
    {"1ae", bytes(4)},
    {"1c7", bytes(16), kW1},
    {"1c7", bytes(8)},
    {"2f6", kByW},

    // x87
    {"d9", bytes(28), extensions(4, 6)},
    {"d9", bytes(2), extensions(5, 7)},
    {"db", bytes(10), extensions(5, 7)},
    {"dd", bytes(108), extensions(4, 6)},
    {"dd", bytes(2), extensions(7)},
    {"df", bytes(10), extensions(4, 6)},
    {"df", bytes(8), extensions(5, 7)},
    {"d8-db", bytes(4)},
    {"dc dd", bytes(8)},
    {"de df", bytes(2)},

    // Single elements
    {"190 191", bytes(1), kVex | kPrefix66 | kW0},
    {"190 191", bytes(4), kVex | kPrefix66},
    {"190 191", bytes(2), kVex | kW0},
    {"190 191", bytes(8), kVex},
    {"314 320", bytes(1)},
    {"1c4 315 52e 52f 56e 57e 62d 643 64d 64f", bytes(2)},
    {"699 69b 69d 69f 6a9 6ab 6ad 6af 6b9 6bb 6bd 6bf", bytes(2)},
    {"3c2 510 511 52c 52d 551 558-55a 55c-55f 578 579", bytes(2), kF3},
    {"30a 327 357 367 613", bytes(2), kNoPrefix},
    {"110 111 12b-12d 151-153 158-15a 15c-15f 178 179 1c2", bytes(4), kF3},
    {"110 111 12b-12d 151 158-15a 15c-15f 178 179 1c2 55a", bytes(8), kF2},
    {"12e 12f 51d", bytes(4), kNoPrefix},
    {"30a 317 321 36a 36e 37a 37e 657 6d7 982", bytes(4)},
    {"17e", bytes(8), kF3},
    {"12a 17b 52a 57b", kByW, kF2OrF3},
    {"12c 12d", bytes(8), kNoPrefix},
    {"112 116", bytes(8), kNoPrefix& kPrefix66},
    {"113 117 12a 12e 12f 1d6 30b 36b 36f 37b 37f 983", bytes(8)},
    {"16e 17e 243 24d 24f 316 322 327 351 355 357 367", kByW},
    {"299 29b 29d 29f 2a9 2ab 2ad 2af 2b9 2bb 2bd 2bf", kByW},
    {"22d 2cb 2cd", kByW, kEvex},

    // MMX
    {"160-162", bytes(4), kMmx},
    {"10f 163-17f 1d1-1fe 200-20b 21c-21e 30f", bytes(8), kMmx},

    // Broadcasts, counts of shifts, and lanes
    {"278", bytes(1) | kUnmasked},
    {"279 2b1", bytes(2) | kUnmasked},
    {"218 258", bytes(4) | kUnmasked},
    {"219 259", bytes(8) | kUnmasked},
    {"1d1-1d3 1e1 1e2 1f1-1f3 21a 25a 318 338", bytes(16) | kUnmasked},
    {"21b 25b 31a 33a", bytes(32) | kUnmasked},
    {"319 339", bytes(16)},
    {"31b 33b", bytes(32)},
    {"249", bytes(64)},

    // Conversions to wider elements, and stores of narrower ones
    {"210-212", of(2), kPrefix66 | kEvex},
    {"210 214 215", 0, kPrefix66},
    {"210 220 230", kHalf | of(1)},
    {"211 221 231", kQuarter | of(1)},
    {"212 222 232", kEighth | of(1)},
    {"213 223 233 31d 613", kHalf | of(2)},
    {"214 224 234", kQuarter | of(2)},
    {"215 225 235", kHalf | of(4)},
    {"15a", kHalf | of(4), kNoPrefix},
    {"178-17b", kHalf, kPrefix66 | kW0},
    {"17a 1e6", 0, kEvex | kW1},
    {"17a 1e6", kHalf, kF3},
    {"55a", kQuarter | of(2), kNoPrefix},
    {"55b", kHalf | of(2), kPrefix66& kF3},
    {"578 579", kHalf | of(2), kNoPrefix},
    {"578-57b", kQuarter | of(2), kPrefix66},

    // Whole vectors
    {"173", kUnmasked, extensions(3, 7)},
    {"272", kUnmasked, kF2},
    {"112 114-116 160-163 167-16d 170 1c6 1f5 1f6 200 204 20c 20d 216 22b 236", kUnmasked},
    {"268 275-277 27d-27f 283 28d 2c4 300-305 30f 323 342 343 3ce 3cf", kUnmasked},
    {"16f 17f", of(kOneOrTwo), kF2},
    {"226 254 262 263 266 33e 33f", of(kOneOrTwo)},
    {"164 174 1d8 1da 1dc 1de 1e0 1e8 1ec 1f8 1fc 21c 238 23c 28f 2cf", of(1)},
    {"165 171 175 1d5 1d9 1dd 1e3-1e5 1e9 1ea 1ed 1ee 1f9 1fd 20b 21d 23a 23e", of(2)},
    {"270 272 370 372", of(2), kPrefix66},
    {"308 326 356 366 3c2", of(2), kNoPrefix},
    {"551 558 559 55c-55f 57c 57d 62c 642 64c 64e 696-69e 6a6-6ae 6b6-6be", of(2)},
});

constexpr Index kSizeIndex = make_index(kSizes, 0);

}  // namespace operand_sizes

OperandSize operand_size_of(const Encoding& encoding, OpcodeInfo info) {
  using namespace operand_sizes;
  constexpr uint16_t kMovddup = 0x112;
  const uint64_t row = find(kSizeIndex, encoding);
  const unsigned wide = bit(encoding.wrxb, 3);
  const auto size_at = [&](unsigned position) {
    const auto size = static_cast<uint8_t>(row >> position);
    return size == kFourOrEight ? 4U << wide : size == kOneOrTwo ? 1U << wide : size;
  };
  unsigned whole = size_at(kSizeAt);
  unsigned element = size_at(kElementAt);
  if (element == 0) element = whole != 0 && whole <= 8 ? whole : 4U << wide;
  if (whole == 0 && info.has(OpcodeInfo::VectorRm)) {
    whole = vector_size(encoding) >> (row >> kFractionAt & 3U);
    if (encoding.opcode == kMovddup && encoding.mandatory_prefix == 3 && whole == 16) whole = 8;
  } else if (whole == 0) {
    const bool is_byte = info.has(OpcodeInfo::Bytes) || info.has(OpcodeInfo::ByteRm) ||
                         (info.has(OpcodeInfo::BytesIfEven) && encoding.opcode % 2 == 0);
    whole = is_byte ? 1 : encoding.operand_size();
  }
  return {static_cast<uint8_t>(whole), static_cast<uint8_t>(element), (row & kUnmasked) != 0};
}

}  // namespace harness::isa::x86
