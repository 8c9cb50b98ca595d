#pragma once

#include <string>

#include "harness/result/result.hpp"

namespace harness {

/// A C++ name that would not fit a table, with "..." for what is deepest in its brackets.
std::string brief_name(const std::string& name);

/// The CPU of the run's machine; empty if it is not known. Firmware sends only its MIDR or CPUID,
/// which for one of Arm's own cores becomes "Cortex-A9 r3p0 (0x413fc090)".
std::string cpu_name(const Run& run);

}  // namespace harness
