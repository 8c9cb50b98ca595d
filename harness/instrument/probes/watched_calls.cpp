#include "harness/instrument/probes/watched_calls.hpp"

#include <array>
#include <span>
#include <utility>

#include "harness/base/text.hpp"
#include "harness/core/call_events.h"

namespace harness::instrument {
namespace {

struct WatchRow {
  std::string_view names;
  Watch watch;
};

constexpr WatchRow kReturnsTwice = {"setjmp _setjmp sigsetjmp __sigsetjmp __sigsetjmp_aux",
                                    {.after = HarnessCallsResume}};
constexpr Watch kSwitchesStacks = {HarnessCallsSuspend, HarnessCallsContinue};
constexpr auto kFirmwareWatches =
    std::to_array<WatchRow>({kReturnsTwice, {"_exit _Exit", {HarnessCallsReport}}});
constexpr auto kLinuxWatches = std::to_array<WatchRow>({
    kReturnsTwice,
    {"fork __fork __libc_fork _Fork", {.after = HarnessCallsForked}},
    {"daemon", {HarnessCallsReportLast, HarnessCallsForked}},
    {"_exit _Exit", {HarnessCallsBeforeExit}},
    {"quick_exit", {HarnessCallsReport}},  // its handlers are still to run
    {"execl execle execlp execv execve execveat execvp execvpe fexecve", {HarnessCallsReportLast}},
    {"prctl", {HarnessCallsBeforePrctl}},
    {"syscall", {HarnessCallsBeforeSyscall}},
    {"seccomp_load", {HarnessCallsBeforeSandbox}},
    // Of the C library, libucontext, Boost.Context, libco, libcoro, libaco and minicoro.
    {"swapcontext libucontext_swapcontext jump_fcontext ontop_fcontext co_switch coctx_swap "
     "coro_transfer acosw _mco_switch",
     kSwitchesStacks},
});

std::map<std::string_view, Watch> watches_by_name(std::span<const WatchRow> rows) {
  std::map<std::string_view, Watch> watches;
  for (const WatchRow& row : rows) {
    for (const std::string_view name : split(row.names, ' ')) watches[name] = row.watch;
  }
  return watches;
}

}  // namespace

WatchedCalls::WatchedCalls(const code::Code& code, bool is_firmware)
    : code_(code), is_firmware_(is_firmware) {
  for (size_t index = 0; index < code.functions().size(); ++index) {
    const code::Function& function = code.functions()[index];
    std::vector<std::string_view> names = function.aliases;
    names.push_back(std::string_view(function.name).substr(0, function.name.find("@plt")));
    for (const std::string_view name : names) {
      if (const Watch watch = watch_of(name); watch.before || watch.after)
        functions_[index] = watch;
    }
  }
  if (!is_firmware) find_callers();
}

Watch WatchedCalls::watch_of(std::string_view name) const {
  static const auto firmware = watches_by_name(kFirmwareWatches);
  static const auto process = watches_by_name(kLinuxWatches);
  const auto& watches = is_firmware_ ? firmware : process;
  const auto found = watches.find(name);
  return found != watches.end() ? found->second : Watch{};
}

Watch WatchedCalls::watch_of(const code::Call& call) const {
  const auto found = call.callee ? functions_.find(*call.callee) : functions_.end();
  const Watch watch = found != functions_.end() ? found->second : watch_of(call.name);
  // Nothing would see the end of it, so the callers of this function watch in its place.
  if (call.kind != code::Call::Kind::Call && watch.before == kSwitchesStacks.before) return {};
  return watch;
}

bool WatchedCalls::is_switch(std::string_view symbol) const {
  return watch_of(symbol).before == kSwitchesStacks.before;
}

void WatchedCalls::find_callers() {
  for (bool is_settled = false; !std::exchange(is_settled, true);) {
    callers_.clear();
    for (size_t index = 0; index < code_.functions().size(); ++index) {
      const code::Function& function = code_.functions()[index];
      if (function.kind == code::Function::Kind::Stub) continue;
      const size_t owner = function.parent.value_or(index);
      for (code::Call call : code_.body(index).calls) {
        if (watch_of(call).is_global()) callers_.push_back(owner);
        const bool is_tail = call.kind != code::Call::Kind::Call;
        call.kind = code::Call::Kind::Call;
        if (watch_of(call).before != kSwitchesStacks.before) continue;
        switches_stacks_ = true;
        if (is_tail && functions_.try_emplace(owner, kSwitchesStacks).second) is_settled = false;
      }
    }
  }
  sort_unique(callers_);
}

}  // namespace harness::instrument
