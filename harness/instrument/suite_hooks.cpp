#include "harness/instrument/suite_hooks.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <map>

#include "harness/base/lists.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/elf_tables.hpp"
#include "harness/core/suite.h"
#include "harness/instrument/detour.hpp"
#include "harness/instrument/elf_extension.hpp"
#include "harness/instrument/section.hpp"

namespace harness::instrument {
namespace {

/// The linker drops the functions that are not required if no benchmark calls them.
struct Hook {
  std::string_view name;  ///< in harness/runtime/suite/stubs.h
  std::string_view symbol_start;
  std::string_view required_as;
  bool is_of_pauses = false;
};

/// Of libstdc++ and of libc++.
constexpr std::array<std::string_view, 2> kRandomDevices = {"_ZNSt13random_device9_M_getvalEv",
                                                            "_ZNSt3__113random_deviceclEv"};

bool is_random_device(std::string_view symbol) {
  return std::ranges::count(kRandomDevices, symbol) != 0;
}

constexpr std::array kHooks = {
    Hook{"start", "_ZN9benchmark5State16StartKeepRunningEv", "State::StartKeepRunning"},
    Hook{"finish", "_ZN9benchmark5State17FinishKeepRunningEv", "State::FinishKeepRunning"},
    Hook{"construct", "_ZN9benchmark5StateC1E", "the constructor of State"},
    Hook{"name", "_ZNK9benchmark13BenchmarkName3str", "BenchmarkName::str"},
    Hook{"pause", "_ZN9benchmark5State11PauseTimingEv", "", true},
    Hook{"resume", "_ZN9benchmark5State12ResumeTimingEv", "", true},
    Hook{"fail", "_ZN9benchmark5State13SkipWithError", ""},
    Hook{"skip", "_ZN9benchmark5State15SkipWithMessage", ""},
    Hook{"random", kRandomDevices[0], ""},
    Hook{"random", kRandomDevices[1], ""}};

/// A compiler's clone, whose name has a dot, may take other arguments. Nor is a copy or move
/// constructor wanted.
const CodeSymbol* symbol_for(const Hook& hook, const std::vector<CodeSymbol>& symbols) {
  return find_first(symbols, [&](const CodeSymbol& symbol) {
    return symbol.name.starts_with(hook.symbol_start) && !contains(symbol.name, ".") &&
           !symbol.name.ends_with("S0_");
  });
}

/// Goes on in the other of ARM's two instruction sets. It must start at a multiple of four.
void change_state(InstructionSet from, CodeBuffer& code) {
  if (from == InstructionSet::Thumb) return code.put_halves(0x4778, 0xbf00);  // bx pc; nop
  code.put32(0xe28fc001);                                                     // add ip, pc, #1
  code.put32(0xe12fff1c);                                                     // bx ip
}

class HookedFile {
 public:
  HookedFile(const ElfFile& library, const ElfFile& hooks)
      : layout_(library), file_(library, PT_NULL, sizeof(uint64_t)), veneers_(file_.address()) {
    const Segment* const segment = find_by(hooks.segments(), &Segment::type, uint32_t{PT_LOAD});
    const uint64_t linked = segment != nullptr ? segment->address : 0;
    code_ = hooks.bytes_at(linked);
    // The veneers come first. Code that addresses by pages must keep its place within one.
    constexpr uint64_t kPage = 4096;
    constexpr uint64_t kVeneerRoom = 512;
    start_ = (file_.address() + kVeneerRoom + kPage - 1) / kPage * kPage;
    for (Symbol symbol : symbols_of(hooks)) {
      symbol.address += start_ - linked;
      symbols_.emplace(symbol.name, symbol);
    }
  }

  void divert(const std::map<uint64_t, std::string_view>& hooks_by_entry) {
    std::set<uint64_t> entries;
    for (const auto& [entry, name] : hooks_by_entry) entries.insert(entry);
    std::map<InstructionSet, Detours> detours;
    for (const auto& [entry, name] : hooks_by_entry) {
      const InstructionSet set = layout_.set_of(entry, InstructionSet::Arm);
      divert(entry, set, std::string(name),
             detours.try_emplace(set, layout_, set, entries).first->second);
    }
  }

  std::string finish(HarnessSuiteImage image) && {
    const uint64_t place = symbol("harness_image").address;
    image.state = static_cast<int64_t>(file_.zeroed_address() - place);
    write(place, {reinterpret_cast<const char*>(&image), sizeof image});

    const uint64_t first = file_.address();
    std::string added = veneers_.bytes();
    added.resize(start_ - first);
    added += code_;
    const uint64_t notes = symbol("harness_notes").address - first;
    const uint64_t end = added.size();
    // The heap starts where the segment ends, and must not share a page with code.
    added.append(-(first + end) % file_.page_size(), '\0');
    std::string result = std::move(file_).finish(added);
    const uint64_t offset = result.size() - added.size();
    add_loaded_section(result, ".harness.text", first, notes, offset);
    add_note_section(result, ".note.harness", first + notes, end - notes, offset + notes);
    return result;
  }

 private:
  [[nodiscard]] const Symbol& symbol(const std::string& name) const {
    const auto found = symbols_.find(name);
    if (found == symbols_.end()) throw Unsafe("harness's hooks are damaged");
    return found->second;
  }

  void write(uint64_t address, std::string_view bytes) {
    code_.replace(address - start_, bytes.size(), bytes);
  }

  void divert(uint64_t entry, InstructionSet set, const std::string& name, Detours& detours) {
    const auto set_of = [&](const Symbol& own) {
      if (!isa::is_arm32(set)) return set;
      return own.thumb ? InstructionSet::Thumb : InstructionSet::Arm;
    };
    const Symbol& hook = symbol("harness_hook_" + name);
    uint64_t destination = hook.address;
    if (set_of(hook) != set) {
      veneers_.align(4);
      destination = veneers_.here();
      change_state(set, veneers_);
      emitter_for(set_of(hook)).jump(veneers_, hook.address, std::nullopt);
    }
    const Symbol& room = symbol("harness_library_" + name);
    CodeBuffer moved(room.address);
    if (set_of(room) != set) change_state(set_of(room), moved);
    file_.overwrite(entry, detours.divert(entry, destination, moved));
    if (moved.bytes().size() > HARNESS_SUITE_MOVED_BYTES) throw Unsafe("too much must be moved");
    write(room.address, moved.bytes());
  }

  CodeLayout layout_;
  ElfExtension file_;
  CodeBuffer veneers_;
  uint64_t start_ = 0;  // of `code_`
  std::string code_;
  std::map<std::string_view, Symbol> symbols_;
};

}  // namespace

bool holds_benchmark_library(const ElfFile& elf) {
  return symbol_for(kHooks.front(), elf.code_symbols()) != nullptr;
}

bool holds_random_device(const ElfFile& elf) {
  return std::ranges::any_of(elf.code_symbols(), is_random_device, &CodeSymbol::name);
}

bool imports_random_device(const ElfFile& elf) {
  return std::ranges::any_of(elf.imports(), is_random_device);
}

std::string add_suite_hooks(const ElfFile& library, const SuiteHooks& hooks) {
  const std::vector<CodeSymbol> symbols = library.code_symbols();
  HarnessSuiteImage image{};
  hooks.table.copy(image.table, sizeof image.table - 1);
  std::map<uint64_t, std::string_view> hooks_by_entry;
  for (const Hook& hook : kHooks) {
    const CodeSymbol* const symbol = symbol_for(hook, symbols);
    if (symbol == nullptr && !hook.required_as.empty() &&
        symbol_for(kHooks.front(), symbols) != nullptr) {
      throw Unsafe("it has no symbol for " + std::string(hook.required_as));
    }
    if (symbol == nullptr || (hook.is_of_pauses && !hooks.follows_pauses)) continue;
    if (hook.name == "random" && !hooks.fixes_random_numbers) continue;
    hooks_by_entry.emplace(symbol->address, hook.name);
    const std::string parameters = symbol->name.substr(hook.symbol_start.size());
    if (hook.name == "fail") image.message_is_string = parameters != "EPKc";
    if (hook.name == "skip") image.message_is_string = 1;
    if (hook.name != "construct") continue;
    image.state_takes_name = !starts_with_any(parameters, {"l", "m", "x", "y"});
    image.uses_libcxx = contains(parameters, "St3__1");
  }
  HookedFile file(library, hooks.code);
  file.divert(hooks_by_entry);
  return std::move(file).finish(image);
}

}  // namespace harness::instrument
