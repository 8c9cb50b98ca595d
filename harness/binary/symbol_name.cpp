#include "harness/binary/symbol_name.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "harness/base/text.hpp"

namespace harness {
namespace {

constexpr size_t kNone = std::string_view::npos;

/// Removes every stretch from `open` to the next `close`.
void erase_between(std::string& text, std::string_view open, std::string_view close) {
  for (size_t start = text.find(open); start != kNone; start = text.find(open, start)) {
    const size_t end = text.find(close, start);
    if (end == kNone) return;
    text.erase(start, end + close.size() - start);
  }
}

/// The forms of a C++ function's name, from the most exact.
struct Spellings {
  std::string with_parameters;
  std::string with_templates;
  std::string plain;
};

Spellings spell(std::string signature) {
  erase_between(signature, "[abi:", "]");
  erase_between(signature, "(anonymous namespace)", "::");
  const size_t end = std::min(last_parenthesis(signature), signature.size());
  Spellings spellings;
  size_t start = 0;
  int depth = 0;
  for (size_t index = 0; index < end; ++index) {
    const std::string_view rest = std::string_view(signature).substr(index, end - index);
    if (depth == 0 && rest.starts_with("operator") &&
        (spellings.plain.empty() || spellings.plain.back() == ':')) {
      spellings.plain += rest;  // its brackets and spaces are part of the name
      break;
    }
    const char letter = rest.front();
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) spellings.plain += letter;
    if (letter == '>' || letter == ')') --depth;
    if (depth == 0 && letter == ' ') {  // what came before is a template's return type
      spellings.plain.clear();
      start = index + 1;
    }
  }
  spellings.with_templates = signature.substr(start, end - start);
  spellings.with_parameters = signature.substr(start);
  return spellings;
}

std::string without_spaces(std::string_view text) {
  std::string packed(text);
  std::erase(packed, ' ');
  return packed;
}

}  // namespace

CloneKind clone_kind(std::string_view symbol) {
  const std::string_view suffix = symbol.substr(parent_symbol(symbol).size());
  if (contains(suffix, ".cold")) return CloneKind::Cold;
  if (contains(suffix, ".resolver") || contains(suffix, ".ifunc")) return CloneKind::Resolver;
  if (contains(suffix, "omp_")) return CloneKind::Outlined;
  return contains(suffix, ".part.") ? CloneKind::Part : CloneKind::Whole;
}

std::string_view parent_symbol(std::string_view symbol) {
  return symbol.substr(0, symbol.find('.', 1));
}

bool is_veneer(std::string_view name) {
  if (!name.starts_with("__")) return false;
  return name.ends_with("_veneer") || name.ends_with("_from_thumb") ||
         name.ends_with("_from_arm") ||
         (starts_with_any(name, {"__ARM", "__Thumb", "__AArch64"}) && contains(name, "Thunk_"));
}

std::string demangle(std::string_view symbol) {
  std::string mangled(symbol);
  if (!symbol.starts_with("_Z")) return mangled;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : mangled;
}

bool is_compiler_label(std::string_view name) { return starts_with_any(name, {".L", "$C$", "??"}); }

std::string plain_name(std::string_view symbol) {
  return spell(demangle(parent_symbol(symbol))).plain;
}

bool names_symbol(std::string_view name, std::string_view symbol) {
  if (name.starts_with("::")) name.remove_prefix(2);
  const std::string_view parent = parent_symbol(symbol);
  if (name == symbol || name == parent) return true;
  // Thunks and transaction clones (_ZT, _ZG) demangle to "... to f()", and are not f.
  if (!parent.starts_with("_Z") || starts_with_any(parent, {"_ZT", "_ZG"})) return false;
  const std::string signature = demangle(parent);
  const Spellings spellings = spell(signature);
  const std::string wanted = without_spaces(name);
  return wanted == without_spaces(spellings.plain) ||
         wanted == without_spaces(spellings.with_templates) ||
         wanted == without_spaces(spellings.with_parameters) ||
         wanted + "const" == without_spaces(spellings.with_parameters) ||
         wanted == without_spaces(signature);
}

}  // namespace harness
