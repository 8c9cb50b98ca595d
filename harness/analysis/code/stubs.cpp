#include "harness/analysis/code/stubs.hpp"

#include <elf.h>

#include "harness/analysis/code/names.hpp"
#include "harness/analysis/code/tracker.hpp"

namespace harness::code {
namespace {

/// An IRELATIVE relocation has only the address of the resolver.
std::string name_of(const Link& link, const Image& image) {
  if (!link.name.empty()) return std::string(link.name);
  Function target{.start = link.address.value_or(0)};
  std::vector<const Symbol*> symbols;
  if (const Region* const region = image.region_at(target.start)) {
    for (const Symbol* symbol : region->symbols_at(target.start)) {
      if (symbol->type == STT_GNU_IFUNC || !link.indirect) symbols.push_back(symbol);
    }
  }
  name_function(target, symbols, image);
  return target.name;
}

}  // namespace

std::vector<Function> find_stubs(const Image& image, const Region& region) {
  std::vector<Function> stubs;
  Tracker tracker(image, region);
  std::optional<uint64_t> start;
  Sweep sweep(region, region.start, region.end);
  while (const std::optional<Piece> piece = sweep.next()) {
    if (!start && piece->can_pad()) continue;
    if (piece->content != Content::Code) {
      if (!start && !stubs.empty()) stubs.back().end = piece->end();
      continue;
    }
    start = start.value_or(piece->address);
    const isa::Transfer transfer = tracker.follow(piece->decoded()).transfer;
    // A Thumb caller's way into an ARM stub is `bx pc` and a filler.
    const bool in_lead = piece->set == InstructionSet::Thumb && piece->address < *start + 4;
    if ((continues(transfer) || in_lead) && piece->end() < region.end) continue;
    const Value& value = tracker.result();
    const std::optional<Link> link =
        value.source && !value.indexed ? image.slot(*value.source) : std::nullopt;
    if (link || stubs.empty()) {
      stubs.push_back({.name = link ? name_of(*link, image) + "@plt" : std::string(region.name),
                       .start = *start,
                       .kind = Function::Kind::Stub});
    }
    stubs.back().end = piece->end();
    start.reset();
  }
  return stubs;
}

}  // namespace harness::code
