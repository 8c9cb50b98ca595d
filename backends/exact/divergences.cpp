#include "backends/exact/divergences.hpp"

#include <array>
#include <string_view>

namespace harness::exact {
namespace {

struct DivergenceText {
  Divergence divergence;
  std::string_view text;
};

constexpr auto kDivergenceTexts = std::to_array<DivergenceText>({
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

}  // namespace harness::exact
