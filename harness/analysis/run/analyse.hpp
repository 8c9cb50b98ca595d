#pragma once

#include <future>
#include <memory>
#include <string>
#include <vector>

#include "harness/result/execution.hpp"

namespace harness {

class Modules;

/// The analysis of one execution. It is made before that starts.
class Analysis {
 public:
  /// Reads the libraries that a profile is going to need on another thread.
  void read_ahead(std::vector<std::string> libraries);

  /// Completes `execution.run` from what the backend observed: the mix, the modelled counters, the
  /// functions of its regions, and a profile if there are calls or samples. It uses up the
  /// recording and the samples.
  void complete(Execution& execution);

 private:
  std::future<std::shared_ptr<Modules>> read_;
};

}  // namespace harness
