#include "harness/instrument/probes/patcher.hpp"

#include <algorithm>

#include "harness/base/error.hpp"
#include "harness/base/lists.hpp"
#include "harness/core/call_events.h"

namespace harness::instrument {
namespace {

Probe event_probe(unsigned kind, uint32_t number = 0, bool is_optional = false) {
  return {Probe::Kind::Event, number << HarnessCallsKindBits | kind, is_optional};
}

bool leaves(const Unit& unit) {
  return unit.transfer().kind == isa::Transfer::Kind::Return || (unit.call && !unit.is_call());
}

void add_entry_and_exits(ParsedFunction& parsed, uint32_t number, bool reports) {
  parsed.units[parsed.entry].on_arrival.push_back(event_probe(HarnessCallsEnter, number));
  for (Unit& unit : parsed.units) {
    if (!leaves(unit)) continue;
    unit.on_leaving.push_back(event_probe(HarnessCallsExit, number));
    if (reports) unit.on_leaving.push_back(event_probe(HarnessCallsReport));
  }
}

/// Null if the unit is no call that returns.
Unit* after_call(ParsedFunction& parsed, size_t index) {
  const bool returns = parsed.units[index].is_call() && index + 1 < parsed.units.size() &&
                       parsed.follows_on(index + 1);
  return returns ? &parsed.units[index + 1] : nullptr;
}

void add_watch(const Watch& watch, ParsedFunction& parsed, size_t index) {
  Unit& unit = parsed.units[index];
  if (watch.before && !(unit.is_call() && unit.transfer().conditional))
    (unit.is_call() ? unit.before : unit.on_leaving).push_back(event_probe(*watch.before, 0, true));
  if (Unit* const next = after_call(parsed, index); next != nullptr && watch.after)
    next->on_arrival.insert(next->on_arrival.begin(), event_probe(*watch.after, 0, true));
}

size_t runtime_function(const Module& runtime, std::string_view name) {
  const std::vector<size_t> found = runtime.code().functions_named(name);
  if (found.size() == 1) return found.front();
  throw Error("the linked image lacks the probes' runtime",
              "link without -s, and keep its .text.* sections");
}

}  // namespace

Patcher::Patcher(const Module& module, const Request& request, Platform platform)
    : module_(module),
      request_(request),
      is_thumb1_(platform == Platform::Thumb1Firmware),
      parser_(module, is_thumb1_),
      watched_(module.code(), platform != Platform::Linux) {
  table_.has_coverage = request.coverage;
  if (request.spans != 0) markers_ = trace::read_marker_notes(module.elf());
}

void Patcher::add(const Selection& selection) {
  for (const Selection::Chosen& chosen : selection.functions) {
    const code::Function& function = module_.code().functions()[chosen.function];
    table_.functions.push_back(
        {.symbol = function.name, .address = function.start, .is_user = chosen.is_user});
  }
  for (const std::string& symbol : selection.imports) {
    if (imports_.try_emplace(symbol, table_.functions.size()).second)
      table_.functions.push_back({.symbol = symbol});
  }
  // A second try may find room in what the neighbours have left.
  for (const bool is_first : {true, false}) {
    for (uint32_t number = 0; number < selection.functions.size(); ++number) {
      ProbeTable::Function& function = table_.functions[number];
      if (!is_first && function.skipped.empty()) continue;
      try {
        plan(selection.functions[number], number);
        function.skipped.clear();
      } catch (const Unsafe& unsafe) {
        function.skipped = unsafe.what();
        function.blocks.clear();
      }
    }
  }
  watch_other_callers();
}

void Patcher::watch_other_callers() {
  std::set<uint64_t> done;
  for (const Patched& patched : patched_)
    done.insert(patched.parsed.units[patched.parsed.entry].address());
  for (const size_t function : watched_.callers()) {
    if (done.contains(module_.code().functions()[function].start)) continue;
    patch_unchosen(function, [&](ParsedFunction& parsed) {
      for (size_t index = 0; index < parsed.units.size(); ++index) {
        const std::optional<code::Call>& call = parsed.units[index].call;
        if (call && watched_.watch_of(*call).is_global())
          add_watch(watched_.watch_of(*call), parsed, index);
      }
    });
  }
}

bool Patcher::patch_unchosen(size_t function,
                             const std::function<void(ParsedFunction&)>& add_probes) {
  try {
    ParsedFunction parsed = parser_.parse(function);
    add_probes(parsed);
    PatchPlan plan = plan_patches(parsed, free_);
    patched_.push_back({UINT32_MAX, std::move(parsed), std::move(plan)});
    return true;
  } catch (const Unsafe&) {
    return false;
  }
}

void Patcher::plan(const Selection::Chosen& chosen, uint32_t number) {
  ProbeTable::Function& function = table_.functions[number];
  if (function.address == (module_.elf().entry() & ~uint64_t{1}))
    throw Unsafe("it is the entry point, where there may be no stack yet");
  if (watched_.is_switch(function.symbol)) throw Unsafe("it switches stacks");
  ParsedFunction parsed = parser_.parse(chosen.function);
  const uint32_t marks = table_.marks;
  if (request_.coverage && chosen.is_user) add_marks(parsed, function);
  for (size_t index = 0; index < parsed.units.size(); ++index) {
    Unit& unit = parsed.units[index];
    if (parser_.is_landing_pad(unit.address()))
      unit.before.push_back(event_probe(HarnessCallsResume, 0, true));
    if (unit.call) add_call_probes(parsed, index);
  }
  add_regions(parsed);
  add_entry_and_exits(parsed, number, chosen.reports);
  const ParsedFunction wanted = parsed;
  try {
    PatchPlan plan = plan_patches(parsed, free_);
    note_losses(wanted, parsed, function);
    patched_.push_back({number, std::move(parsed), std::move(plan)});
  } catch (const Unsafe&) {
    table_.marks = marks;
    throw;
  }
}

void Patcher::add_marks(ParsedFunction& parsed, ProbeTable::Function& function) {
  for (Unit& unit : parsed.units) {
    if (unit.is_dead) continue;
    if (unit.starts_block) {
      function.blocks.push_back({unit.address(), unit.address()});
      if (!unit.is_exclusive) unit.before.push_back({Probe::Kind::Mark, table_.marks++, true});
    }
    function.blocks.back().end = unit.end();
  }
}

void Patcher::add_call_probes(ParsedFunction& parsed, size_t index) {
  Unit& unit = parsed.units[index];
  const std::string_view callee = callee_of(unit.call.value(), module_.code());
  Unit* const next = after_call(parsed, index);
  const auto import = imports_.find(callee);
  const bool is_defined_here =
      unit.call->callee &&
      module_.code().functions()[*unit.call->callee].kind == code::Function::Kind::Plain;
  if (import != imports_.end() && !is_defined_here) {
    const uint32_t number = import->second;
    ProbeTable::Function& function = table_.functions[number];
    if (!unit.is_call()) {
      // Its return is not seen, so it can only be counted.
      unit.on_leaving = {event_probe(HarnessCallsEnter, number),
                         event_probe(HarnessCallsExit, number)};
      function.has_untimed_calls = true;
    } else if (unit.is_movable) {
      unit.before.push_back(event_probe(HarnessCallsEnter, number, true));
      if (next != nullptr) next->on_arrival.push_back(event_probe(HarnessCallsExit, number, true));
    } else {
      function.has_unseen_calls = true;
    }
  }
  add_watch(watched_.watch_of(unit.call.value()), parsed, index);
}

void Patcher::add_regions(ParsedFunction& parsed) {
  for (Unit& unit : parsed.units) {
    const auto marker = markers_.find(unit.address());
    if (marker == markers_.end()) continue;
    const trace::MarkerKind kind = marker->second.kind;
    using enum trace::MarkerKind;
    if (kind != Begin && kind != Scope && kind != End) continue;
    add_once(table_.regions, marker->second.name);
    const auto number = static_cast<uint32_t>(
        std::ranges::find(table_.regions, marker->second.name) - table_.regions.begin());
    unit.before.push_back(
        event_probe(kind == End ? HarnessCallsEnd : HarnessCallsBegin, number, true));
  }
}

void Patcher::note_losses(const ParsedFunction& before, const ParsedFunction& after,
                          ProbeTable::Function& function) {
  for (ProbeTable::Block& block : function.blocks) {
    const std::vector<Probe>& probes = after.units[after.unit_at(block.start).value()].before;
    const auto mark = std::ranges::find(probes, Probe::Kind::Mark, &Probe::kind);
    if (mark != probes.end()) block.mark = mark->value;
  }
  for (size_t index = 0; index < before.units.size(); ++index) {
    if (after.units[index].has_probes()) continue;
    for (const auto list : {&Unit::before, &Unit::on_arrival}) {
      for (const Probe& probe : before.units[index].*list) {
        const uint32_t kind = probe.value % (1U << HarnessCallsKindBits);
        if (probe.kind != Probe::Kind::Event || kind > HarnessCallsExit) continue;
        ProbeTable::Function& import = table_.functions[probe.value >> HarnessCallsKindBits];
        (kind == HarnessCallsEnter ? import.has_unseen_calls : import.has_untimed_calls) = true;
      }
    }
  }
}

void Patcher::add_trials(const Module& runtime) {
  std::optional<FunctionParser> own;
  FunctionParser& parser = &runtime == &module_ ? parser_ : own.emplace(runtime, is_thumb1_);
  auto number = static_cast<uint32_t>(table_.functions.size());
  for (const char* name : {"harness_calls_trial", "harness_calls_inner"}) {
    ParsedFunction parsed = parser.parse(runtime_function(runtime, name));
    add_entry_and_exits(parsed, number, false);
    FreeSpace none;
    PatchPlan plan = plan_patches(parsed, none);
    patched_.push_back({number++, std::move(parsed), std::move(plan)});
  }
}

bool Patcher::report_at_entry(std::string_view symbol) {
  const std::vector<size_t> found = module_.code().functions_named(symbol);
  if (found.size() != 1) return false;
  const uint64_t address = module_.code().functions()[found.front()].start;
  for (Patched& patched : patched_) {
    Unit& entry = patched.parsed.units[patched.parsed.entry];
    if (entry.address() != address) continue;
    entry.on_arrival.push_back(event_probe(HarnessCallsReport));
    return true;
  }
  return patch_unchosen(found.front(), [](ParsedFunction& parsed) {
    parsed.units[parsed.entry].on_arrival.push_back(event_probe(HarnessCallsReport));
  });
}

bool Patcher::report_after(size_t function) {
  const auto add_probes = [](ParsedFunction& parsed) {
    for (Unit& unit : parsed.units) {
      if (leaves(unit)) unit.on_leaving.push_back(event_probe(HarnessCallsReportLast));
    }
  };
  for (Patched& patched : patched_) {
    if (patched.parsed.units[patched.parsed.entry].address() !=
        module_.code().functions()[function].start)
      continue;
    add_probes(patched.parsed);
    return patched.number != UINT32_MAX;
  }
  return patch_unchosen(function, add_probes);
}

Trampolines Patcher::write(uint64_t start, const RuntimePlaces& runtime) {
  for (;;) {
    try {
      return write_trampolines(patched_, start, runtime);
    } catch (const OutOfReach& failure) {
      const uint32_t number = patched_[failure.function].number;
      if (number != UINT32_MAX && number >= table_.functions.size()) throw Unsafe(failure.reason);
      // Others may have put springboards in what it was to leave free.
      const ParsedFunction& parsed = patched_[failure.function].parsed;
      for (const Patched& other : patched_) {
        for (const PatchPlan::PatchSite& patch_site : &other.parsed != &parsed
                                                          ? other.plan.patch_sites
                                                          : std::vector<PatchPlan::PatchSite>()) {
          if (patch_site.springboard >= parsed.units.front().address() &&
              patch_site.springboard < parsed.units.back().end() &&
              std::ranges::any_of(
                  parsed.units,
                  [&](const Unit& unit) {
                    return patch_site.springboard >= unit.address() &&
                           patch_site.springboard < unit.end();
                  })) {
            throw Unsafe(failure.reason);
          }
        }
      }
      if (number != UINT32_MAX) {
        table_.functions[number].skipped = failure.reason;
        table_.functions[number].blocks.clear();
      }
      patched_.erase(patched_.begin() + static_cast<ptrdiff_t>(failure.function));
    }
  }
}

}  // namespace harness::instrument
