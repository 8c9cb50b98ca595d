#include "backends/exact/shortages.hpp"

#include <fmt/format.h>

#include <csignal>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness::exact {

std::vector<std::string> describe_shortage(const Shortage& shortage, const ExitStatus& exit) {
  if (const uint64_t bytes = shortage.huge_mapping; bytes != 0) {
    throw Error(fmt::format("the program reserves {} bytes of address space, and this QEMU would "
                            "run out of memory keeping track of each page",
                            with_commas(bytes)),
                "use QEMU 8 or later, or make the reservation smaller");
  }
  std::vector<std::string> sentences;
  const auto add_refusals = [&](int64_t count, const char* name) {
    if (count <= 0) return;
    sentences.push_back(fmt::format("the program ran out of memory: {} of {} failed",
                                    plural(static_cast<uint64_t>(count), "call"), name));
  };
  add_refusals(shortage.refused_maps, "mmap");
  add_refusals(shortage.refused_breaks, "sbrk");
  add_refusals(shortage.refused_blocks, "pvPortMalloc");
  if (const int64_t count = shortage.short_breaks; count > 0) {
    sentences.push_back(fmt::format(
        "the emulator is at fault{}: QEMU leaves little room for the break, and refused {} of sbrk "
        "that Linux would grant; take that memory with malloc or mmap, or measure without QEMU",
        exit.signal != 0 ? ", and may have caused the signal" : "",
        plural(static_cast<uint64_t>(count), "call")));
  }
  if (const uint64_t bytes = shortage.short_stack; bytes != 0 && exit.signal == SIGSEGV) {
    sentences.push_back(fmt::format(
        "the fault may be the emulator's: Linux would let this program's stack grow, but QEMU "
        "fixed it at {} bytes; give the size that it needs with ulimit -s before running harness",
        with_commas(bytes)));
  }
  return sentences;
}

}  // namespace harness::exact
