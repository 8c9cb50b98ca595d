// The targets for the other kinds of text.

#include <array>
#include <cmath>
#include <set>

#include "backends/qemu/log_reader.hpp"
#include "harness/analysis/compare/limit.hpp"
#include "harness/analysis/size/function_list.hpp"
#include "harness/analysis/size/map_inventory.hpp"
#include "harness/analysis/size/why.hpp"
#include "harness/analysis/stack/worst_case.hpp"
#include "harness/base/text.hpp"
#include "harness/base/text_file.hpp"
#include "harness/report/size/size_view.hpp"
#include "harness/result/allocator.hpp"
#include "harness/result/event_list.hpp"
#include "harness/result/json/target_file.hpp"
#include "tests/fuzz/render.hpp"
#include "tests/fuzz/targets.hpp"

namespace harness::fuzz {

/// The first byte picks the program whose log the rest is.
void fuzz_qemu_log(std::string_view bytes) {
  // The reader opens the files that the program opened, which are to be the seeds and no others.
  if (bytes.empty() || contains(bytes, "\"/") || contains(bytes, "../") || contains(bytes, "..\""))
    return;
  constexpr std::array kPrograms = {"x86_64", "aarch64", "arm", "riscv64"};
  constexpr std::array kSets = {InstructionSet::X86_64, InstructionSet::Aarch64,
                                InstructionSet::Arm, InstructionSet::Riscv64};
  const size_t machine = static_cast<uint8_t>(bytes.front()) % kPrograms.size();
  const auto count = [&](size_t piece) {
    qemu::LogReader reader(kSets.at(machine), {.path = elf_seed(kPrograms.at(machine))}, "",
                           "choose");
    for (size_t start = 1; start < bytes.size(); start += piece) {
      reader.feed(bytes.substr(start, piece));
    }
    return reader.finish({.exit_status = 0}).totals.all.instructions;
  };
  const uint64_t whole = count(bytes.size());
  if (const size_t choice = choice_in(bytes); choice % 8 == 0) {
    require(count(1 + choice % 97) == whole, "it makes no difference how a log is cut");
  }
}

void fuzz_map(std::string_view bytes) {
  const LinkMap map = parse_link_map(plain_text(std::string(bytes)), "input");
  const size_t choice = choice_in(bytes);
  const SizeDetail detail =
      choice % 5 == 0 ? mapped_inventory(elf_seed("cortex-m0"), map, {}) : map_inventory(map, {});
  require_sums(detail);
  for (const char* name : {"choose", "libgcc.a"}) {
    attempt([&] { view_of(detail, explain(name, map, detail), 5); });
  }
  show_inventory(detail, choice);
}

void fuzz_sheet(std::string_view bytes) {
  const std::string text = plain_text(std::string(bytes));
  if (is_function_table(text)) show_inventory(read_function_table(text, "input"), choice_in(bytes));
}

void fuzz_events(std::string_view bytes) {
  std::vector<Event> events;
  parse_event_list(bytes, events);
  std::set<std::string> names;
  for (const Event& event : events) {
    require(!event.name.empty() && names.insert(event.name).second, "each event has its own name");
    const std::string usual = canonical_event(event.base);
    require(canonical_event(usual) == usual, "the usual name has no other");
  }
}

/// The values of --limit, --allocator, --free and of the options that take a size.
void fuzz_options(std::string_view bytes) {
  parse_size(bytes);
  attempt([&] { require(std::isfinite(parse_limit(bytes).amount), "a limit is a number"); });
  for (const bool frees : {false, true}) {
    attempt([&] {
      const Allocator allocator = parse_allocator(bytes, frees);
      for (const Allocator::Argument& place :
           {allocator.size, allocator.count, allocator.pointer, allocator.pool, allocator.out}) {
        require(place.value_or(0) < Allocator::kMaxArguments, "an argument is in a register");
      }
    });
  }
}

void fuzz_hints(std::string_view bytes) {
  const stack::UserCalls calls = stack::read_user_calls({}, {InputFile(bytes).path()});
  if (!calls.empty()) stack::worst_case({.program = elf_seed("cortex-m0"), .calls = calls});
}

void fuzz_targets(std::string_view bytes) {
  std::vector<Target> targets;
  add_targets(plain_text(std::string(bytes)), "input", targets);
  for (const Target& target : targets) {
    require(!target.name.empty() && !target.base.empty(), "a target has a name and a base");
  }
}

}  // namespace harness::fuzz
