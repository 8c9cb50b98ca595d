// However an inventory is divided, each byte is counted once.

#include <array>
#include <string>

#include "harness/analysis/size/breakdown.hpp"
#include "harness/analysis/size/diff.hpp"
#include "tests/unit/property/property.hpp"

namespace harness::test {
namespace {

/// With names that repeat, and clones.
SizeDetail any_inventory() {
  constexpr std::array kSymbols = {"f", "f.constprop.0", "f.cold", "g", "_Z1hIiEvv", "_Z1hIlEvv"};
  SizeDetail detail{.type = "executable", .machine = "arm"};
  detail.origins.push_back({.file = "a.c", .owner = Owner::User});
  detail.origins.push_back({.object = "b.o", .library = "libc.a", .owner = Owner::Runtime});
  detail.sections = {{.name = ".text", .column = SizeColumn::Text, .code = true, .flash = true},
                     {.name = ".data", .column = SizeColumn::Data, .flash = true, .ram = true},
                     {.name = ".bss", .column = SizeColumn::Bss, .ram = true}};
  uint64_t address = 0;
  for (uint32_t index = 0; index < detail.sections.size(); ++index) {
    SizeSection& section = detail.sections[index];
    section.address = section.load_address = address;
    for (uint64_t left = any_in(1, 6); left > 0; --left) {
      SizeItem item{.kind = static_cast<SizeItem::Kind>(any_in(2, 6)),
                    .local = any_in(0, 1) == 0,
                    .section = index,
                    .origin = static_cast<uint32_t>(any_in(0, 2)),
                    .address = address,
                    .size = 1 + any_number(40)};
      if (any_in(0, 3) != 0) {
        item.kind = section.code ? SizeItem::Kind::Function : SizeItem::Kind::Variable;
        item.symbol = kSymbols.at(any_in(0, kSymbols.size() - 1));
      }
      address += item.size;
      section.size += item.size;
      detail.items.push_back(item);
    }
  }
  return detail;
}

uint64_t size_of_sections(const SizeDetail& detail) {
  return detail.sections[0].size + detail.sections[1].size + detail.sections[2].size;
}

TEST(SizeProperty, EveryBreakdownSumsToTheSections) {
  check_property(150, [] {
    const SizeDetail detail = any_inventory();
    const SizeSum sum =
        sum_of(break_down(detail, static_cast<Grouping>(any_in(0, 5)), any_in(1, 9)));
    RC_ASSERT(sum.size == size_of_sections(detail));
    RC_ASSERT(sum.flash == detail.sections[0].size + detail.sections[1].size);
    RC_ASSERT(sum.ram == detail.sections[1].size + detail.sections[2].size);
  });
}

TEST(SizeProperty, TheRowsOfADifferenceSumToEachSide) {
  check_property(100, [] {
    constexpr std::array kDivisions = {"", "section", "function", "variable", "file", "library"};
    const SizeDetail before = any_inventory();
    const SizeDetail after = any_inventory();
    const DiffOptions options{kDivisions.at(any_in(0, kDivisions.size() - 1)), any_in(0, 1) == 0,
                              any_in(0, 1) == 0};
    uint64_t old_sum = 0;
    uint64_t new_sum = 0;
    for (const DiffRow& row : diff_of(before, after, options).rows) {
      old_sum += row.old_size();
      new_sum += row.new_size();
    }
    RC_ASSERT(old_sum == size_of_sections(before));
    RC_ASSERT(new_sum == size_of_sections(after));
    for (const DiffRow& row : diff_of(after, after, options).rows) RC_ASSERT(row.growth() == 0);
  });
}

}  // namespace
}  // namespace harness::test
