#include "harness/analysis/stack/function_names.hpp"

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::stack {
namespace {

std::vector<std::string_view> symbols_of(const code::Function& function) {
  using Kind = code::Function::Kind;
  if (function.kind == Kind::Cold || function.kind == Kind::Stub) return {};
  std::vector<std::string_view> symbols = function.aliases;
  symbols.emplace_back(function.name);
  return symbols;
}

/// Tries every spelling of every C++ name, which is slow.
std::vector<size_t> search(Module& module, std::string_view name) {
  std::vector<size_t> found;
  const auto is_named = [&](std::string_view symbol) { return names_symbol(name, symbol); };
  for (size_t index = 0; index < module.code().functions().size(); ++index) {
    if (std::ranges::any_of(symbols_of(module.function(index)), is_named)) found.push_back(index);
  }
  return found;
}

}  // namespace

const FunctionNames::Index& FunctionNames::index_of(Module& module) {
  const auto [found, is_new] = indexes_.try_emplace(&module);
  Index& index = found->second;
  if (!is_new) return index;
  for (size_t function = 0; function < module.code().functions().size(); ++function) {
    const auto enter = [&](std::string name) {
      std::vector<size_t>& named = index[std::move(name)];
      if (named.empty() || named.back() != function) named.push_back(function);
    };
    for (const std::string_view symbol : symbols_of(module.function(function))) {
      enter(std::string(symbol));
      enter(std::string(parent_symbol(symbol)));
      if (!symbol.starts_with("_Z") || symbol.starts_with("_ZT") || symbol.starts_with("_ZG"))
        continue;
      enter(plain_name(symbol));
    }
  }
  return index;
}

std::vector<Place> FunctionNames::find(std::string_view name) {
  const size_t at = name.find('@');
  const std::string function(name.substr(0, at));
  const bool is_elaborate = function.find_first_of("(<: ") != std::string::npos;
  std::vector<Place> places;
  for (Module& module : program_.modules()) {
    if (at != std::string_view::npos && module.name() != name.substr(at + 1)) continue;
    const Index& index = index_of(module);
    std::vector<size_t> found;
    if (const auto named = index.find(function); named != index.end()) found = named->second;
    if (found.empty() && is_elaborate) found = search(module, function);
    for (const size_t each : found) places.push_back(start_of(module, each));
    if (!places.empty()) break;
  }
  return places;
}

std::vector<std::string> FunctionNames::find_imports(std::string_view name) {
  std::vector<std::string> symbols;
  for (const Module& module : program_.modules()) {
    for (const std::string& symbol : module.imported()) {
      if (names_symbol(name, symbol)) add_once(symbols, symbol);
    }
  }
  return symbols;
}

void FunctionNames::refuse(std::string_view name, const std::string& place) {
  std::vector<std::string> near;
  for (Module& module : program_.modules()) {
    std::vector<std::string> candidates;
    for (const auto& [candidate, functions] : index_of(module)) candidates.push_back(candidate);
    std::ranges::sort(candidates);
    near = near_names(name, candidates);
    if (!near.empty()) break;
  }
  const std::string program = quote(program_.modules().front().name());
  throw Error((place.empty() ? "" : place + ": ") + program + " has no function " + quote(name),
              near.empty() ? "check the name; a function that was inlined everywhere has no symbol"
                           : did_you_mean(near));
}

}  // namespace harness::stack
