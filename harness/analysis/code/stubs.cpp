#include "harness/analysis/code/stubs.hpp"

#include <elf.h>

#include "harness/analysis/code/names.hpp"
#include "harness/analysis/code/register_tracker.hpp"

namespace harness::code {
namespace {

/// An IRELATIVE relocation has only the address of the resolver.
std::string name_of(const Link& link, const Image& image) {
  if (!link.name.empty()) return std::string(link.name);
  Function target{.start = link.address.value_or(0)};
  std::vector<const Symbol*> symbols;
  if (const TextSection* const text = image.text_at(target.start)) {
    for (const Symbol* symbol : text->symbols_at(target.start)) {
      if (symbol->type == STT_GNU_IFUNC || !link.indirect) symbols.push_back(symbol);
    }
  }
  name_function(target, symbols, image);
  return target.name;
}

}  // namespace

std::vector<Function> find_stubs(const Image& image, const TextSection& text) {
  std::vector<Function> stubs;
  RegisterTracker tracker(image, text);
  std::optional<uint64_t> start;
  Sweep sweep(text, text.start, text.end);
  while (const std::optional<Chunk> chunk = sweep.next()) {
    if (!start && chunk->can_pad()) continue;
    if (chunk->content != Content::Code) {
      if (!start && !stubs.empty()) stubs.back().end = chunk->end();
      continue;
    }
    start = start.value_or(chunk->address);
    const isa::Transfer transfer = tracker.follow(chunk->decoded()).transfer;
    // A Thumb caller's way into an ARM stub is `bx pc` and a filler.
    const bool in_lead = chunk->set == InstructionSet::Thumb && chunk->address < *start + 4;
    if ((continues(transfer) || in_lead) && chunk->end() < text.end) continue;
    const Value& value = tracker.result();
    const std::optional<Link> link =
        value.source && !value.indexed ? image.slot(*value.source) : std::nullopt;
    if (link || stubs.empty()) {
      stubs.push_back({.name = link ? name_of(*link, image) + "@plt" : std::string(text.name),
                       .start = *start,
                       .kind = Function::Kind::Stub});
    }
    stubs.back().end = chunk->end();
    start.reset();
  }
  return stubs;
}

}  // namespace harness::code
