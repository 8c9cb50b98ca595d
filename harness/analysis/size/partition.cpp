#include "harness/analysis/size/partition.hpp"

#include <elf.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "harness/analysis/code/hash.hpp"
#include "harness/analysis/code/text_section.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness {
namespace {

using Kind = SizeItem::Kind;
using Symbols = std::span<const Symbol* const>;

bool is_function(const Symbol& symbol) {
  return symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC;
}

/// Assembly often gives data no size. The marks of linkers and start-up files have none either, but
/// are global or begin with an underscore.
bool is_data_label(const Symbol& symbol, const Section& section) {
  if (symbol.name.starts_with('_') || symbol.name.starts_with('.')) return false;
  return symbol.type == STT_OBJECT || (symbol.binding == STB_LOCAL && !section.executable() &&
                                       symbol.visibility == STV_DEFAULT && !symbol.file.empty());
}

/// IAR's `??DataTable1` is the only name that a pool of literals has.
bool is_inner_label(const Symbol& symbol) {
  return symbol.name.starts_with(".L") ||
         (symbol.size == 0 && symbol.type != STT_OBJECT && is_compiler_label(symbol.name));
}

/// Of the names of one address, the first is the widest, and then the one a programmer would use.
auto rank(const Symbol* symbol) {
  return std::tuple(symbol->section, symbol->address, ~symbol->size,
                    symbol->name.find_first_not_of('_'), symbol->binding == STB_LOCAL,
                    symbol->name);
}

std::vector<const Symbol*> placed_symbols(const ObjectContents& contents) {
  std::vector<const Symbol*> placed;
  for (const Symbol& symbol : contents.symbols) {
    if (symbol.section != 0 && symbol.section < contents.sections.size() && symbol.mapping == 0 &&
        symbol.type != STT_SECTION && !symbol.name.empty() && !is_inner_label(symbol) &&
        contents.sections[symbol.section].per_thread() == (symbol.type == STT_TLS)) {
      placed.push_back(&symbol);
    }
  }
  std::ranges::sort(placed, {}, [](const Symbol* symbol) { return rank(symbol); });
  return placed;
}

/// Lays the items of one section end to end. Reservations come first, then functions, then
/// variables: each gets only the bytes that are left.
class SectionCutter {
 public:
  SectionCutter(const ObjectContents& contents, const Section& section, Symbols symbols,
                std::span<const Contribution> contributions, std::vector<SizeItem>& items)
      : contents_(contents),
        section_(section),
        symbols_(symbols),
        contributions_(contributions),
        items_(items),
        base_(contents.elf.type() == ET_REL ? 0 : section.address),
        end_(base_ + section.size),
        reached_(base_) {}

  void cut(std::span<const size_t> functions, CodeCounts& total) {
    for (const size_t index : functions) add_function(index, total);
    for (const Reservation& area : contents_.reservations) {
      if (area.section != section_.index || area.address < reached_) continue;
      fill_to(area.address);
      add(kind_of(area), area.address + area.size);
    }
    fill_to(end_);
  }

 private:
  SizeItem& add(Kind kind, uint64_t end) {
    items_.push_back(
        {.kind = kind, .section = section_.index, .address = reached_, .size = end - reached_});
    reached_ = end;
    return items_.back();
  }

  [[nodiscard]] uint64_t address_at(size_t position) const {
    return position < symbols_.size() ? contents_.address_of(*symbols_[position]) : end_;
  }

  void name(SizeItem& item, size_t position) const {
    const Symbol& first = *symbols_[position];
    item.symbol = first.name;
    item.local = first.binding == STB_LOCAL && !first.file.empty();
    for (++position; position < symbols_.size() && symbols_[position]->address == first.address;
         ++position) {
      const Symbol& other = *symbols_[position];
      if (other.size > 0 && other.name != symbols_[position - 1]->name &&
          other.name != first.name) {
        item.aliases.emplace_back(other.name);
      }
    }
  }

  void add_function(size_t index, CodeCounts& total) {
    const code::Function& function = contents_.code->functions()[index];
    if (function.start < reached_ || function.start >= std::min(function.end, end_)) return;
    fill_to(function.start);
    const code::Counts counts = contents_.code->counts(index);
    total.padding_instructions += counts.padding_instructions;
    total.undecodable_bytes += counts.undecodable_bytes;
    SizeItem& item = add(Kind::Function, std::min(function.end, end_));
    item.instructions = counts.instructions;
    item.guessed = function.guessed;
    if (contents_.with_fingerprints) item.fingerprint = contents_.code->fingerprint(index);
    total.guessed |= counts.guessed;
    if (!function.guessed || function.kind == code::Function::Kind::Stub) {
      item.symbol = function.name;
      item.aliases.assign(function.aliases.begin(), function.aliases.end());
      item.folded.assign(function.folded.begin(), function.folded.end());
    }
    for (; next_ < symbols_.size() && address_at(next_) <= function.start; ++next_) {
      const Symbol& symbol = *symbols_[next_];
      if (address_at(next_) < function.start) continue;
      if (item.symbol.empty() && is_function(symbol)) name(item, next_);  // of a debug file
      if (symbol.name == item.symbol)
        item.local = symbol.binding == STB_LOCAL && !symbol.file.empty();
    }
    const uint64_t padded = std::min(function.padded_end, end_);
    if (padded > reached_) add(Kind::Padding, padded);
  }

  void fill_to(uint64_t limit) {
    for (; next_ < symbols_.size() && address_at(next_) < limit; ++next_) {
      const Symbol& symbol = *symbols_[next_];
      const uint64_t start = address_at(next_);
      const uint64_t end = symbol.size > 0 ? start + std::min(symbol.size, limit - start)
                                           : std::min(label_end(symbol, start), limit);
      const bool is_code = is_undecoded_function(symbol);
      if (end <= std::max(start, reached_) || (is_function(symbol) && !is_code)) continue;
      add_gap(start);
      SizeItem& item = add(is_code ? Kind::Function : Kind::Variable, end);
      item.guessed = symbol.size == 0;
      name(item, next_);
      if (is_code && contents_.with_fingerprints) {
        code::Hash hash;
        hash.add(bytes_in(item.address, end));
        item.fingerprint = hash.value();
      }
    }
    add_gap(limit);
  }

  /// Where instructions cannot be read, symbols alone say what is a function. Assembly code may
  /// give one a size and no type.
  [[nodiscard]] bool is_undecoded_function(const Symbol& symbol) const {
    return contents_.code == nullptr &&
           (is_function(symbol) ||
            (symbol.type == STT_NOTYPE && symbol.size > 0 && section_.executable()));
  }

  [[nodiscard]] uint64_t label_end(const Symbol& symbol, uint64_t start) const {
    if (start < reached_ || !(is_data_label(symbol, section_) || is_undecoded_function(symbol)))
      return start;
    size_t position = next_;
    while (position < symbols_.size() && address_at(position) == start) ++position;
    return address_at(position);
  }

  /// None if the section has no contents.
  [[nodiscard]] std::span<const uint8_t> bytes_in(uint64_t start, uint64_t end) const {
    const std::string_view bytes =
        section_.bytes.substr(std::min<size_t>(start - base_, section_.bytes.size()), end - start);
    return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  }

  /// Fill among code, or blank and no longer than it takes to align what follows.
  [[nodiscard]] bool looks_like_padding(uint64_t end) const {
    if (reached_ == base_ && end == end_) return false;
    const uint64_t size = end - reached_;
    const std::span<const uint8_t> bytes = bytes_in(reached_, end);
    const code::Chunk chunk{.bytes = bytes};
    if (section_.executable() && !chunk.is_zero() && (chunk.is_blank() || code::is_fill(bytes)))
      return true;
    return size < section_.alignment && (end == end_ || end % std::bit_ceil(size + 1) == 0) &&
           chunk.is_blank();
  }

  void add_gap(uint64_t limit) {
    while (reached_ < limit) {
      while (!contributions_.empty() &&
             contributions_.front().address + contributions_.front().size <= reached_) {
        contributions_ = contributions_.subspan(1);
      }
      uint64_t end = limit;
      bool is_fill = false;
      if (!contributions_.empty()) {
        const Contribution& next = contributions_.front();
        const bool is_inside = next.address <= reached_;
        end = std::min(limit, next.address + (is_inside ? next.size : 0));
        is_fill = is_inside && next.fill;
      }
      // A linker script's own `. += N` is fill as well, but reserves room and aligns nothing.
      is_fill = is_fill && (end - reached_ < section_.alignment || section_.has_contents());
      add(is_fill || looks_like_padding(end) ? Kind::Padding : Kind::Unattributed, end);
    }
  }

  const ObjectContents& contents_;
  const Section& section_;
  Symbols symbols_;
  std::span<const Contribution> contributions_;  // those that are not yet passed
  std::vector<SizeItem>& items_;
  uint64_t base_;
  uint64_t end_;
  uint64_t reached_;
  size_t next_ = 0;  // the first symbol that is not yet passed
};

/// The functions of each section. A file with only segments has them all in its section 0.
std::vector<std::vector<size_t>> functions_by_section(const ObjectContents& contents) {
  std::vector<std::vector<size_t>> lists(contents.sections.size());
  for (size_t index = 0; contents.code != nullptr && index < contents.code->functions().size();
       ++index) {
    const code::Function& function = contents.code->functions()[index];
    size_t position = function.section;
    for (size_t other = 1; position == 0 && other < lists.size(); ++other) {
      const Section& section = contents.sections[other];
      if (function.start - section.address < section.size) position = other;
    }
    if (position < lists.size()) lists[position].push_back(index);
  }
  return lists;
}

}  // namespace

uint64_t ObjectContents::address_of(const Symbol& symbol) const {
  return symbol.address + (symbol.type == STT_TLS ? thread_block : 0);
}

std::span<const Contribution> contributions_to(std::span<const Contribution> all,
                                               std::string_view section) {
  return std::ranges::equal_range(all, section, {}, &Contribution::section);
}

void partition(const ObjectContents& contents, std::span<const Contribution> contributions,
               std::vector<SizeItem>& items, CodeCounts& total) {
  std::vector<const Symbol*> symbols = placed_symbols(contents);
  const std::vector<std::vector<size_t>> functions = functions_by_section(contents);
  if (contents.code != nullptr) {
    total.padding_instructions += contents.code->counts_between().padding_instructions;
    // Growing the list would for a moment take three times its room.
    if (items.empty()) items.reserve(2 * (contents.code->functions().size() + symbols.size()));
  }
  auto first = symbols.begin();
  for (const Section& section : contents.sections) {
    const auto last = std::find_if(first, symbols.end(), [&](const Symbol* symbol) {
      return symbol->section != section.index;
    });
    if (section.allocated() && section.type != SHT_NULL) {
      SectionCutter(contents, section, {first, last}, contributions_to(contributions, section.name),
                    items)
          .cut(functions[section.index], total);
    }
    first = last;
  }
}

}  // namespace harness
