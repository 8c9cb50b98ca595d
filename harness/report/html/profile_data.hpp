#pragma once

#include "harness/report/html/page_data.hpp"
#include "harness/report/report.hpp"

namespace harness::html {

/// Functions, calls, trees and files, as script/profile.js reads them; null if there is no profile.
Data profile_data(const Run& run, const Report& report);

}  // namespace harness::html
