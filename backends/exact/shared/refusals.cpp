#include "backends/exact/shared/refusals.hpp"

#include <sys/mman.h>

#include <cerrno>

#include "harness/trace/impossible_size.hpp"

// The flags of mmap are the same on all our targets and hosts.
namespace harness::exact {

Refusals::Refusals(Shortage& shortage, size_t word_size)
    : shortage_(shortage), impossible_(trace::impossible_size(word_size, false)) {}

void Refusals::end(const SystemRequest& request, int64_t result) {
  const auto& [first, second, third, fourth] = request.arguments;
  if (request.call == SystemCall::Remap) {
    if (result == -ENOMEM && (fourth & MREMAP_MAYMOVE) != 0 && third < impossible_)
      refuse_for_now(shortage_.refused_maps);
  } else if (request.call == SystemCall::Map && result == -ENOMEM && second < impossible_) {
    if (third == PROT_NONE || (fourth & MAP_HUGETLB) != 0) {
      return refuse_for_now(shortage_.refused_maps);
    }
    ++shortage_.refused_maps;
  } else if (request.call == SystemCall::Map && !is_error(result) &&
             (fourth & MAP_ANONYMOUS) != 0) {
    if (std::atomic<int64_t>* const count = forgivable_.exchange(nullptr)) --*count;
  }
}

void Refusals::end_break(uint64_t wanted, uint64_t now, bool is_emulators) {
  if (now >= wanted || wanted - now >= impossible_) return;
  refuse_for_now(is_emulators ? shortage_.short_breaks : shortage_.refused_breaks);
}

// Allocators try brk, mremap, huge pages or a large reservation first, and then a plain mmap.
void Refusals::refuse_for_now(std::atomic<int64_t>& count) {
  std::atomic<int64_t>* none = nullptr;
  if (forgivable_.compare_exchange_strong(none, &count)) ++count;
}

}  // namespace harness::exact
