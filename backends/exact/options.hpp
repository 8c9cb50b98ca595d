#pragma once

#include <optional>
#include <string>

#include "harness/result/event_list.hpp"
#include "harness/result/target.hpp"

/// What the exact backends have in common, as the commands see it.
namespace harness::exact {

struct Options {
  std::string cpu;           ///< empty for the engine's fixed model
  unsigned vector_bits = 0;  ///< of SVE or RISC-V's V; 0 leaves it to the CPU model
  std::string function;      ///< count only this and what it reaches

  bool models = false;           ///< model the default events too
  bool mix = false;              ///< record the flows, even with no model
  std::optional<Caches> caches;  ///< in place of the target's
  std::string core;              ///< likewise, for the cycle model
  bool follows_calls = false;    ///< fill in Run::calls, and record the flows
};

/// Whether the event is counted exactly for programs of some target.
bool counts(const Event& event);

/// Whether there is a model of it.
bool is_modelled(const Event& event);

/// Whether a profile has it for each function: of the modelled events, all but plain accesses.
bool is_counted_by_function(const Event& event);

/// Whether it is one of Linux's software events, which no exact engine can give.
bool is_kept_by_kernel(const Event& event);

}  // namespace harness::exact
