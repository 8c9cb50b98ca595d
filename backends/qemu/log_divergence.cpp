#include "backends/qemu/log_divergence.hpp"

#include <csignal>
#include <vector>

#include "harness/base/process.hpp"
#include "harness/base/text.hpp"

namespace harness::qemu {
namespace {

/// QEMU 7.2 prints numbers where later versions print names and what a pointer leads to.
bool sets_memory_limit(const LoggedCall& call, const std::vector<std::string_view>& arguments) {
  const size_t first = call.name == "prlimit64" ? 1 : 0;
  if ((first == 0 && call.name != "setrlimit") || arguments.size() < first + 2) return false;
  return is_among(arguments[first], {"RLIMIT_AS", "9", "RLIMIT_DATA", "2"}) &&
         !is_among(arguments[first + 1], {"0", "NULL", "{rlim_cur=-1"});
}

uint64_t signal_in(std::string_view text) {
  if (text == "SIGIOT") return SIGABRT;
  for (int number = 1; number <= SIGSYS; ++number) {
    if (signal_name(number) == text) return static_cast<uint64_t>(number);
  }
  return number_in(text);
}

}  // namespace

void note_divergence(const LoggedCall& call, exact::Divergences& divergences) {
  using exact::Divergence;
  const std::vector<std::string_view> arguments = split(call.arguments, ',');
  if (sets_memory_limit(call, arguments)) divergences.add(Divergence::MemoryLimit);
  if (call.name.ends_with("kill") && !arguments.empty()) {
    divergences.note_signal(signal_in(arguments.back()));
  }
  if (call.name.starts_with("mmap") && contains(call.arguments, "PROT_EXEC") &&
      contains(call.arguments, "MAP_SHARED")) {
    divergences.add(Divergence::SharedCode);
  }
  if (call.name == "ptrace" || call.name == "seccomp") {
    divergences.add(Divergence::RefusedCall);
  }
}

}  // namespace harness::qemu
