#include "harness/analysis/size/totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/analysis/size/function_list.hpp"
#include "harness/analysis/size/inventory.hpp"
#include "harness/analysis/size/layout.hpp"
#include "harness/base/file.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/result/known_counters.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;

Counter bytes(std::string name, uint64_t value) {
  return counted(std::move(name), value, Source::Exact, "bytes");
}

Counter guessed_if(bool is_guess, Counter counter) {
  if (is_guess) counter.bound = Bound::Neither;
  return counter;
}

std::vector<Counter> counters_of(const SizeDetail& detail) {
  if (is_function_list(detail)) return totals_of_list();
  const SizeTotals totals = totals_of(detail);
  std::vector<Counter> list = {counted(known::kText, totals.text),
                               counted(known::kData, totals.data), counted(known::kBss, totals.bss),
                               counted(known::kFlash, totals.flash),
                               counted(known::kRam, totals.ram)};
  if (totals.eeprom > 0) list.push_back(bytes("eeprom", totals.eeprom));
  for (Counter& total : list) {
    if (is_guessed(detail, total.name)) total.bound = Bound::Neither;
  }
  list.push_back(totals.instructions
                     ? guessed_if(totals.instructions_guessed,
                                  counted(known::kStaticInstructions, *totals.instructions))
                     : unsupported(std::string(known::kStaticInstructions.name),
                                   "the file's code was not decoded",
                                   "name an ELF file for x86-64, ARM, AArch64 or 64-bit RISC-V"));
  for (const auto& [kind, name] :
       {std::pair(Kind::Stack, "reserved_stack"), std::pair(Kind::Heap, "reserved_heap"),
        std::pair(Kind::StackAndHeap, "reserved_stack_and_heap")}) {
    if (totals.of(kind).size > 0) list.push_back(bytes(name, totals.of(kind).size));
  }
  if (!totals.owners_known) return list;
  list.push_back(guessed_if(totals.owners_guessed || is_guessed(detail, known::kFlash.name),
                            bytes("user_flash", totals.user.flash)));
  list.push_back(guessed_if(totals.owners_guessed || is_guessed(detail, known::kRam.name),
                            bytes("user_ram", totals.user.ram)));
  if (totals.instructions) {
    list.push_back(
        guessed_if(totals.owners_guessed || totals.instructions_guessed,
                   counted("user_static_instructions", totals.user.instructions, Source::Exact)));
  }
  return list;
}

/// As after a link that discarded everything. An object may well have only zeroed variables.
bool is_hollow(const SizeDetail& detail) {
  return !is_function_list(detail) &&
         std::ranges::none_of(detail.sections, [&](const SizeSection& section) {
           return section.size > 0 && !section.name.starts_with(".note") &&
                  (section.flash || !is_linked(detail));
         });
}

std::vector<Function> functions_of(const SizeDetail& detail) {
  const std::string module = file_name(detail.path);
  std::vector<Function> functions;
  functions.reserve(totals_of(detail).of(Kind::Function).count);
  for (const SizeItem& item : detail.items) {
    if (item.kind != Kind::Function) continue;
    const SizeOrigin& origin = detail.origins[item.origin];
    Function function{
        .name = name_of(item),
        .module = detail.type == "archive" ? module + "(" + origin.object + ")" : module,
        .file = origin.file,
        .line = item.line,
        .address = item.address,
        .size = item.size,
        .static_instructions = item.instructions};
    if (function.name != item.symbol) function.symbol = item.symbol;
    functions.push_back(std::move(function));
  }
  return functions;
}

}  // namespace

void SizeSum::add(const SizeItem& item, const SizeDetail& detail) {
  const SizeSection& section = detail.sections[item.section];
  *this += {item.size, section.flash ? item.size : 0, section.ram ? item.size : 0,
            item.instructions.value_or(0), 1};
}

SizeSum& SizeSum::operator+=(const SizeSum& other) {
  size += other.size;
  flash += other.flash;
  ram += other.ram;
  instructions += other.instructions;
  count += other.count;
  return *this;
}

bool is_reserved(const SizeItem& item) {
  return item.kind == Kind::Stack || item.kind == Kind::Heap || item.kind == Kind::StackAndHeap;
}

bool is_guessed(const SizeDetail& detail, std::string_view total) {
  return std::ranges::find(detail.guessed_totals, total) != detail.guessed_totals.end();
}

SizeTotals totals_of(const SizeDetail& detail) {
  SizeTotals totals{.instructions_guessed = detail.instructions_guessed};
  for (const SizeSection& section : detail.sections) {
    (section.column == SizeColumn::Text   ? totals.text
     : section.column == SizeColumn::Data ? totals.data
                                          : totals.bss) += section.size;
    if (section.flash) totals.flash += section.size;
    if (section.eeprom) totals.eeprom += section.size;
    if (section.per_thread) totals.per_thread += section.size;
  }
  totals.ram = ram_of(detail);
  for (const auto& [kind, size] :
       {std::pair(Kind::Stack, detail.outside_stack), std::pair(Kind::Heap, detail.outside_heap)}) {
    totals.ram += size;
    totals.kinds.at(static_cast<size_t>(kind)) = {.size = size, .ram = size};
  }
  uint64_t owned_code = 0;
  for (const SizeItem& item : detail.items) {
    const SizeOrigin& origin = detail.origins[item.origin];
    const SizeSection& section = detail.sections[item.section];
    totals.kinds.at(static_cast<size_t>(item.kind)).add(item, detail);
    if (is_reserved(item) && section.column == SizeColumn::Bss) totals.reserved_in_bss += item.size;
    if (origin.owner == Owner::User) totals.user.add(item, detail);
    totals.owners_guessed |= origin.guessed;
    if (item.kind != Kind::Function) continue;
    if (origin.owner != Owner::Unknown) owned_code += item.size;
    if (section.ram) totals.code_in_ram += item.size;
  }
  const uint64_t code = totals.of(Kind::Function).size;
  totals.owners_known = owned_code > code / 2 && (!detail.stripped || owned_code == code);
  if (detail.padding_instructions) totals.instructions = totals.of(Kind::Function).instructions;
  return totals;
}

std::string name_of(const SizeItem& item) {
  if (!item.symbol.empty() && item.folded.empty()) return demangle(item.symbol);
  if (!item.symbol.empty()) {
    std::set<std::string> names = {demangle(item.symbol)};
    for (const std::string& other : item.folded) names.insert(demangle(other));
    return join({names.begin(), names.end()}, " | ");
  }
  if (item.kind == Kind::Function) return fmt::format("[function at {:#x}]", item.address);
  return fmt::format("[{}{}]", is_reserved(item) ? "reserved " : "", to_string(item.kind));
}

Run size_run(SizeDetail detail, std::string label, bool with_functions) {
  Run run{.label = std::move(label), .backend = "size", .size = counters_of(detail)};
  if (with_functions) run.functions = functions_of(detail);
  run.warnings = detail.warnings;
  if (is_hollow(detail) || is_guessed(detail, "size")) {
    detail.warnings.push_back(
        quote(detail.path) +
        (is_hollow(detail) ? " holds no code or data, so no limit can pass"
                           : " lacks its last row, [unattributed], and may be cut short, so no "
                             "limit can pass; write it again from the ELF file"));
    mark_incomplete(run, detail.warnings.back());
  }
  run.size_detail = std::make_shared<const SizeDetail>(std::move(detail));
  return run;
}

}  // namespace harness
