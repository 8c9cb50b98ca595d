#pragma once

namespace harness::cli {

// Of the commands that pass on a program's own status, as timeout(1) and the shell have them.
inline constexpr int kTimedOut = 124;
inline constexpr int kHarnessFailed = 125;
inline constexpr int kNotExecutable = 126;
inline constexpr int kNotFound = 127;

// Of the others.
inline constexpr int kLimitBroke = 1;
inline constexpr int kFailed = 2;  ///< bad input, a measurement that failed, or a limit not judged

}  // namespace harness::cli
