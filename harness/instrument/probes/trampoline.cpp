#include "harness/instrument/probes/trampoline.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "harness/core/call_events.h"

namespace harness::instrument {
namespace {

/// Branches are short or long by their distance, so code is written until no label moves.
class TrampolineWriter {
 public:
  TrampolineWriter(const std::vector<Patched>& functions, const RuntimePlaces& runtime)
      : functions_(functions), runtime_(runtime) {
    for (const Patched& function : functions)
      entries_[function.parsed.units[function.parsed.entry].address()] = &function;
  }

  Trampolines write(uint64_t start) {
    constexpr int kMostPasses = 30;
    for (int pass = 0; pass < kMostPasses; ++pass) {
      CodeBuffer code(start);
      Trampolines result;
      has_moved_ = false;
      for (size_t index = 0; index < functions_.size(); ++index) {
        try {
          write_function(functions_[index], code, result.patches);
        } catch (const Unsafe& unsafe) {
          throw OutOfReach{index, unsafe.what()};
        }
      }
      result.code = code.bytes();
      if (!has_moved_) return result;
    }
    throw Unsafe("the sizes of the probes' branches do not converge");
  }

 private:
  enum Label : uint8_t { Arrival, Inside, Taken, After };

  void define(const Unit& unit, Label label, const CodeBuffer& code) {
    uint64_t& known = labels_[unit.address() * 4 + label];
    has_moved_ = std::exchange(known, code.here()) != code.here() || has_moved_;
  }
  uint64_t find(const Unit& unit, Label label, const CodeBuffer& code) const {
    const auto known = labels_.find(unit.address() * 4 + label);
    return known != labels_.end() ? known->second : code.here();
  }

  void write_probes(const std::vector<Probe>& probes, const Emitter& emitter,
                    CodeBuffer& code) const {
    for (const Probe& probe : probes) {
      probe.kind == Probe::Kind::Mark ? emitter.mark(code, runtime_.marks + probe.value)
                                      : emitter.probe(code, probe.value, runtime_.stub);
    }
  }

  void write_function(const Patched& function, CodeBuffer& code,
                      std::map<uint64_t, std::string>& patches) {
    const ParsedFunction& parsed = function.parsed;
    const Emitter& emitter = *parsed.emitter;
    std::vector<bool> is_patch_site(parsed.units.size());
    for (const PatchPlan::PatchSite& patch_site : function.plan.patch_sites)
      is_patch_site[patch_site.unit] = true;
    code.align(4);
    for (size_t index = 0; index < parsed.units.size(); ++index) {
      if (!function.plan.is_moved[index]) continue;
      const Unit& unit = parsed.units[index];
      const auto runs_in = [&](size_t place) {
        return place < parsed.units.size() && parsed.follows_on(place) &&
               function.plan.is_moved[place] && function.plan.is_moved[place - 1] &&
               !parsed.units[place - 1].is_call() && !parsed.units[place].calls_springboard;
      };
      if (is_patch_site[index]) {
        if (runs_in(index) && (emitter.arrive != nullptr || !unit.on_arrival.empty())) {
          emitter.jump(code, find(unit, Inside, code), {});
        }
        define(unit, Arrival, code);
        if (emitter.arrive != nullptr) emitter.arrive(code);
        if (unit.calls_springboard && emitter.hide_return != nullptr) emitter.hide_return(code);
        write_probes(unit.on_arrival, emitter, code);
      }
      define(unit, Inside, code);
      write_probes(unit.before, emitter, code);
      write_unit(function, unit, code);
      if (unit.falls_through() && !unit.is_call() && !runs_in(index + 1))
        emitter.jump(code, unit.end(), {});
    }
    for (const PatchPlan::PatchSite& patch_site : function.plan.patch_sites) {
      const Unit& unit = parsed.units[patch_site.unit];
      write_patch_site(unit, patch_site.springboard, find(unit, Arrival, code), emitter, patches);
    }
  }

  static void write_patch_site(const Unit& unit, uint64_t place, uint64_t target,
                               const Emitter& emitter, std::map<uint64_t, std::string>& patches) {
    if (!unit.prefix.empty()) patches[unit.address()] = unit.prefix;
    CodeBuffer springboard(place);
    (unit.calls_springboard ? emitter.call : emitter.springboard)(springboard, target);
    if (unit.calls_springboard && springboard.here() != unit.end()) throw Unsafe(kOutOfReach);
    patches[place] = springboard.bytes();
    if (place == unit.patch_address()) return;
    CodeBuffer hop(unit.patch_address());
    emitter.hop(hop, place);
    patches[unit.patch_address()] = hop.bytes();
  }

  void write_unit(const Patched& function, const Unit& unit, CodeBuffer& code) {
    const Emitter& emitter = *function.parsed.emitter;
    if (unit.calls_springboard) return emitter.finish_call(code, unit.instructions.back());
    if (unit.is_call()) return emitter.move_call(code, unit.instructions.back());
    std::vector<Instruction> run = unit.instructions;
    if (unit.on_leaving.empty()) {
      const std::optional<size_t> target = function.parsed.target_of(unit);
      if (target && function.plan.is_moved[*target] &&
          !function.parsed.units[*target].calls_springboard)
        run.back().transfer.target = find(function.parsed.units[*target], Inside, code);
      return emitter.relocate(code, run, {});
    }
    Instruction last = run.back();
    if (last.transfer.conditional) {
      // The instruction lends its condition to a branch, and is then done unconditionally.
      run.back().transfer = {.kind = isa::Transfer::Kind::Jump,
                             .conditional = true,
                             .target = find(unit, Taken, code)};
      emitter.relocate(code, run, {});
      emitter.jump(code, find(unit, After, code), {});
      define(unit, Taken, code);
    } else {
      emitter.relocate(code, std::span(run).first(run.size() - 1), {});
    }
    leave(unit, last, emitter, code);
    define(unit, After, code);
  }

  void leave(const Unit& unit, Instruction last, const Emitter& emitter, CodeBuffer& code) const {
    const auto callee =
        last.transfer.target ? entries_.find(*last.transfer.target) : entries_.end();
    const bool reports =
        unit.on_leaving.size() == 2 && unit.on_leaving.back().value == HarnessCallsReport;
    const bool only_exits =
        (unit.on_leaving.size() == 1 || reports) &&
        unit.on_leaving.front().value % (1U << HarnessCallsKindBits) == HarnessCallsExit;
    if (callee != entries_.end() && only_exits && callee->second->parsed.emitter == &emitter) {
      const ParsedFunction& parsed = callee->second->parsed;
      std::vector<Probe> probes = parsed.units[parsed.entry].on_arrival;
      for (Probe& probe : probes) {
        if (probe.value == callee->second->number << HarnessCallsKindBits)
          probe.value |= HarnessCallsTailEnter;
      }
      if (std::ranges::any_of(probes, [](const Probe& probe) {
            return probe.value % (1U << HarnessCallsKindBits) == HarnessCallsTailEnter;
          })) {
        if (reports) emitter.probe(code, HarnessCallsReportLater, runtime_.stub);
        write_probes(probes, emitter, code);
        return emitter.jump(code, find(parsed.units[parsed.entry], Inside, code), {});
      }
    }
    write_probes(unit.on_leaving, emitter, code);
    if (last.transfer.target) return emitter.jump(code, *last.transfer.target, {});
    last.transfer.conditional = false;
    last.is_in_it_block = false;
    emitter.move(code, last, {});
  }

  const std::vector<Patched>& functions_;
  const RuntimePlaces& runtime_;
  std::unordered_map<uint64_t, const Patched*> entries_;
  std::unordered_map<uint64_t, uint64_t> labels_;
  bool has_moved_ = false;
};

}  // namespace

Trampolines write_trampolines(const std::vector<Patched>& functions, uint64_t start,
                              const RuntimePlaces& runtime) {
  return TrampolineWriter(functions, runtime).write(start);
}

}  // namespace harness::instrument
