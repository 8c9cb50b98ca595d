#include "harness/analysis/profile/code_coverage.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "harness/base/lists.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::profile {
namespace {

/// How often each way out of an instruction was taken; nothing if it has only one.
std::vector<uint64_t> ways_of(const code::Instruction& instruction, const code::Body& body,
                              const Executed& executed) {
  const uint64_t site = instruction.address;
  const auto edges = std::ranges::equal_range(executed.edges, site, {}, &Executed::Edge::from);
  const auto times_to = [&](uint64_t target, bool is_wanted = true) {
    uint64_t times = 0;
    for (const Executed::Edge& edge : edges)
      times += (edge.to == target) == is_wanted ? edge.count : 0;
    return times;
  };
  std::vector<uint64_t> ways;
  const uint64_t next = site + instruction.bytes.size();
  const auto table = std::ranges::find(body.switches, site, &code::Switch::site);
  const bool has_table =
      table != body.switches.end() && !table->guessed && table->targets.size() > 1;
  if (instruction.transfer.conditional) ways.push_back(times_to(next));
  if (has_table && instruction.transfer.kind != isa::Transfer::Kind::Call) {
    for (const uint64_t target : table->targets) {
      if (target != next || !instruction.transfer.conditional) ways.push_back(times_to(target));
    }
  } else if (instruction.transfer.conditional && instruction.transfer.target != next) {
    ways.push_back(times_to(next, false));
  }
  return ways.size() > 1 ? ways : std::vector<uint64_t>();
}

std::set<uint64_t> inlined_among(const DebugInfo& debug, const Executed& executed) {
  const auto addresses = transformed(executed.costs, &Executed::AddressCost::address);
  return ran_inlined(debug, addresses, [&](uint64_t start, uint64_t end) {
    const auto [first, last] = executed.between(start, end);
    return first != last;
  });
}

/// The lines of folded code that ran may be those of a function that did not.
void cover_lines(const Module& module, const code::Body& body, const Executed& executed,
                 bool is_unknown, SourceFiles& files) {
  for (const code::Instruction& instruction : body.instructions) {
    const SourceLine location = files.line_at(&module, instruction.address);
    if (location.file == Profile::kNone || files.is_library(location.file)) continue;
    Profile::Line& line = files[location];
    line.is_user = true;
    if (is_unknown) continue;
    line.hits = line.hits.value_or(0);
    if (!is_branch(instruction.transfer)) continue;
    std::vector<uint64_t> ways = ways_of(instruction, body, executed);
    if (!ways.empty()) line.branches.push_back(std::move(ways));
  }
}

}  // namespace

/// DWARF may give a static function a bare name, which others have too, so that one is known by its
/// place as well.
std::set<uint64_t> ran_inlined(const DebugInfo& debug, const std::vector<uint64_t>& addresses,
                               const std::function<bool(uint64_t, uint64_t)>& has_run) {
  using Identity = std::tuple<std::string, std::string, uint32_t>;
  const auto identity_of = [](const auto& function) {
    return function.symbol.starts_with("_Z")
               ? Identity(demangle(function.symbol), "", 0)
               : Identity(function.symbol, function.file.full(), function.line);
  };
  std::set<Identity> ran;
  debug.for_each_inlined(addresses, [&](const DebugInfo::InlinedCopy& copy) {
    if (!has_run(copy.start, copy.end)) return;
    ran.insert(identity_of(copy));
    // That may be the place of a C function's prototype.
    if (copy.file.name.ends_with(".h")) ran.emplace(copy.symbol, "", 0);
  });
  std::set<uint64_t> starts;
  if (ran.empty()) return starts;
  debug.for_each_definition(false, [&](const DebugInfo::Definition& definition) {
    if (ran.contains(identity_of(definition)) ||
        (definition.file.name.ends_with(".c") &&
         ran.contains(Identity(definition.symbol, "", 0)))) {
      starts.insert(definition.address);
    }
  });
  return starts;
}

void add_coverage(uint32_t module, const std::vector<UserSymbol>& symbols, const Executed& executed,
                  Draft& draft) {
  const Module* const file = draft.index.module(module);
  if (file == nullptr) return;
  const code::Code& code = file->code();
  std::optional<std::set<uint64_t>> inlined;
  for (const size_t index : user_functions(*file, symbols)) {
    const code::Function& function = code.functions()[index];
    Profile::Body& body = draft.profile.bodies[draft.index.entered_at(module, function.start)];
    if (std::exchange(body.is_user, true)) continue;
    body.instructions_run = body.instructions_run.value_or(0);
    const auto [first, last] = executed.between(function.start, function.end);
    body.covered = first != last;
    if (file->debug() == nullptr) continue;
    if (first == last) {
      if (!inlined) inlined = inlined_among(*file->debug(), executed);
      body.covered = inlined->contains(function.start);
    }
    for (const size_t piece : file->pieces_of(index)) {
      cover_lines(*file, code.body(piece), executed, first != last && !body.folded.empty(),
                  draft.files);
    }
  }
}

}  // namespace harness::profile
