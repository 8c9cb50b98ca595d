#include "backends/exact/inlined_copies.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <set>
#include <unordered_map>
#include <utility>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/debug/debug_file.hpp"
#include "harness/binary/debug/entries.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::exact {
namespace {

constexpr int kDeepestFunction = 16;

/// The entry that declares a function, inside the namespaces and classes that name it.
Dwarf_Die declaration_of(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  for (int step = 0; step < dwarf::kDeepest; ++step) {
    Dwarf_Attribute* link = dwarf_attr(&die, DW_AT_abstract_origin, &attribute);
    if (link == nullptr) link = dwarf_attr(&die, DW_AT_specification, &attribute);
    if (dwarf_formref_die(link, &die) == nullptr) break;
  }
  return die;
}

/// As "outer::inner::".
std::string scopes_around(Dwarf_Die& declaration) {
  Dwarf_Die* scopes = nullptr;
  const int count = dwarf_getscopes_die(&declaration, &scopes);
  const std::unique_ptr<Dwarf_Die, decltype(&std::free)> owner(scopes, &std::free);
  std::string names;
  for (int index = count - 2; index > 0; --index) {  // from inside the unit, up to the function
    if (const char* const name = dwarf_diename(&scopes[index])) (names += name) += "::";
  }
  return names;
}

/// Without template arguments and parameters.
std::string bare_name(std::string_view name) {
  std::string bare;
  int depth = 0;
  for (const char letter : name.substr(name.starts_with("::") ? 2 : 0)) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) bare += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  return bare;
}

class CopyFinder {
 public:
  CopyFinder(const ElfFile& file, const std::string& name)
      : name_(name), bare_(bare_name(demangle(name))) {
    for (const CodeSymbol& symbol : file.code_symbols()) {
      symbols_.insert(symbol.address);
      if (names_symbol(name, symbol.name)) own_symbols_.insert(symbol.address);
    }
  }

  /// Returns whether to look below the entry.
  bool operator()(Dwarf_Die& die) {  // NOLINT(misc-no-recursion)
    const int tag = dwarf_tag(&die);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine) {
      return tag != DW_TAG_enumeration_type && tag != DW_TAG_call_site;
    }
    std::vector<trace::InlinedRange> ranges;
    dwarf::for_each_range(die,
                          [&](uint64_t start, uint64_t end) { ranges.push_back({start, end}); });
    if (tag == DW_TAG_inlined_subroutine) {
      return !is_discarded_ && (ranges.empty() || !add_copy(die, ranges));
    }
    // The linker leaves what it has discarded at address 0, and what is in that just above.
    const bool has_code = !ranges.empty() && ranges.front().start > 1;
    if (has_code && own_symbols_.contains(ranges.front().start)) {
      found_.is_described = true;
    } else if (!has_code || symbols_.contains(ranges.front().start) || !add_copy(die, ranges)) {
      look_into(die, !has_code);
    }
    return false;
  }

  [[nodiscard]] InlinedCopies& found() { return found_; }

 private:
  // Functions may be declared and defined inside one another.
  void look_into(Dwarf_Die& function, bool is_discarded) {  // NOLINT(misc-no-recursion)
    const bool outer = std::exchange(is_discarded_, is_discarded);
    if (++depth_ < kDeepestFunction) dwarf::walk(function, *this);
    --depth_;
    is_discarded_ = outer;
  }

  bool add_copy(Dwarf_Die& die, const std::vector<trace::InlinedRange>& ranges) {
    Dwarf_Die declaration = declaration_of(die);
    const auto [match, is_new] = matches_.try_emplace(declaration.addr);
    if (is_new) match->second = is_named(dwarf::symbol_of(die), declaration);
    if (!match->second) return false;
    found_.is_described = true;
    Dwarf_Addr entry = 0;
    const auto holds_entry = [&](const trace::InlinedRange& range) {
      return range.start <= entry && entry < range.end;
    };
    if (dwarf_entrypc(&die, &entry) != 0 || std::ranges::none_of(ranges, holds_entry)) {
      // GCC may put it in a range that holds no instruction.
      const auto next =
          std::ranges::find_if(ranges, [&](auto range) { return range.start > entry; });
      entry = (next != ranges.end() ? *next : ranges.front()).start;
    }
    for (const trace::InlinedRange& range : ranges) {
      found_.ranges.push_back({range.start, range.end, entry});
    }
    return true;
  }

  // GCC gives no mangled name to a function with internal linkage.
  bool is_named(std::string_view symbol, Dwarf_Die& declaration) {
    std::string function = demangle(symbol);
    if (symbol.starts_with("_Z")) {
      if (!names_symbol(name_, symbol)) return false;
    } else {
      if (symbol.empty() || !contains(bare_, bare_name(symbol))) return false;
      function.insert(0, scopes_around(declaration));
      if (name_ != function && name_ != "::" + function && name_ != bare_name(function)) {
        found_.has_doubtful = found_.has_doubtful || bare_ == bare_name(function);
        return false;
      }
    }
    add_once(found_.functions, function);
    return true;
  }

  std::string name_;
  std::string bare_;
  std::set<uint64_t> symbols_;
  std::set<uint64_t> own_symbols_;
  std::unordered_map<const void*, bool> matches_;  // by declaration
  bool is_discarded_ = false;                      // the function that is being looked into
  int depth_ = 0;
  InlinedCopies found_;
};

}  // namespace

InlinedCopies find_inlined_copies(const std::string& path, const std::string& name) {
  const std::optional<ElfFile> file = ElfFile::open(path);
  const std::optional<ElfFile> debug = open_debug_file(path);
  if (!file || !debug) return {};
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> handle(
      dwarf_begin_elf(debug->handle(), DWARF_C_READ, nullptr), dwarf_end);
  CopyFinder finder(*file, name);
  dwarf::for_each_unit(
      handle.get(), [&](Dwarf_Die& /*unit*/, Dwarf_Die& entries) { dwarf::walk(entries, finder); });
  return std::move(finder.found());
}

}  // namespace harness::exact
