#include "backends/qemu/plugin/guest_memory.hpp"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "harness/base/file.hpp"
#include "harness/base/text.hpp"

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
  if (!read(address, &value, word_size_)) return std::nullopt;
  return value;
}

std::optional<uint32_t> GuestMemory::literal(uint64_t address) const {
  uint32_t value = 0;
  if (!read(address, &value, sizeof value)) return std::nullopt;
  return value;
}

uint64_t GuestMemory::written_word(uint64_t array, size_t index) const {
  const auto host = static_cast<uintptr_t>(array + index * word_size_ + distance_);
  uint64_t value = 0;
  std::memcpy(&value, reinterpret_cast<const void*>(host), word_size_);
  return value;
}

std::optional<std::string> GuestMemory::string(uint64_t address) const {
  std::string text;
  std::array<char, 1024> piece{};  // aligned pieces never cross a page
  for (;;) {
    const auto size = static_cast<size_t>(piece.size() - (address + text.size()) % piece.size());
    if (!read(address + text.size(), piece.data(), size)) return std::nullopt;
    const std::string_view bytes(piece.data(), size);
    const size_t end = bytes.find('\0');
    text += bytes.substr(0, end);
    if (end != std::string_view::npos) return text;
  }
}

std::optional<std::vector<std::string>> GuestMemory::strings(uint64_t address) const {
  std::vector<std::string> list;
  for (; address != 0; address += word_size_) {
    const std::optional<uint64_t> pointer = word(address);
    if (pointer == 0) break;
    std::optional<std::string> text = pointer ? string(*pointer) : std::nullopt;
    if (!text) return std::nullopt;
    list.push_back(std::move(*text));
  }
  return list;
}

std::optional<GuestMemory::Mapping> GuestMemory::mapping_at(uint64_t address) const {
  const std::string maps = read_file("/proc/self/maps").value_or("");
  const uint64_t distance = distance_;
  for (const std::string_view line : split(maps, '\n')) {
    // START-END PERMISSIONS OFFSET DEVICE INODE PATH
    const std::vector<std::string_view> fields = split(line, ' ');
    const std::vector<std::string_view> range = split(fields.front(), '-');
    const auto hex = [](std::string_view text) {
      return parse_number<uint64_t>(text, 16).value_or(0);
    };
    const uint64_t start = hex(range.front());
    const uint64_t end = hex(range.back());
    if (fields.size() < 3 || address + distance < start || address + distance >= end) continue;
    return Mapping{start - distance, end - distance, hex(fields[2]),
                   std::string(line.substr(std::min(line.find('/'), line.size())))};
  }
  return std::nullopt;
}

}  // namespace harness::qemu
