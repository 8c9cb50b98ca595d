#pragma once

#include <string>

namespace harness::build {

/// The folder that holds harness/harness.h and backends/boards, as the checkout does. Throws Error
/// if they are missing.
std::string resource_folder();

/// The folder of boards.json and of each board's start-up code.
std::string boards_folder();

}  // namespace harness::build
