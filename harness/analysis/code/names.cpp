#include "harness/analysis/code/names.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <set>
#include <tuple>
#include <unordered_map>

#include "harness/base/lists.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::code {
namespace {

/// The lowest is the best name. A C library's public name is often a weak alias of `__name`.
auto rank(const Symbol* symbol) {
  const std::string_view name = symbol->name;
  const size_t underscores = name.starts_with("_Z") ? 0 : name.find_first_not_of('_');
  const bool mere_label = symbol->type == STT_NOTYPE && symbol->size == 0;
  return std::tuple(mere_label, underscores > 0, symbol->binding == STB_LOCAL,
                    symbol->binding == STB_WEAK, underscores, name.size(), name);
}

/// Libraries give one function many names, but those are weak or start with an underscore. A
/// constructor's or destructor's variants have one signature.
std::vector<std::string_view> folded_into(const Symbol& best, std::span<const Symbol* const> all) {
  const auto is_own_name = [](const Symbol* symbol) {
    return symbol->type == STT_FUNC &&
           (symbol->name.starts_with("_Z") ||
            (symbol->binding != STB_WEAK && !symbol->name.starts_with('_')));
  };
  std::vector<std::string_view> folded;
  if (all.size() == 1) return folded;
  std::set<std::string> seen = {demangle(parent_symbol(best.name))};
  for (const Symbol* symbol : all) {
    if (is_own_name(symbol) && seen.insert(demangle(parent_symbol(symbol->name))).second)
      folded.push_back(symbol->name);
  }
  std::ranges::sort(folded);
  return folded;
}

std::string_view hot_name(const Function& cold) {
  return std::string_view(cold.name).substr(0, cold.name.rfind(".cold"));
}

}  // namespace

void name_function(Function& function, std::span<const Symbol* const> symbols, const Image& image) {
  function.guessed = symbols.empty();
  if (symbols.empty()) {
    function.name = fmt::format("sub_{:x}", function.start);
    return;
  }
  const Symbol* const best = symbols.size() == 1 ? symbols[0] : std::ranges::min(symbols, {}, rank);
  function.name = best->name;
  function.symbol = static_cast<size_t>(best - image.symbols.data());
  if (is_veneer(best->name)) function.kind = Function::Kind::Veneer;
  if (best->name.find(".cold") != std::string_view::npos &&
      clone_kind(best->name) == CloneKind::Cold) {
    function.kind = Function::Kind::Cold;
  }
  for (const Symbol* symbol : symbols) {
    if (symbol->name != best->name) function.aliases.push_back(symbol->name);
    if (symbol->type == STT_GNU_IFUNC) function.kind = Function::Kind::Resolver;
  }
  function.folded = folded_into(*best, symbols);
  sort_unique(function.aliases);
}

void link_cold_pieces(std::vector<Function>& functions, const Image& image) {
  std::unordered_map<std::string_view, std::vector<size_t>> waiting;
  for (size_t index = 0; index < functions.size(); ++index) {
    if (functions[index].kind == Function::Kind::Cold) {
      waiting[hot_name(functions[index])].push_back(index);
    }
  }
  for (size_t index = 0; !waiting.empty() && index < functions.size(); ++index) {
    const Function& hot = functions[index];
    if (!hot.symbol || hot.kind == Function::Kind::Cold) continue;
    const Symbol& symbol = image.symbols[*hot.symbol];
    const auto offer = [&](std::string_view name) {
      const auto found = waiting.find(name);
      if (found == waiting.end()) return;
      for (const size_t piece : found->second) {
        // Static functions of one name are told apart by their source file.
        Function& cold = functions[piece];
        const std::string_view file = image.symbols[cold.symbol.value_or(0)].file;
        if (symbol.binding == STB_LOCAL && symbol.file == file) cold.parent = index;
        if (!cold.parent ||
            (symbol.binding != STB_LOCAL &&
             image.symbols[functions[*cold.parent].symbol.value_or(0)].file != file)) {
          cold.parent = index;
        }
      }
    };
    offer(hot.name);
    std::ranges::for_each(hot.aliases, offer);
  }
}

}  // namespace harness::code
