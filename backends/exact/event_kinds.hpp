#pragma once

#include "backends/runner/runner.hpp"

/// Which events the exact backends can give.
namespace harness::exact {

/// Whether the event is counted exactly for programs of some target.
bool counts(const Event& event);

/// Whether there is a model of it.
bool is_modelled(const Event& event);

/// Whether a profile has it for each function: of the modelled events, all but plain accesses.
bool is_counted_by_function(const Event& event);

/// Whether it is one of Linux's software events, which no exact engine can give.
bool is_kept_by_kernel(const Event& event);

}  // namespace harness::exact
