#include "backends/native/cache/access_log.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace harness::native {
namespace {

using Shape = x86::Access::Shape;
using trace::DataReplay;

constexpr unsigned kRepeatWords = 4;

/// The part of an Access that an escape's first word holds.
x86::Access access_in(uint64_t word) {
  const auto field = [&](unsigned at, unsigned width) {
    return static_cast<uint8_t>(word >> at & ((1U << width) - 1));
  };
  return {.shape = static_cast<Shape>(field(0, 4)),
          .loads = field(4, 1) != 0,
          .stores = field(5, 1) != 0,
          .size = std::max<uint8_t>(field(8, 8), 1),
          .count = std::min<uint8_t>(field(16, 8), 64),
          .index_size = static_cast<uint8_t>(field(6, 1) != 0 ? 8 : 4),
          .mask = static_cast<x86::Access::Mask>(field(24, 2)),
          .other = field(26, 4),
          .address = {.scale = field(30, 2)}};
}

/// Calls `visit` with the number of each element that the mask selects.
void for_each_selected(const x86::Access& access, uint64_t mask, auto visit) {
  // A vector's mask has a bit for each of its bytes.
  const unsigned stride = access.mask == x86::Access::Mask::Opmask ? 1 : access.size;
  for (unsigned element = 0; element < access.count; ++element) {
    if ((mask >> ((element + 1) * stride - 1) % 64 & 1U) != 0) visit(element);
  }
}

int64_t sign_extended(uint64_t value, unsigned size) {
  const unsigned unused = (64 - 8 * size) % 64;
  return static_cast<int64_t>(value << unused) >> unused;
}

// Once an iteration has not missed, neither do the others that stay in its lines.
void run_repeat(const x86::Access& access, std::span<const uint64_t> words, DataReplay& replay) {
  const bool has_destination = access.other == Rdi;
  const bool is_upwards = words[3] >= words[2];
  const uint64_t step = is_upwards ? access.size : -uint64_t{access.size};
  const uint64_t line = replay.line_size();
  const auto others_in_line = [&](uint64_t address) -> uint64_t {
    const uint64_t offset = address & (line - 1);
    if (offset + access.size > line) return 0;
    return (is_upwards ? line - offset - access.size : offset) / access.size;
  };
  ModelCounts& counts = replay.counts();
  uint64_t source = words[1];
  uint64_t destination = words[2];
  uint64_t left = (is_upwards ? words[3] - words[2] : words[2] - words[3]) / access.size;
  while (left != 0) {
    const uint64_t misses = counts.load_misses + counts.store_misses;
    uint64_t others = left - 1;
    const auto make = [&](uint64_t address, bool is_store) {
      replay.separate();
      replay.access(address, access.size, is_store);
      others = std::min(others, others_in_line(address));
    };
    if (access.loads) make(source, false);
    if (has_destination) make(destination, access.stores);
    if (counts.load_misses + counts.store_misses != misses) others = 0;
    if (access.loads) counts.loads += others;
    if (has_destination) (access.stores ? counts.stores : counts.loads) += others;
    source += (others + 1) * step;
    destination += (others + 1) * step;
    left -= others + 1;
  }
}

/// The parts come in the order in which QEMU goes through them, and AVX-512's are packed.
void run_state(const x86::Access& access, uint64_t address, uint64_t components,
               DataReplay& replay) {
  struct Part {
    unsigned component;
    uint64_t start;
    uint64_t size;
  };
  constexpr auto kParts = std::to_array<Part>({{0, 0, 24},
                                               {0, 32, 128},
                                               {1, 24, 8},
                                               {1, 160, 256},
                                               {2, 576, 256},
                                               {5, 832, 64},
                                               {6, 896, 512},
                                               {7, 1408, 1024}});
  constexpr uint64_t kHeader = 512;
  const bool has_header = access.shape == Shape::Components;
  if (has_header && access.loads) replay.access(address + kHeader, 24, false);
  for (const Part& part : kParts) {
    if ((components >> part.component & 1U) != 0)
      replay.access(address + part.start, part.size, access.stores);
  }
  if (!has_header || access.loads) return;
  for (const bool is_store : {false, true}) replay.access(address + kHeader, 8, is_store);
}

}  // namespace

uint64_t escape_for(const x86::Access& access) {
  return DataReplay::kEscape | static_cast<uint64_t>(access.shape) | uint64_t{access.loads} << 4U |
         uint64_t{access.stores} << 5U | uint64_t{access.index_size == 8} << 6U |
         uint64_t{access.size} << 8U | uint64_t{access.count} << 16U |
         static_cast<uint64_t>(access.mask) << 24U | uint64_t{access.other % 16U} << 26U |
         uint64_t{access.address.scale} << 30U;
}

unsigned words_of(const x86::Access& access) {
  switch (access.shape) {
    case Shape::Whole:
    case Shape::Table:
      return access.loads && access.stores ? 2 : 1;
    case Shape::State:
      return 2;
    case Shape::Gathered:
      return 3 + std::max(2U, (access.count * access.index_size + 7U) / 8U);
    case Shape::Repeated:
      return kRepeatWords;
    default:
      return 3;
  }
}

unsigned words_of(const x86::Accesses& accesses) {
  unsigned words = 0;
  for (const x86::Access& access : accesses) words += words_of(access);
  return words;
}

void finish_repeat(std::span<uint64_t> log, const Registers& registers) {
  if (log.size() >= kRepeatWords)
    log.back() = registers.general[access_in(log.last(kRepeatWords).front()).other];
}

size_t expand_escape(std::span<const uint64_t> words, uint32_t components, DataReplay& replay) {
  const x86::Access access = access_in(words.front());
  const unsigned size = words_of(access);
  if (words.size() < std::max(size, 2U)) return words.size();
  const uint64_t address = words[1];
  const auto make = [&](uint64_t offset) {
    if (access.loads) replay.access(address + offset, access.size, false);
    if (access.stores) replay.access(address + offset, access.size, true);
  };
  switch (access.shape) {
    case Shape::Masked:
      for_each_selected(access, words[2], [&](unsigned element) { make(element * access.size); });
      break;
    case Shape::Compressed:
      for_each_selected(access, words[2],
                        [&, next = 0U](unsigned) mutable { make(next++ * access.size); });
      break;
    case Shape::Gathered:
      for_each_selected(access, words[2], [&](unsigned element) {
        const unsigned at = element * access.index_size;
        const int64_t index = sign_extended(words[3 + at / 8] >> at % 8 * 8, access.index_size);
        make(static_cast<uint64_t>(index) << access.address.scale);
      });
      break;
    case Shape::Bit:
      make(static_cast<uint64_t>(sign_extended(words[2], access.size) >> 3) &
           -uint64_t{access.size});
      break;
    case Shape::Compared:
      make(words[2] - address);
      make(0);
      break;
    case Shape::Repeated:
      run_repeat(access, words, replay);
      break;
    case Shape::State:
      run_state(access, address, 3, replay);
      break;
    case Shape::Components:
      run_state(access, address, words[2] & components, replay);
      break;
    default:
      break;
  }
  return size;
}

}  // namespace harness::native
