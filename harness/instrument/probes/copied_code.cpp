#include "harness/instrument/probes/copied_code.hpp"

#include <elf.h>

#include <algorithm>

#include "harness/binary/elf_tables.hpp"
#include "harness/instrument/probes/address_uses.hpp"

namespace harness::instrument {
namespace {

/// Code that runs after it is copied has no direct branch out of what is copied. These are the ends
/// of all such runs of functions from `first`, up to the address `limit`.
std::vector<size_t> closed_runs(const Module& module, size_t first, uint64_t limit, size_t most) {
  const std::vector<code::Function>& functions = module.code().functions();
  std::vector<size_t> ends;
  size_t needed = first;
  for (size_t index = first; index < functions.size() && ends.size() < most; ++index) {
    const code::Function& function = functions[index];
    if (function.start >= limit || function.section != functions[first].section) break;
    // This is the program itself, and its label only says where the code starts.
    if (function.name == "main" || function.start == (module.elf().entry() & ~uint64_t{1}))
      return {};
    for (const code::Call& call : module.code().body(index).calls) {
      if (call.to == code::Call::To::Import) return ends;
      if (!call.callee || call.target != functions[*call.callee].start) continue;
      if (*call.callee < first || functions[*call.callee].section != function.section) return ends;
      needed = std::max(needed, *call.callee);
    }
    if (needed <= index) ends.push_back(index + 1);
  }
  return ends;
}

class CopyFinder {
 public:
  explicit CopyFinder(const Module& module)
      : module_(module), code_(module.code()), sections_(sections_of(module.elf())) {}

  std::set<size_t> find(const std::vector<uint64_t>& pointers) && {
    const AddressUses uses = address_uses(module_);
    for (const size_t function : uses.read) {
      copied_.insert(function);
      add_run(function, closed_runs(module_, function, UINT64_MAX, 1));
    }
    std::set<uint64_t> labels;
    for (const Symbol& symbol : symbols_of(module_.elf())) {
      if (!is_label(symbol)) continue;
      labels.insert(symbol.address);
      if (symbol.name == "__start_" + std::string(sections_[symbol.section].name))
        add_section(symbol.section);
    }
    // Any other is the name of a function in assembly, or lies within one.
    std::erase_if(labels, [&](uint64_t label) { return !bounds_.contains(label); });
    for (const uint64_t label : labels) {
      const std::optional<size_t> first = code_.function_at(label);
      if (!first || code_.functions()[*first].start != label || !starts_.contains(label)) continue;
      if (!uses.taken.contains(*first) && !std::ranges::binary_search(pointers, label)) continue;
      const auto next = labels.upper_bound(label);
      add_run(*first,
              closed_runs(module_, *first, next != labels.end() ? *next : UINT64_MAX, SIZE_MAX));
    }
    // No program runs a copy of it, and firmware's probes cannot start without it.
    for (const size_t main : code_.functions_named("main")) copied_.erase(main);
    return std::move(copied_);
  }

 private:
  /// A name by which C code sees code as an array. What start-up code copies to the address that it
  /// was linked for runs there with its probes.
  [[nodiscard]] bool is_label(const Symbol& symbol) {
    if (symbol.section >= sections_.size()) return false;
    const Section& section = sections_[symbol.section];
    if (!section.executable() || section.load_address != section.address) return false;
    if (symbol.type == STT_FUNC) {
      starts_.insert(symbol.address);
      bounds_.insert({symbol.address, symbol.address + symbol.size});
    }
    return (symbol.type == STT_NOTYPE || symbol.type == STT_OBJECT) && symbol.mapping == 0 &&
           !symbol.name.empty();
  }

  void add_run(size_t first, const std::vector<size_t>& ends) {
    for (size_t index = first; !ends.empty() && index < ends.back(); ++index) copied_.insert(index);
  }

  void add_section(uint32_t section) {
    for (size_t index = 0; index < code_.functions().size(); ++index) {
      if (code_.functions()[index].section == section) copied_.insert(index);
    }
  }

  const Module& module_;
  const code::Code& code_;
  std::vector<Section> sections_;
  std::set<uint64_t> starts_;  // of functions' symbols
  std::set<uint64_t> bounds_;  // those, and their ends
  std::set<size_t> copied_;
};

}  // namespace

std::set<size_t> copied_functions(const Module& module, const std::vector<uint64_t>& pointers) {
  return CopyFinder(module).find(pointers);
}

}  // namespace harness::instrument
