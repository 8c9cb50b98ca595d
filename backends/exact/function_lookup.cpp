#include "backends/exact/function_lookup.hpp"

#include <algorithm>
#include <utility>

#include "backends/exact/shared/shared_counters.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_file.hpp"
#include "harness/binary/elf_tables.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/trace/code_map.hpp"

namespace harness::exact {
namespace {

constexpr const char* kIfInlined =
    "if it was inlined, build with -g or mark it __attribute__((noinline))";

bool has_own_dwarf(const ElfFile& elf) {
  return std::ranges::any_of(sections_of(elf),
                             [](const Section& section) { return section.name == ".debug_info"; });
}

}  // namespace

trace::InlinedCode code_to_count(const CopiesByFile& copies) {
  trace::InlinedCode code;
  size_t room = SharedCounters::kMaxInlined;
  for (const auto& [path, own] : copies) {
    if (own.ranges.empty() || own.ranges.size() > room) continue;
    room -= own.ranges.size();
    code[path] = own.ranges;
  }
  return code;
}

FunctionLookup::FunctionLookup(std::string name, std::vector<std::string> modules,
                               CopiesByFile known)
    : name_(std::move(name)), modules_(std::move(modules)), copies_(std::move(known)) {
  for (const std::string& module : modules_) {
    const std::optional<ElfFile> elf = ElfFile::open(module);
    if (!elf) continue;
    if (&module == &modules_.front() && elf->stripped()) stripped_program_ = file_name(module);
    const std::vector<CodeSymbol> symbols = elf->code_symbols();
    const std::vector<CodeSymbol> watched = trace::watched_symbols(symbols, name_);
    for (const CodeSymbol& symbol : watched) {
      add_once(functions_, demangle(parent_symbol(symbol.name)));
      add_once(defining_, file_name(module));
      note_twins(symbol, symbols);
    }
    for (const CodeSymbol& symbol : symbols) {
      is_indirect_ = is_indirect_ || (symbol.indirect && names_symbol(name_, symbol.name));
    }
    // The system's libraries may have large separate debug files, and none of the user's code.
    if (&module == &modules_.front() || !watched.empty() || has_own_dwarf(*elf)) {
      note_copies(module, !watched.empty());
    }
  }
}

void FunctionLookup::note_copies(const std::string& module, bool is_defined) {
  const auto [entry, is_new] = copies_.try_emplace(real_path(module).value_or(module));
  if (is_new) entry->second = find_inlined_copies(module, name_);
  const InlinedCopies& copies = entry->second;
  if (is_defined && !copies.is_described) undescribed_.push_back(file_name(module));
  for (const std::string& source : copies.unseen_sources) add_once(unseen_sources_, source);
  for (const std::string& function : copies.functions) {
    // DWARF may leave out the parameters that a symbol has.
    const auto is_same = [&](const std::string& known) {
      return known.starts_with(function + "(") || contains(known, "::" + function + "(");
    };
    if (std::ranges::none_of(functions_, is_same)) add_once(functions_, function);
    add_once(defining_, file_name(module));
  }
}

// Libraries give one function several names, such as malloc and __libc_malloc, or a weak one in C.
void FunctionLookup::note_twins(const CodeSymbol& own, const std::vector<CodeSymbol>& symbols) {
  const std::string own_name = plain_name(own.name);
  for (const CodeSymbol& symbol : symbols) {
    if (symbol.address != own.address || symbol.size == 0) continue;
    if ((symbol.weak || own.weak) && !own.name.starts_with("_Z")) continue;
    const std::string name = plain_name(symbol.name);
    if (name != own_name && !name.starts_with('_') && !own_name.starts_with('_')) {
      twins_.push_back(name);
    }
  }
}

// The program's own names come first: its libraries have thousands that are near to anything.
std::string FunctionLookup::suggestion() const {
  const std::string wanted = name_.substr(0, name_.find('('));
  for (const std::string& module : modules_) {
    const std::optional<ElfFile> elf = ElfFile::open(module);
    if (!elf) continue;
    std::vector<std::string> names;
    for (const CodeSymbol& symbol : elf->code_symbols()) {
      std::string name = plain_name(symbol.name);
      // glibc names the versions of an indirect function f as __f_SOMETHING.
      const bool fits = !is_indirect_ || name.starts_with("__" + name_ + "_");
      if (fits && name != name_ && !symbol.indirect) names.push_back(std::move(name));
    }
    std::string guess = did_you_mean(near_names(wanted, names));
    if (!guess.empty() || found()) return guess;
  }
  return "";
}

Error FunctionLookup::failure() const {
  const std::string guess = suggestion();
  const auto with_guess = [&](const std::string& remedy) {
    return guess.empty() ? remedy : remedy + "; or " + guess;
  };
  if (is_indirect_) {
    return {"the function " + quote(name_) + " is chosen at load time from several (an IFUNC)",
            with_guess("name a caller, or one of its implementations, which have symbols in a "
                       "static program")};
  }
  if (found()) {
    return {
        "the function " + quote(name_) + " is in " + quote(defining_.front()) +
            " but was never entered",
        with_guess(undescribed_.empty() ? "give the program input that reaches it" : kIfInlined)};
  }
  const std::string absent = "there is no function " + quote(name_) + " in the program";
  if (stripped_program_) {
    return {absent + ", and " + quote(*stripped_program_) + " is stripped",
            with_guess("use a build that has its symbols")};
  }
  return {absent, guess.empty() ? kIfInlined : guess};
}

CopiesByFile check_function(const Job& job, const LibrarySearch& libraries) {
  const LoadedFiles files = files_loaded_with(job.path, libraries);
  const bool closed = files.closed && !lookup(job.environment, "LD_PRELOAD");
  const FunctionLookup function(job.function, files.paths);
  if (function.only_indirect() || (closed && !function.found())) throw function.failure();
  return function.copies();
}

}  // namespace harness::exact
