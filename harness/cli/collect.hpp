#pragma once

#include <string>

#include "harness/measure/collect/capture.hpp"
#include "harness/measure/collect/log_source.hpp"
#include "harness/report/output/output.hpp"

namespace harness::cli {

struct CollectOptions {
  measure::SourceOptions source;
  measure::CaptureOptions capture;
  std::string image;
  OutputOptions output{.parts = all_result_parts()};
};

/// `collect --elf`, which a build without LLVM refuses. `input` is the file of the log, if any.
void collect_profiles(const CollectOptions& options, const std::string& input);

}  // namespace harness::cli
