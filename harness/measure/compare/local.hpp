#pragma once

#include <functional>
#include <string>

#include "harness/measure/compare/merge.hpp"

namespace harness::measure {

/// Carries out one request. Throws Error if it gives no run.
using RunPass = std::function<PassResult(const Request&)>;

/// The passes of the entries that run on this machine, in their order. Each method throws Error if
/// its entry fails.
class LocalPasses {
 public:
  LocalPasses(const CompareRequest& compare, const Host& host, RunPass run_pass)
      : compare_(compare), host_(host), run_pass_(std::move(run_pass)) {}

  /// Sets Entry::size. The program is read here, wherever it runs.
  void measure_size(Entry& entry) const;

  /// The passes under an exact engine. Threads may do this for several entries at once.
  void count(Entry& entry) const;

  /// The passes on the real CPU, which need the machine to themselves.
  void time(Entry& entry) const;

  [[nodiscard]] PassResult run(const Entry& entry, const Request& request) const;

 private:
  /// Returns the backend that gave the run.
  void run_first_pass(Entry& entry, const std::string& backend) const;
  void run_memory_pass(Entry& entry) const;

  const CompareRequest& compare_;
  const Host& host_;
  RunPass run_pass_;
};

}  // namespace harness::measure
