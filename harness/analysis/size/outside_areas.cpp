// An area of a fixed size is RAM that the program needs. One that takes whatever is left is not: it
// shrinks as the variables grow, and would hide their growth.

#include "harness/analysis/size/outside_areas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.hpp"
#include "harness/binary/unwind_index.hpp"

namespace harness {
namespace {

bool is_round(const Reservation& area) { return area.size % 256 == 0; }

bool looks_chosen(const Reservation& area) { return area.is_stated || is_round(area); }

class Surroundings {
 public:
  Surroundings(const std::vector<Section>& sections, const std::vector<Reservation>& areas) {
    for (const Section& section : sections) {
      if (!section.allocated() || section.size == 0) continue;
      sections_.push_back({section.address, section.address + section.size});
    }
    all_ = sections_;
    for (const Reservation& area : areas) all_.push_back({area.address, area.address + area.size});
    std::ranges::sort(all_, {}, &AddressRange::start);
  }

  /// What is left starts where something else ends, and reaches to the end of a memory or to the
  /// areas that lie there. Its size is then round only by chance.
  [[nodiscard]] bool is_fixed(const Reservation& area) const {
    constexpr uint64_t kRoundEnd = 1024;
    if (area.is_stated && area.use == Reservation::Use::Stack) return true;
    if (!follows(area.address, sections_)) {
      // Of two areas in a row, what is left is the larger.
      std::vector<AddressRange> smaller = all_;
      std::erase_if(
          smaller, [&](const AddressRange& other) { return other.end - other.start >= area.size; });
      return !follows(area.address, smaller) || looks_chosen(area);
    }
    if (!looks_chosen(area)) return false;
    const uint64_t end = area.address + area.size;
    const uint64_t top = top_from(end);
    if (top % kRoundEnd != 0) return true;
    return area.is_stated && is_round(area) && top == end;
  }

 private:
  /// Whether alignment alone may lie between one of the ranges and the address.
  static bool follows(uint64_t address, const std::vector<AddressRange>& ranges) {
    constexpr uint64_t kMaxAlignment = 4096;
    const uint64_t alignment = std::min(address & (~address + 1), kMaxAlignment);
    return std::ranges::any_of(
        ranges, [&](const AddressRange& range) { return address - range.end < alignment; });
  }

  /// The end of all that lies end to end from there on.
  [[nodiscard]] uint64_t top_from(uint64_t end) const {
    constexpr uint64_t kMaxGap = 64;
    for (const AddressRange& range : all_) {
      if (range.start - end < kMaxGap) end = range.end;
    }
    return end;
  }

  std::vector<AddressRange> sections_;
  std::vector<AddressRange> all_;
};

}  // namespace

void count_outside_areas(const std::vector<Section>& sections,
                         const std::vector<Reservation>& areas, SizeDetail& detail) {
  const Surroundings surroundings(sections, areas);
  const auto add = [&](const Reservation& area) {
    const bool is_heap = area.use == Reservation::Use::Heap;
    if (surroundings.is_fixed(area)) {
      (is_heap ? detail.outside_heap : detail.outside_stack) += area.size;
      return;
    }
    detail.warnings.push_back(
        fmt::format("the {} of {} at {:#x} ({}) is only what the variables leave free, so it "
                    "counts in no total",
                    is_heap ? "heap" : "stack", plural(area.size, "byte"), area.address,
                    printable(area.evidence)));
  };
  std::vector<Reservation> measured = measured_reservations(sections);
  for (Reservation area : areas) {
    // Symbols place most of what such a section has measured.
    const auto same = std::ranges::find_if(measured, [&](const Reservation& other) {
      return other.use == area.use && other.size == area.size;
    });
    if (same != measured.end()) {
      area.is_stated = true;
      measured.erase(same);
    }
    if (area.section == 0) add(area);
  }
  for (const Reservation& area : measured) add(area);
}

}  // namespace harness
