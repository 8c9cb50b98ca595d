#include "harness/measure/heap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/instrument/interpose.hpp"
#include "harness/measure/copies.hpp"
#include "harness/trace/memory/allocator_symbols.hpp"

namespace harness::measure {
namespace {

[[noreturn]] void refuse_missing(const Allocator& pool, const std::vector<std::string>& files) {
  std::vector<std::string> names;
  for (const std::string& path : files) {
    const std::optional<ElfFile> elf = ElfFile::open(path);
    for (const CodeSymbol& symbol : elf ? elf->code_symbols() : std::vector<CodeSymbol>{}) {
      if (parent_symbol(symbol.name) != symbol.name && names_symbol(pool.name, symbol.name)) {
        throw Error("the compiler has changed " + quote(pool.name) + " into " + quote(symbol.name),
                    "declare it __attribute__((noipa)), or name the clone and its own arguments");
      }
      names.push_back(plain_name(symbol.name));
    }
  }
  const std::string guess = did_you_mean(near_names(pool.name, names));
  throw Error("the program has no function " + quote(pool.name),
              guess.empty() ? "if it is inlined, declare it __attribute__((noinline))" : guess);
}

class Wrapping {
 public:
  Wrapping(Job& job, const Backend& backend, Workspace& workspace)
      : job_(job),
        program_(job.program.value()),
        allocators_(all_allocators(job.memory.pools)),
        copies_(job, backend, workspace),
        wraps_(backend.can.emulates && !is_firmware(job)) {}

  HeapPlan prepare() && {
    for (const std::string& path : copies_.files()) examine(path);
    for (const Allocator& pool : allocators_) {
      if (pool.is_pool && !found_.contains(pool.name)) refuse_missing(pool, copies_.files());
    }
    const std::optional<ElfFile> elf = ElfFile::open(program_.path);
    if (!plan_.has_allocator && program_.loader.empty() && elf && elf->stripped()) {
      plan_.obstacle = Error("the program is stripped, so its allocator cannot be found",
                             "measure it before it is stripped");
    }
    if (wraps_ && !lookup(job_.environment, "LD_PRELOAD").value_or("").empty() &&
        !program_.loader.empty()) {
      plan_.obstacle = Error("LD_PRELOAD may bring another allocator",
                             "link the program with that library, or unset the variable");
    }
    copies_.redirect(job_.environment);
    plan_.originals = copies_.originals();
    return std::move(plan_);
  }

 private:
  void examine(const std::string& path) {
    const std::optional<ElfFile> elf = ElfFile::open(path);
    if (!elf) return;
    std::vector<instrument::Interposed> functions;
    for (const auto& [address, number] : trace::find_allocators(*elf, allocators_)) {
      functions.push_back({address, number});
      found_.insert(allocators_[number].name);
      plan_.has_allocator = plan_.has_allocator || !allocators_[number].is_pool;
    }
    // A shared C library keeps its allocator to itself, and its DWARF is slow to read.
    const bool is_own = path == program_.path && (program_.loader.empty() || !functions.empty());
    const auto is_pool = [&](const auto& function) { return allocators_[function.tag].is_pool; };
    if (is_own || std::ranges::any_of(functions, is_pool)) {
      std::ranges::move(find_inlined(path, allocators_), std::back_inserter(plan_.inlined));
    }
    if (functions.empty() || !wraps_) return;
    try {
      copies_.check_usable(path);
    } catch (const Error& why) {
      for (const instrument::Interposed& function : functions) {
        (is_pool(function) ? plan_.pool_obstacle : plan_.obstacle) = why;
      }
      return;
    }
    try {
      copy(path, functions);
    } catch (const Error& error) {
      plan_.obstacle = plan_.pool_obstacle = error;
    }
  }

  void copy(const std::string& path, const std::vector<instrument::Interposed>& functions) {
    const instrument::Interposition rewritten = instrument::interpose(path, functions);
    for (const instrument::Refusal& refusal : rewritten.refusals) {
      const Allocator& allocator = allocators_[refusal.tag];
      (allocator.is_pool ? plan_.pool_obstacle : plan_.obstacle) =
          Error(fmt::format("{} cannot be wrapped: {}", quote(allocator.name), refusal.reason),
                "build it with -fpatchable-function-entry=8");
    }
    const std::string copy = copies_.add(path, rewritten.image);
    if (path == program_.path) job_.wrapped_copy = copy;
  }

  Job& job_;
  Executable program_;
  std::vector<Allocator> allocators_;
  Copies copies_;
  bool wraps_;  // the engine cannot read a Linux program's registers
  std::set<std::string> found_;
  HeapPlan plan_;
};

}  // namespace

HeapPlan prepare_heap(Job& job, const Backend& backend, Workspace& workspace) {
  return Wrapping(job, backend, workspace).prepare();
}

}  // namespace harness::measure
