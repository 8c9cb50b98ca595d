#include "backends/qemu/plugin/mapping_calls.hpp"

#include <sys/mman.h>

#include <utility>

namespace harness::qemu {
namespace {

constexpr uint64_t kSmallestPage = 4096;

uint64_t end_of_pages(uint64_t start, uint64_t length) {
  return start + (length + kSmallestPage - 1) / kSmallestPage * kSmallestPage;
}

}  // namespace

void MappingCalls::begin(const SystemRequest& request) {
  const uint64_t start = request.arguments[0];
  if (request.call != exact::SystemCall::Unmap || start % kSmallestPage != 0) return;
  mapped_.unmap(start, end_of_pages(start, request.arguments[1]));
}

bool MappingCalls::is_plain_memory(uint64_t address, uint64_t flags) const {
  if ((flags & (MAP_STACK | MAP_GROWSDOWN)) != 0) return false;
  if ((flags & MAP_ANONYMOUS) != 0) return true;
  const auto mapping = memory_.mapping_at(address);
  return mapping &&
         (mapping->path.starts_with("/dev/zero") || mapping->path.starts_with("/memfd:"));
}

void MappingCalls::end(const SystemRequest& request, int64_t result) {
  if (exact::is_error(result)) return;
  const auto& [start, length, third, flags] = request.arguments;
  const uint64_t address = memory_.address(static_cast<uint64_t>(result));
  const bool is_writable = (third & PROT_WRITE) != 0;
  switch (request.call) {
    case exact::SystemCall::Map:
      mapped_.unmap(address, end_of_pages(address, length));
      if (!is_plain_memory(address, flags)) return;
      return mapped_.map(address, end_of_pages(address, length), is_writable);
    case exact::SystemCall::Protect:
      return mapped_.protect(start, end_of_pages(start, length), is_writable);
    case exact::SystemCall::Remap:
      return mapped_.move(start, end_of_pages(start, length), address,
                          end_of_pages(address, third));
    case exact::SystemCall::Break:
      // A program must ask where the break is before it can move it.
      if (const uint64_t before = std::exchange(break_, address); before != 0) {
        address > before ? mapped_.map(before, address, true) : mapped_.unmap(address, before);
      }
      return;
    default:
      return;
  }
}

}  // namespace harness::qemu
