#pragma once

#include <memory>

#include "backends/runner/backend.hpp"

/// A whole backend in one file, as docs/reference/extending.md describes one. It runs the program,
/// and gives the bytes of its arguments as the count of instructions.
namespace harness::bytes {

class ByteRunner final : public Runner {
 public:
  explicit ByteRunner(Job job) : job_(std::move(job)) {}

  [[nodiscard]] Run preflight() const override {
    Run run{.backend = "bytes", .engine = {{"name", "bytes"}}};
    for (const Event& event : job_.events) {
      if (event.base != "instructions") run.counters.push_back(refuse(event));
    }
    return run;
  }

  Execution measure(Supervisor& supervisor, const std::optional<Intervals>& /*none*/) override {
    Child child = supervisor.prepare(native_launch(job_));
    Execution execution{preflight(), supervisor.run(child, {.timeout = job_.timeout})};
    record_exit(execution.exit, execution.run);
    uint64_t bytes = 0;
    for (const std::string& argument : job_.arguments) bytes += argument.size();
    execution.run.counters.clear();
    for (const Event& event : job_.events) {
      execution.run.counters.push_back(
          event.base == "instructions" ? counted(event.name, bytes, Source::Exact) : refuse(event));
    }
    return execution;
  }

 private:
  static Counter refuse(const Event& event) {
    return unsupported(event.name, "only bytes are counted", "leave the event out");
  }

  Job job_;
};

inline Backend backend() {
  return {.name = "bytes",
          .description = "the length of the command line",
          .rank = 15,
          .can = {.programs = true, .exact = true},
          .why_not = why_not_here,
          .make = [](const Job& job) { return std::make_unique<ByteRunner>(job); }};
}

}  // namespace harness::bytes
