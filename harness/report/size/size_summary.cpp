
#include <fmt/format.h>

#include <algorithm>

#include "harness/analysis/size/layout.hpp"
#include "harness/base/text.hpp"
#include "harness/report/size/size_view.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;

/// "12.3 KiB"; empty below that unit.
std::string rounded(uint64_t bytes) {
  auto value = static_cast<double>(bytes);
  std::string_view unit;
  for (const std::string_view next : {"KiB", "MiB", "GiB", "TiB"}) {
    if (value < 1024) break;
    value /= 1024;
    unit = next;
  }
  return unit.empty() ? "" : fmt::format("{:.1f} {}", value, unit);
}

void add_share(std::vector<std::string>& shares, uint64_t bytes, std::string_view what) {
  if (bytes > 0) shares.push_back(fmt::format("{} {}", with_commas(bytes), what));
}

std::string text_meaning(const SizeDetail& detail) {
  uint64_t writable = 0;
  uint64_t empty = 0;
  for (const SizeSection& section : detail.sections) {
    if (section.column != SizeColumn::Text || !section.ram) continue;
    (section.flash ? writable : empty) += section.size;
  }
  std::vector<std::string> shares;
  add_share(shares, writable, "in RAM");
  add_share(shares, empty, "only reserved");
  return shares.empty() ? "code and constants"
                        : "code, constants and all in a section with them: " + join(shares, ", ");
}

/// GNU size goes by a section's flags, wherever it lies.
std::string outside_ram(const SizeDetail& detail, SizeColumn column) {
  uint64_t bytes = 0;
  for (const SizeSection& section : detail.sections) {
    if (section.column == column && !section.ram) bytes += section.size;
  }
  return bytes > 0 ? "; " + with_commas(bytes) + " take no RAM" : "";
}

std::string bss_meaning(const SizeTotals& totals) {
  if (totals.reserved_in_bss == 0) return "variables that start as zero, which take only RAM";
  return fmt::format("variables that start as zero ({}), and reserved stack and heap ({})",
                     with_commas(totals.bss - totals.reserved_in_bss),
                     with_commas(totals.reserved_in_bss));
}

std::string ram_meaning(const SizeDetail& detail, const SizeTotals& totals) {
  uint64_t apart = 0;
  for (const SizeSum& kind : totals.kinds) apart += kind.ram;
  std::vector<std::string> shares;
  add_share(shares, totals.code_in_ram, "code");
  add_share(shares, totals.of(Kind::Stack).ram, "reserved stack");
  add_share(shares, totals.of(Kind::Heap).ram, "reserved heap");
  add_share(shares, totals.of(Kind::StackAndHeap).ram, "reserved stack and heap");
  const uint64_t reserved =
      totals.of(Kind::Stack).ram + totals.of(Kind::Heap).ram + totals.of(Kind::StackAndHeap).ram;
  const bool has_constants = std::ranges::any_of(detail.sections, [](const SizeSection& section) {
    return section.ram && section.flash && !section.code && section.column == SizeColumn::Text;
  });
  std::string text = "variables";
  if (!shares.empty()) {
    text = with_commas(std::max(apart, totals.ram) - reserved - totals.code_in_ram) +
           (has_constants ? " variables and constants + " : " variables + ") + join(shares, " + ");
  }
  if (apart > totals.ram) text += " - " + with_commas(apart - totals.ram) + " that overlays share";
  if (reserved == 0 && is_linked(detail)) text += "; stack and heap come on top";
  if (totals.per_thread > 0 && is_hosted(detail)) {
    text += fmt::format(", and {} for each further thread", with_commas(totals.per_thread));
  }
  return text;
}

std::string instructions_meaning(const SizeDetail& detail, const SizeTotals& totals) {
  std::string text = "in the file, not counting data among the code";
  if (detail.padding_instructions > 0U) {
    text += " or " + with_commas(*detail.padding_instructions) + " of padding";
  }
  return text + (totals.instructions_guessed ? "; a guess, as no symbols mark that data" : "");
}

}  // namespace

std::string address_text(uint64_t address) { return fmt::format("{:#010x}", address); }

Document::Part totals_part(const SizeDetail& detail, const SizeTotals& totals) {
  Document::Part part{.grid = {.headings = {{""}, {"", true}, {"", true}, {""}}},
                      .ends_in_prose = true};
  const auto add = [&](const char* name, uint64_t bytes, std::string meaning, Style style) {
    part.grid.rows.push_back(
        {{name, style},
         {(is_guessed(detail, lower_case(name)) ? "~" : "") + with_commas(bytes), style},
         {rounded(bytes), Style::Faint},
         {std::move(meaning), Style::Faint}});
  };
  add("text", totals.text, text_meaning(detail), Style::Plain);
  add("data", totals.data,
      "variables with a first value, which take both flash and RAM" +
          outside_ram(detail, SizeColumn::Data),
      Style::Plain);
  add("bss", totals.bss, bss_meaning(totals) + outside_ram(detail, SizeColumn::Bss), Style::Plain);
  add("flash", totals.flash, "what must be stored: code, constants and those first values",
      Style::Bold);
  add("RAM", totals.ram, ram_meaning(detail, totals), Style::Bold);
  if (totals.eeprom > 0) add("EEPROM", totals.eeprom, "in neither flash nor RAM", Style::Bold);
  if (totals.instructions) {
    part.grid.rows.push_back(
        {{"instructions", Style::Bold},
         {(totals.instructions_guessed ? "~" : "") + with_commas(*totals.instructions),
          Style::Bold},
         {},
         {instructions_meaning(detail, totals), Style::Faint}});
  }
  return part;
}

Document::Part regions_part(const SizeDetail& detail) {
  const auto is_inferred = [](const SizeRegion& region) { return !region.length; };
  const bool has_lengths = !std::ranges::all_of(detail.regions, is_inferred);
  Document::Part part{
      "Memory regions", {.headings = {{"region"}, {"origin", true}, {"used", true}}}, {}};
  if (has_lengths) {
    append(part.grid.headings, {{"of", true}, {"full", true}, {"free", true}});
  }
  for (const SizeRegion& region : detail.regions) {
    std::vector<Cell> row = {
        {region.name}, {address_text(region.origin)}, {with_commas(region.used)}};
    if (const std::optional<uint64_t> length = region.length) {
      const bool is_over = region.used > *length;
      row.push_back({with_commas(*length)});
      row.push_back(
          {fmt::format("{:.2f}%", 100 * static_cast<double>(region.used) /
                                      static_cast<double>(std::max<uint64_t>(*length, 1))),
           is_over ? Style::Bad : Style::Plain});
      row.push_back({is_over ? "-" + with_commas(region.used - *length)
                             : with_commas(*length - region.used)});
    }
    row.resize(part.grid.headings.size());
    part.grid.rows.push_back(std::move(row));
    if (region.gaps > 0 && region.length) {
      part.notes.push_back(fmt::format(
          "Of the free bytes of {}, {} lie below its last section; GNU ld counts those as used.",
          printable(region.name), with_commas(region.gaps)));
    }
  }
  if (std::ranges::any_of(detail.regions, is_inferred)) {
    part.notes.emplace_back(has_lengths ? "Those without a length are inferred from the addresses."
                                        : "Inferred from the addresses. To see how full they are, "
                                          "give --region, or a map of GNU ld.");
  }
  if (detail.regions.size() == 1 && ram_of(detail) > 0 &&
      !std::ranges::all_of(detail.sections, &SizeSection::ram)) {
    part.notes.emplace_back("There is one memory, so it also holds the code and constants.");
  }
  return part;
}

}  // namespace harness
