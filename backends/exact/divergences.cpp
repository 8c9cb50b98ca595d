// The warnings for a program that QEMU ran otherwise than Linux would, or that lacked memory.

#include "backends/exact/observations.hpp"
#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

#include <fmt/format.h>

#include <array>
#include <csignal>
#include <string_view>
#include <utility>

namespace harness::exact {
namespace {

constexpr auto kDivergenceTexts = std::to_array<std::pair<Divergence, std::string_view>>({
    {Divergence::StaleCode,
     "it ran old code, which the program had changed through another mapping or its file"},
    {Divergence::SharedCode,
     "it misses changes to code in a shared mapping, and its log cannot tell if there were any"},
    {Divergence::MemoryLimit, "it ignored the limit that the program set on its own memory"},
    {Divergence::LostSignal, "it cannot deliver the two highest real-time signals"},
    {Divergence::Vfork,
     "a child of vfork or posix_spawn ended with no exec, which its parent could not see, as they "
     "shared no memory"},
    {Divergence::RobustMutex, "it does not release the robust mutex of a thread that has ended"},
    {Divergence::RefusedCall, "it refused a call of ptrace, seccomp or PR_SET_CHILD_SUBREAPER"},
    {Divergence::RefusedOptionalCall, "it has no io_uring and no userfaultfd"},
});

}  // namespace

std::vector<std::string> describe_divergences(const Divergences& divergences,
                                              const ExitStatus& exit) {
  const bool has_failed = exit.signal != 0 || exit.exit_status != 0;
  std::vector<std::string> warnings;
  for (const auto& [divergence, text] : kDivergenceTexts) {
    if (!divergences.has(divergence)) continue;
    if (divergence == Divergence::RefusedOptionalCall && !has_failed) continue;
    warnings.push_back(
        "QEMU did not run the program as Linux would: " + std::string(text) +
        "; the program may have behaved differently because of that, so measure it on a real CPU");
  }
  return warnings;
}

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
