#pragma once

#include <new>
#include <utility>

namespace harness::qemu {

/// Room for one T at an address that is known when the plugin is linked. It is never destroyed, as
/// threads may still run blocks while the process exits.
///
/// Where speculative store bypass is disabled, as on most virtual machines, every load waits for
/// the addresses of all stores before it. A callback that reaches its counters through a chain of
/// pointers then takes as long as that chain.
template <typename T>
class StaticStorage {
 public:
  template <typename... Arguments>
  T& make(Arguments&&... arguments) {
    return *new (bytes_) T(std::forward<Arguments>(arguments)...);
  }

  [[nodiscard]] T& get() { return *std::launder(reinterpret_cast<T*>(bytes_)); }

 private:
  alignas(T) unsigned char bytes_[sizeof(T)];
};

}  // namespace harness::qemu
