#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "harness/binary/elf_tables.hpp"
#include "harness/binary/unwind_index.hpp"
#include "harness/isa/length.hpp"
#include "harness/isa/linking.hpp"

namespace harness::code {

enum class Content : uint8_t {
  Code,
  Data,      ///< that may belong to the function before it
  Variable,  ///< that does not
  Undecodable,
};

/// What lies from `start` to the next span.
struct Span {
  uint64_t start = 0;
  Content content = Content::Code;
  InstructionSet set = InstructionSet::X86_64;
};

/// An executable section, or such a segment in a file without sections.
struct TextSection {
  uint32_t section = 0;
  std::string_view name;
  uint64_t start = 0;
  uint64_t end = 0;
  std::span<const uint8_t> bytes;
  std::vector<Span> spans;              ///< in order; the first begins at `start`
  bool mapped = false;                  ///< it has mapping symbols
  bool guessed = false;                 ///< it needs them and has none
  std::vector<const Symbol*> symbols;   ///< by address, without mapping symbols
  std::vector<Relocation> relocations;  ///< in an object; by offset

  [[nodiscard]] bool holds(uint64_t address) const { return address >= start && address < end; }

  [[nodiscard]] bool holds_stubs() const {
    return name == ".plt" || name == ".iplt" || name == ".plt.sec" || name == ".plt.got";
  }

  [[nodiscard]] std::span<const Symbol* const> symbols_at(uint64_t address) const {
    return {std::ranges::lower_bound(symbols, address, {}, &Symbol::address),
            std::ranges::upper_bound(symbols, address, {}, &Symbol::address)};
  }

  /// From an address that it holds to its end.
  [[nodiscard]] std::span<const uint8_t> from(uint64_t address) const {
    return bytes.subspan(static_cast<size_t>(address - start));
  }

  /// The index of the span around an address that it holds.
  [[nodiscard]] size_t span_at(uint64_t address) const {
    const auto after = std::ranges::upper_bound(spans, address, {}, &Span::start);
    return static_cast<size_t>(after - spans.begin()) - 1;
  }

  [[nodiscard]] uint64_t span_end(size_t index) const {
    return index + 1 < spans.size() ? spans[index + 1].start : end;
  }

  /// The first that applies to any of these bytes; null if none does.
  [[nodiscard]] const Relocation* relocation_in(uint64_t address, size_t size) const {
    const auto found = std::ranges::lower_bound(relocations, address, {}, &Relocation::offset);
    return found != relocations.end() && found->offset - address < size ? &*found : nullptr;
  }

  /// Gives the ranges, which are in order, another content.
  void overlay(std::span<const AddressRange> ranges, Content content);
};

/// A little-endian number of up to 8 bytes; nothing if there are too few.
std::optional<uint64_t> number_in(std::span<const uint8_t> bytes, size_t width);

/// Whether the bytes are one word over and over, as a linker script's FILL leaves them.
inline bool is_fill(std::span<const uint8_t> bytes) {
  constexpr size_t kWord = 4;
  return bytes.size() >= 4 * kWord &&
         std::ranges::equal(bytes.subspan(kWord), bytes.first(bytes.size() - kWord));
}

/// One instruction, or a run of other bytes.
struct Chunk {
  uint64_t address = 0;
  std::span<const uint8_t> bytes;
  Content content = Content::Code;
  InstructionSet set = InstructionSet::X86_64;

  [[nodiscard]] uint64_t end() const { return address + bytes.size(); }
  [[nodiscard]] isa::Instruction decoded() const { return isa::decode(set, address, bytes); }
  [[nodiscard]] bool is_zero() const {
    return std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0; });
  }
  /// Zeros, or erased flash.
  [[nodiscard]] bool is_blank() const {
    return is_zero() || std::ranges::all_of(bytes, [](uint8_t byte) { return byte == UINT8_MAX; });
  }
  /// Whether it is padding, if it lies outside a function.
  [[nodiscard]] bool can_pad() const {
    return content != Content::Variable &&
           (is_blank() || (content == Content::Code && isa::is_padding(set, bytes)));
  }
};

/// Splits a part of a text section into chunks.
class Sweep {
 public:
  Sweep(const TextSection& text, uint64_t start, uint64_t end)
      : text_(text), address_(start), end_(end), span_(text.span_at(start)) {}

  std::optional<Chunk> next() {
    if (address_ >= end_) return std::nullopt;
    while (text_.span_end(span_) <= address_) ++span_;
    const Span& span = text_.spans[span_];
    const auto left = static_cast<size_t>(std::min(text_.span_end(span_), end_) - address_);
    Chunk chunk{address_, text_.from(address_).first(left), span.content, span.set};
    if (span.content == Content::Code) {
      const size_t length = isa::instruction_length(span.set, chunk.bytes);
      if (length == 0) chunk.content = Content::Undecodable;
      if (length != 0 || span.set == InstructionSet::X86_64) {
        chunk.bytes = chunk.bytes.first(std::max<size_t>(length, 1));
      }
    }
    address_ = chunk.end();
    return chunk;
  }

 private:
  const TextSection& text_;
  uint64_t address_;
  uint64_t end_;
  size_t span_;
};

/// Where the padding that begins at `start` ends, at most at `limit`.
uint64_t skip_padding(const TextSection& text, uint64_t start, uint64_t limit);

}  // namespace harness::code
