#include "harness/base/helper_thread.hpp"

#include <sched.h>

#include <csignal>
#include <utility>

namespace harness {
namespace {

void wait_for(sem_t& semaphore) {
  while (::sem_wait(&semaphore) != 0) {
    // A signal for the program has come in between.
  }
}

}  // namespace

// Not defaulted in the class, where a pair of braces would then fill the stack with zeros.
HelperThread::HelperThread() = default;

HelperThread::~HelperThread() {
  wait();
  if (state_ != State::Idle) return;
  start(nullptr);
  ::pthread_join(thread_, nullptr);
}

bool HelperThread::create() {
  const auto serve = [](void* data) -> void* {
    auto& self = *static_cast<HelperThread*>(data);
    while (true) {
      wait_for(self.started_);
      if (!self.job_) return nullptr;
      self.job_();
      ::sem_post(&self.finished_);
    }
  };
  avoided_core_ = -1;
  ::sem_init(&started_, 0, 0);
  ::sem_init(&finished_, 0, 0);
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstack(&attributes, stack_.data(), stack_.size());
  // The thread inherits this mask, and so takes none of the process's signals.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool exists = ::pthread_create(&thread_, &attributes, serve, this) == 0;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  ::pthread_attr_destroy(&attributes);
  return exists;
}

void HelperThread::keep_apart() {
  const int core = ::sched_getcpu();
  cpu_set_t others{};
  if (state_ != State::Idle || core < 0 || std::exchange(avoided_core_, core) == core ||
      ::sched_getaffinity(0, sizeof others, &others) != 0) {
    return;
  }
  CPU_CLR(static_cast<size_t>(core), &others);
  ::pthread_setaffinity_np(thread_, sizeof others, &others);  // fails if none is left
}

void HelperThread::start(std::function<void()> job) {
  job_ = std::move(job);
  if (state_ == State::Absent && !create()) state_ = State::Refused;
  if (state_ == State::Refused) return job_();
  state_ = State::Busy;
  ::sem_post(&started_);
}

void HelperThread::wait() {
  if (state_ != State::Busy) return;
  wait_for(finished_);
  state_ = State::Idle;
}

}  // namespace harness
