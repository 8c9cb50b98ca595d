#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <array>
#include <cstddef>
#include <functional>

namespace harness {

/// Runs one job at a time beside the thread that asks for it. It takes no signals.
///
/// From 8.1 on, QEMU lets the kernel place its guest's mappings among its own. So that they are the
/// same in every run, the thread has its stack in this object, and a plugin's jobs must not
/// allocate.
class HelperThread {
 public:
  HelperThread();
  HelperThread(const HelperThread&) = delete;
  HelperThread& operator=(const HelperThread&) = delete;
  ~HelperThread();

  /// No job must be running. It is done on the spot if no thread can be had.
  void start(std::function<void()> job);

  /// Keeps later jobs off the caller's core. Linux may wake a thread on the core of its waker, and
  /// leave it there while another goes idle. This only hinders where all cores are busy.
  void keep_apart();

  /// Returns once no job is running.
  void wait();

  /// For the child of a fork, which does not have the thread.
  void forget() { state_ = State::Absent; }

 private:
  enum class State { Absent, Refused, Idle, Busy };

  bool create();

  std::function<void()> job_;  // the thread ends if it is started with none
  State state_ = State::Absent;
  pthread_t thread_{};
  int avoided_core_ = -1;
  sem_t started_{};
  sem_t finished_{};
  alignas(64) std::array<std::byte, size_t{512} << 10U> stack_;
};

}  // namespace harness
