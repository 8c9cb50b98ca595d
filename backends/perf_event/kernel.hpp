#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

struct perf_event_attr;

namespace harness::perf_event {

/// What reading one event gives. Times are nanoseconds during which its task was on a CPU.
struct Reading {
  uint64_t value = 0;
  uint64_t enabled = 0;
  uint64_t running = 0;  ///< the part of `enabled` for which it held a counter
};

/// The length of one iteration of Kernel::spin.
inline constexpr uint32_t kInstructionsPerIteration = 8;

/// All that the backend asks of Linux, so that tests can stand in for machines that they lack.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  /// perf_event_open for one task (0 is the caller) on one CPU (-1 is any): a descriptor, or minus
  /// errno.
  virtual int open(perf_event_attr& attributes, pid_t task, int cpu, int leader) = 0;
  virtual void enable(int descriptor) = 0;
  /// Nothing at end of file, which is how a pinned event says that it lost its counter.
  virtual std::optional<Reading> read(int descriptor) = 0;
  virtual void close(int descriptor) = 0;

  /// The trimmed text of a file of sysfs, procfs or tracefs.
  virtual std::optional<std::string> text_of(const std::string& path) = 0;
  virtual std::vector<std::string> names_in(const std::string& folder) = 0;

  virtual std::vector<int> affinity() = 0;
  virtual bool set_affinity(const std::vector<int>& cpus) = 0;

  /// Runs a loop of known length. False on an architecture for which none is written.
  virtual bool spin(uint32_t iterations) = 0;
};

Kernel& running_kernel();

/// Owns the outcome of Kernel::open.
class Handle {
 public:
  Handle(Kernel& kernel, int outcome) : kernel_(&kernel), outcome_(outcome) {}
  Handle(Handle&& other) noexcept
      : kernel_(other.kernel_), outcome_(std::exchange(other.outcome_, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(kernel_, other.kernel_);
    std::swap(outcome_, other.outcome_);
    return *this;
  }
  ~Handle() {
    if (outcome_ >= 0) kernel_->close(outcome_);
  }

  [[nodiscard]] int get() const { return outcome_; }
  /// The errno value, or 0 if the event is open.
  [[nodiscard]] int error() const { return outcome_ < 0 ? -outcome_ : 0; }

 private:
  Kernel* kernel_;
  int outcome_;
};

}  // namespace harness::perf_event
