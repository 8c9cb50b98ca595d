#include "harness/instrument/probes/early_code.hpp"

namespace harness::instrument {

std::set<size_t> early_functions(const Module& module, size_t main) {
  const code::Code& code = module.code();
  std::set<size_t> reached;
  std::vector<size_t> waiting;
  const auto reach = [&](std::optional<size_t> function) {
    if (function && *function != main && reached.insert(*function).second)
      waiting.push_back(*function);
  };
  reach(code.function_at(module.elf().entry() & ~uint64_t{1}));
  while (!waiting.empty()) {
    const code::Body body = code.body(waiting.back());
    waiting.pop_back();
    for (const code::Call& call : body.calls) reach(call.callee);
  }
  return reached;
}

}  // namespace harness::instrument
