#pragma once

#include <string>
#include <string_view>

#include "harness/result/result.hpp"

namespace harness {

/// The architecture, CPU model, CPU count and kernel of this machine.
Facts describe_machine();

/// The CPU models named in the text of /proc/cpuinfo, joined by " + "; empty if it names none.
std::string cpu_model(std::string_view cpuinfo);

}  // namespace harness
