/* The lock of the shared state.
 *
 * While it is held the runtime allocates, and fork runs other handlers, so the program's own code
 * may reach a region on the thread that holds it. Such a region is passed over. */
#ifndef HARNESS_RUNTIME_LINUX_LOCK_H
#define HARNESS_RUNTIME_LINUX_LOCK_H

#include <errno.h>
#include <pthread.h>
#include <stdint.h>

#include "../../core/compiler.h"

typedef struct HarnessLock {
  pthread_mutex_t mutex;
  uintptr_t holder; /* 0 if there is none */
  int cancel_state; /* these two are the holder's, from before */
  int error_number;
} HarnessLock;

HARNESS_LOCAL int harness_holds(const HarnessLock* lock) {
  return __atomic_load_n(&lock->holder, __ATOMIC_RELAXED) == (uintptr_t)pthread_self();
}

/* Until the release, the thread cannot be cancelled; after it, errno is as it was. */
HARNESS_LOCAL void harness_acquire(HarnessLock* lock) {
  const int error_number = errno;
  pthread_mutex_lock(&lock->mutex);
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &lock->cancel_state);
  lock->error_number = error_number;
  __atomic_store_n(&lock->holder, (uintptr_t)pthread_self(), __ATOMIC_RELAXED);
}

HARNESS_LOCAL void harness_release(HarnessLock* lock) {
  const int error_number = lock->error_number;
  int cancel_state = lock->cancel_state;
  __atomic_store_n(&lock->holder, 0, __ATOMIC_RELAXED);
  pthread_mutex_unlock(&lock->mutex);
  pthread_setcancelstate(cancel_state, &cancel_state);
  errno = error_number;
}

#endif
