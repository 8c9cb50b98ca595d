#include "harness/analysis/code/code.hpp"

#include <map>

#include "harness/analysis/code/body.hpp"
#include "harness/analysis/code/finder.hpp"
#include "harness/analysis/code/labels.hpp"
#include "harness/analysis/code/references.hpp"

namespace harness::code {
namespace {

void count_inside(const TextSection& text, uint64_t start, uint64_t end, Counts& counts) {
  Sweep sweep(text, start, end);
  while (const std::optional<Chunk> chunk = sweep.next()) {
    if (chunk->content == Content::Code) {
      ++counts.instructions;
      counts.instruction_bytes += chunk->bytes.size();
    } else if (chunk->content == Content::Undecodable) {
      counts.undecodable_bytes += chunk->bytes.size();
    } else {
      counts.data_bytes += chunk->bytes.size();
    }
  }
}

void count_outside(const TextSection& text, uint64_t start, uint64_t end, Counts& counts) {
  if (start >= end) return;
  Sweep sweep(text, start, end);
  while (const std::optional<Chunk> chunk = sweep.next()) {
    if (chunk->can_pad()) {
      counts.padding_bytes += chunk->bytes.size();
      if (!chunk->is_blank()) ++counts.padding_instructions;
    } else if (chunk->content == Content::Data || chunk->content == Content::Variable) {
      counts.data_bytes += chunk->bytes.size();
    } else {
      counts.undecodable_bytes += chunk->bytes.size();
    }
  }
}

}  // namespace

struct Code::Parts {
  Parts(const ElfFile& elf, const ElfFile* debug_file)
      : image(elf, debug_file), functions(find_functions(image)) {
    for (size_t index = 0; index < functions.size(); ++index) {
      if (const auto parent = functions[index].parent) cold_pieces[*parent].push_back(index);
    }
  }

  /// The functions of a text section. Without sections, text sections are told apart by address.
  [[nodiscard]] std::span<const Function> in(const TextSection& text) const {
    const auto place = [](const Function& one) { return std::pair(one.section, one.start); };
    return {std::ranges::lower_bound(functions, std::pair(text.section, text.start), {}, place),
            std::ranges::lower_bound(functions, std::pair(text.section, text.end), {}, place)};
  }

  Image image;
  std::vector<Function> functions;
  std::map<size_t, std::vector<size_t>> cold_pieces;  // by parent
  std::optional<std::vector<uint64_t>> labels;
};

bool Code::can_read(const ElfFile& elf) { return instruction_set_of(elf).has_value(); }

Code::Code(const ElfFile& elf, const ElfFile* debug_file)
    : parts_(std::make_unique<Parts>(elf, debug_file)) {}
Code::Code(Code&& other) noexcept = default;
Code& Code::operator=(Code&& other) noexcept = default;
Code::~Code() = default;

const std::vector<Function>& Code::functions() const { return parts_->functions; }

std::optional<size_t> Code::function_at(uint64_t address, uint32_t section) const {
  const TextSection* const text = parts_->image.text_at(address, section);
  if (text == nullptr) return std::nullopt;
  const std::span<const Function> candidates = parts_->in(*text);
  const auto after = std::ranges::upper_bound(candidates, address, {}, &Function::start);
  if (after == candidates.begin() || address >= after[-1].end) return std::nullopt;
  return static_cast<size_t>(&after[-1] - functions().data());
}

std::vector<size_t> Code::functions_named(std::string_view symbol) const {
  std::vector<size_t> found;
  for (size_t index = 0; index < functions().size(); ++index) {
    const Function& function = functions()[index];
    if (function.name == symbol || std::ranges::binary_search(function.aliases, symbol)) {
      found.push_back(index);
    }
  }
  return found;
}

std::vector<size_t> Code::cold_pieces(size_t function) const {
  const auto found = parts_->cold_pieces.find(function);
  return found != parts_->cold_pieces.end() ? found->second : std::vector<size_t>();
}

Counts Code::counts(size_t function) const {
  const Function& counted = functions()[function];
  const TextSection& text = *parts_->image.text_at(counted.start, counted.section);
  Counts counts{.guessed = text.guessed};
  count_inside(text, counted.start, counted.end, counts);
  count_outside(text, counted.end, counted.padded_end, counts);
  return counts;
}

Counts Code::counts_between() const {
  Counts counts;
  for (const TextSection& text : parts_->image.text_sections) {
    counts.guessed = counts.guessed || text.guessed;
    uint64_t start = text.start;
    for (const Function& function : parts_->in(text)) {
      count_outside(text, start, function.start, counts);
      start = function.padded_end;
    }
    count_outside(text, start, text.end, counts);
  }
  return counts;
}

Body Code::body(size_t function) const {
  const auto labels = [this]() -> const std::vector<uint64_t>& {
    std::optional<std::vector<uint64_t>>& known = parts_->labels;
    return known ? *known : known.emplace(tabled_labels(*this, parts_->image));
  };
  Body body = read_body(*this, parts_->image, function, labels);
  body.counts = counts(function);
  return body;
}

std::vector<DataUse> Code::data_used_by(size_t function) const {
  return code::data_used_by(parts_->image, functions()[function]);
}

std::vector<DataUse> Code::data_used_by(AddressRange table) const {
  return code::data_used_by(parts_->image, table);
}

uint32_t Code::fingerprint(size_t function) const {
  return fingerprint_of(parts_->image, functions()[function]);
}

std::vector<size_t> Code::implementations(size_t resolver) const {
  return addresses_taken(*this, parts_->image, resolver);
}

}  // namespace harness::code
