#include "harness/analysis/profile/function_bounds.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/base/text.hpp"
#include "harness/binary/symbol_name.hpp"

namespace harness::profile {
namespace {

/// What starts or wakes another thread or process: in the C library, OpenMP's runtimes, FreeRTOS,
/// Zephyr and ThreadX. Atomics and futures wake through `syscall`.
constexpr std::string_view kHandOvers =
    "pthread_create pthread_create_2_1 thrd_create clone clone3 fork Fork vfork posix_spawn "
    "posix_spawnp pthread_cond_signal pthread_cond_broadcast pthread_barrier_wait sem_post "
    "new_sem_post syscall GOMP_parallel GOMP_task gomp_team_start kmpc_fork_call kmpc_omp_task "
    "xQueueGenericSend xTaskGenericNotify z_impl_k_sem_give k_work_submit txe_queue_send";

/// These do the same through a pipe or a socket, if anything in the run receives.
constexpr std::string_view kSenders = "write writev send sendto sendmsg eventfd_write mq_timedsend";
constexpr std::string_view kReceivers =
    "read readv recv recvfrom recvmsg mq_timedreceive poll ppoll select pselect epoll_wait "
    "epoll_pwait";

const std::string& symbol_or_name(const Function& function) {
  return function.symbol.empty() ? function.name : function.symbol;
}

bool ran_as_one_of(const std::vector<std::string_view>& names, const Function& function) {
  if (function.calls.value_or(0) == 0) return false;
  std::string_view name = parent_symbol(symbol_or_name(function));
  name = name.substr(0, name.find('@'));
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return std::ranges::find(names, name) != names.end();
}

void mark_hand_overs(Draft& draft) {
  if (draft.profile.threads.size() < 2) return;
  std::multimap<uint32_t, uint32_t> callers;
  for (const Profile::Call& call : draft.profile.calls) {
    if (call.caller != Profile::kNone) callers.emplace(call.callee, call.caller);
  }
  std::vector<std::string_view> names = split(kHandOvers, ' ');
  const std::vector<std::string_view> receivers = split(kReceivers, ' ');
  if (std::ranges::any_of(draft.functions,
                          [&](const Function& each) { return ran_as_one_of(receivers, each); }))
    append(names, split(kSenders, ' '));
  std::vector<uint32_t> waiting;
  for (uint32_t index = 0; index < draft.functions.size(); ++index) {
    if (ran_as_one_of(names, draft.functions[index])) waiting.push_back(index);
  }
  while (!waiting.empty()) {
    const uint32_t function = waiting.back();
    waiting.pop_back();
    if (std::exchange(draft.profile.bodies[function].inclusive_bound, Bound::Lower) != Bound::None)
      continue;
    const auto [first, last] = callers.equal_range(function);
    for (auto caller = first; caller != last; ++caller) waiting.push_back(caller->second);
  }
}

void mark_missed_work(Profile::Body& body) {
  body.calls_bound = body.self_bound = body.inclusive_bound = Bound::Lower;
}

/// Without scopes, template arguments and parameters.
std::string last_name(const std::string& symbol) {
  const std::string plain = plain_name(symbol);
  return plain.substr(plain.rfind(':') + 1);
}

/// DWARF may give a static function only its bare name, which one in another file may have too.
/// With Clang's -gline-tables-only every function has no more than that, and no line.
void mark_inlined(Draft& draft) {
  // The functions of each name that a copy has.
  using Names = std::map<std::string, std::vector<uint32_t>>;
  Names named;
  Names by_last_name;
  const auto functions_of = [&](const Profile::Inlined& copy) -> std::vector<uint32_t>& {
    return copy.line == 0 && !contains(copy.name, "::") ? by_last_name[last_name(copy.name)]
                                                        : named[copy.name];
  };
  for (const Profile::Body& body : draft.profile.bodies) {
    for (const Profile::Inlined& copy : body.inlined) functions_of(copy);
  }
  const auto add = [](Names& names, const std::string& name, uint32_t index) {
    if (const auto found = names.find(name); found != names.end()) found->second.push_back(index);
  };
  for (uint32_t index = 0; index < draft.functions.size(); ++index) {
    const std::string& symbol = symbol_or_name(draft.functions[index]);
    if (!draft.functions[index].address || parent_symbol(symbol) != symbol) continue;
    add(named, draft.functions[index].name, index);
    if (!by_last_name.empty()) add(by_last_name, last_name(symbol), index);
    if (!symbol.starts_with("_ZL") && !contains(symbol, "_GLOBAL__N_")) continue;
    add(named, last_name(symbol), index);
  }
  for (uint32_t host = 0; host < draft.functions.size(); ++host) {
    for (const Profile::Inlined& copy : draft.profile.bodies[host].inlined) {
      const std::string file = copy.file != Profile::kNone ? draft.files.path(copy.file) : "";
      for (const uint32_t each : functions_of(copy)) {
        const Function& function = draft.functions[each];
        if (file.ends_with(".c") && function.file.ends_with(".c") && file != function.file)
          continue;
        Profile::Body& body = draft.profile.bodies[each];
        if (each == host) {
          body.calls_bound = Bound::Lower;
        } else if (parent_symbol(symbol_or_name(draft.functions[host])) !=
                   symbol_or_name(function)) {
          mark_missed_work(body);
        }
      }
    }
  }
}

/// Callers may go straight to `f.constprop.0` or `f.part.0`.
void mark_cloned(Draft& draft) {
  const auto family_of = [&](uint32_t index) {
    return std::pair(draft.profile.bodies[index].module,
                     parent_symbol(symbol_or_name(draft.functions[index])));
  };
  std::set<std::pair<uint32_t, std::string_view>> bypassed;
  for (const Profile::Call& call : draft.profile.calls) {
    const std::string& symbol = symbol_or_name(draft.functions[call.callee]);
    if (parent_symbol(symbol) != symbol && clone_kind(symbol) != CloneKind::Resolver &&
        (call.caller == Profile::kNone || family_of(call.caller) != family_of(call.callee)))
      bypassed.insert(family_of(call.callee));
  }
  for (uint32_t index = 0; index < draft.functions.size(); ++index) {
    if (bypassed.contains(
            {draft.profile.bodies[index].module, symbol_or_name(draft.functions[index])}))
      mark_missed_work(draft.profile.bodies[index]);
  }
}

}  // namespace

void mark_partial_functions(Draft& draft) {
  mark_hand_overs(draft);
  mark_inlined(draft);
  mark_cloned(draft);
  for (size_t index = 0; index < draft.functions.size(); ++index) {
    Bound& bound = draft.functions[index].bound;
    bound = combine(bound, draft.profile.bodies[index].inclusive_bound);
  }
}

}  // namespace harness::profile
