#pragma once

#include <cstdlib>

#include "harness/analysis/compare/gate.hpp"

namespace harness::cli {

// Of the commands that pass on a program's own status, as timeout(1) and the shell have them.
inline constexpr int kTimedOut = 124;
inline constexpr int kHarnessFailed = 125;
inline constexpr int kNotExecutable = 126;
inline constexpr int kNotFound = 127;

// Of the others.
inline constexpr int kLimitBroke = 1;
inline constexpr int kFailed = 2;  ///< bad input, a measurement that failed, or a limit not judged

inline int exit_status_of(const Verdict& verdict) {
  if (verdict.ruling == Ruling::Undecided) return kFailed;
  return verdict.ruling == Ruling::Broke ? kLimitBroke : EXIT_SUCCESS;
}

}  // namespace harness::cli
