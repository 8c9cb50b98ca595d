#include "harness/analysis/code/labels.hpp"

#include <elf.h>

namespace harness::code {
namespace {

/// Only a row of addresses in one function counts, since any number may look like one address.
class Rows {
 public:
  Rows(const Code& code, const Image& image) : code_(code), image_(image) {}

  void add(uint64_t word) {
    const uint64_t address = image_.code_address(word);
    std::optional<size_t> function = code_.function_at(address);
    if (function && code_.functions()[*function].start == address) function.reset();
    if (function.value_or(kNone) != function_) end_row();
    function_ = function.value_or(kNone);
    if (function) labels_.push_back(address);
  }

  void end_row() {
    constexpr size_t kShortest = 3;
    if (labels_.size() - row_ < kShortest) labels_.resize(row_);
    row_ = labels_.size();
  }

  std::vector<uint64_t> labels() && {
    end_row();
    std::ranges::sort(labels_);
    labels_.erase(std::unique(labels_.begin(), labels_.end()), labels_.end());
    return std::move(labels_);
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  const Code& code_;
  const Image& image_;
  std::vector<uint64_t> labels_;
  size_t row_ = 0;
  size_t function_ = kNone;
};

}  // namespace

std::vector<uint64_t> tabled_labels(const Code& code, const Image& image) {
  if (image.is_object) return {};
  Rows rows(code, image);
  const size_t width = image.pointer_width();
  const auto add_words = [&](uint64_t start, uint64_t end) {
    for (uint64_t address = (start + width - 1) / width * width;
         address >= start && address < end && end - address >= width; address += width) {
      rows.add(image.read(address, width).value_or(0));
    }
    rows.end_row();
  };
  // What can be loaded at any address keeps its addresses where the loader can change them.
  const bool movable = image.elf.type() == ET_DYN;
  for (const Section& section : image.sections) {
    if (section.allocated() && section.type == SHT_PROGBITS && !section.executable() &&
        (section.name.starts_with(".data.rel.ro") ||
         (!movable && section.name.starts_with(".rodata")))) {
      add_words(section.address, section.address + section.bytes.size());
    }
  }
  for (const TextSection& text : image.text_sections) {
    for (size_t span = 0; !movable && span < text.spans.size(); ++span) {
      if (text.spans[span].content == Content::Code) continue;
      add_words(text.spans[span].start, text.span_end(span));
    }
  }
  return std::move(rows).labels();
}

}  // namespace harness::code
