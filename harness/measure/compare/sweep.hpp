#pragma once

#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "harness/measure/compare/plan.hpp"

namespace harness::measure {

/// plan_comparison for each combination of the request's parameters. The runs that differ only in
/// those stand together. Throws Error for a parameter that is used nowhere, and for too many runs.
std::vector<Entry> plan_sweep(const CompareRequest& request, const std::vector<Input>& inputs,
                              const Examiners& examine);

/// Builds a program once for all the runs of a sweep whose values do not reach the compiler.
class SharedBuilds {
 public:
  /// Calls `build`, which makes the file `path`, or else puts there what an earlier call made for
  /// the same Entry::build_key, or throws what that threw. It may be called from several threads.
  build::Product make(const Entry& entry, build::Regions regions, const std::string& path,
                      const std::function<build::Product()>& build);

 private:
  struct Built {
    std::mutex mutex;
    std::string path;
    build::Product product;
    std::exception_ptr failure;
  };

  std::mutex mutex_;
  std::map<std::pair<Words, build::Regions>, Built> builds_;
};

}  // namespace harness::measure
