#include "backends/qemu/plugin/helper_thread.hpp"

#include <pthread.h>

#include <csignal>

namespace harness::qemu {
namespace {

void wait_for(sem_t& semaphore) {
  while (::sem_wait(&semaphore) != 0) {
    // A signal for the program has come in between.
  }
}

}  // namespace

bool HelperThread::create() {
  const auto serve = [](void* data) -> void* {
    auto& self = *static_cast<HelperThread*>(data);
    while (true) {
      wait_for(self.started_);
      self.job_();
      ::sem_post(&self.finished_);
    }
  };
  ::sem_init(&started_, 0, 0);
  ::sem_init(&finished_, 0, 0);
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstack(&attributes, stack_.data(), stack_.size());
  // The thread inherits this mask, and so takes none of the program's signals.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool exists = ::pthread_create(&thread, &attributes, serve, this) == 0;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  ::pthread_attr_destroy(&attributes);
  return exists;
}

void HelperThread::start() {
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

}  // namespace harness::qemu
