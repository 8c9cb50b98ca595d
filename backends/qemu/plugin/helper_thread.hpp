#pragma once

#include <semaphore.h>

#include <array>
#include <cstddef>
#include <functional>
#include <utility>

namespace harness::qemu {

/// Runs a job again and again beside the thread that asks for it.
///
/// From 8.1 on, QEMU lets the kernel place its guest's mappings among its own. So that they are the
/// same in every run, the thread has its stack in this object, and the job must not allocate.
class HelperThread {
 public:
  explicit HelperThread(std::function<void()> job) : job_(std::move(job)) {}

  /// The job must not be running. It is done on the spot if no thread can be had.
  void start();

  /// Returns once the job is not running.
  void wait();

  /// For the child of a fork, which does not have the thread.
  void forget() { state_ = State::Absent; }

 private:
  enum class State { Absent, Refused, Idle, Busy };

  bool create();

  std::function<void()> job_;
  State state_ = State::Absent;
  sem_t started_{};
  sem_t finished_{};
  alignas(64) std::array<std::byte, size_t{512} << 10U> stack_;
};

}  // namespace harness::qemu
