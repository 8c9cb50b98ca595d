#include "backends/qemu/plugin/guest_memory.hpp"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "backends/exact/shared/program_strings.hpp"
#include "harness/base/file.hpp"

namespace harness::qemu {

void GuestMemory::calibrate(uint64_t guest_address, const void* host_address) {
  if (host_address == nullptr) return;
  distance_ = reinterpret_cast<uintptr_t>(host_address) - guest_address;
}

bool GuestMemory::copy(uint64_t address, void* own, size_t size, bool to_guest) const {
  const auto host = static_cast<uintptr_t>(address + distance_);
  const iovec local{own, size};
  const iovec remote{reinterpret_cast<void*>(host), size};
  ssize_t done =
      (to_guest ? ::process_vm_writev : ::process_vm_readv)(::getpid(), &local, 1, &remote, 1, 0);
  if (done < 0 && errno != EFAULT) {  // some sandboxes forbid those calls
    const Descriptor memory(::open("/proc/self/mem", O_RDWR | O_CLOEXEC));
    const auto offset = static_cast<off_t>(host);
    done = to_guest ? ::pwrite(memory.get(), own, size, offset)
                    : ::pread(memory.get(), own, size, offset);
  }
  return done == static_cast<ssize_t>(size);
}

void GuestMemory::write(uint64_t address, const void* source, size_t size) const {
  copy(address, const_cast<void*>(source), size, true);
}

std::optional<uint64_t> GuestMemory::word(uint64_t address) const {
  uint64_t value = 0;
  return read(address, &value, word_size_) ? std::optional(value) : std::nullopt;
}

std::optional<uint32_t> GuestMemory::literal(uint64_t address) const {
  uint32_t value = 0;
  return read(address, &value, sizeof value) ? std::optional(value) : std::nullopt;
}

uint64_t GuestMemory::written_word(uint64_t array, size_t index) const {
  uint64_t value = 0;
  std::memcpy(&value, host_address(array + index * word_size_), word_size_);
  return value;
}

std::optional<std::string> GuestMemory::string(uint64_t address) const {
  return exact::read_string([this](auto... what) { return read(what...); }, address);
}

std::optional<std::vector<std::string>> GuestMemory::strings(uint64_t address) const {
  return exact::read_strings([this](auto... what) { return read(what...); }, address, word_size_);
}

std::optional<exact::Mapping> GuestMemory::mapping_at(uint64_t address) const {
  const uint64_t distance = distance_;
  for (exact::Mapping& mapping : exact::parse_mappings(read_file("/proc/self/maps").value_or(""))) {
    if (address + distance < mapping.start || address + distance >= mapping.end) continue;
    mapping.start -= distance;
    mapping.end -= distance;
    return std::move(mapping);
  }
  return std::nullopt;
}

}  // namespace harness::qemu
