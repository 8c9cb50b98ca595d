#pragma once

#include "harness/report/html/page.hpp"
#include "harness/report/html/page_data.hpp"
#include "harness/result/result.hpp"

namespace harness::html {

/// Functions, calls, trees and files, as script/profile.js reads them; null if there is no profile.
Data profile_data(const Run& run, const PageOptions& options);

}  // namespace harness::html
