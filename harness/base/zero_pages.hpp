#pragma once

#include <sys/mman.h>

#include "harness/base/error.hpp"

namespace harness {

/// Owns a large T that is valid as all zero bytes. Only the pages that are written take memory.
template <typename T>
class ZeroPages {
 public:
  ZeroPages()
      : memory_(::mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                       0)) {
    if (memory_ == MAP_FAILED) throw_system_error("allocate memory");
  }
  ZeroPages(const ZeroPages&) = delete;
  ZeroPages& operator=(const ZeroPages&) = delete;
  ~ZeroPages() { ::munmap(memory_, sizeof(T)); }

  T* operator->() const { return static_cast<T*>(memory_); }
  T& operator*() const { return *operator->(); }

 private:
  void* memory_;
};

}  // namespace harness
