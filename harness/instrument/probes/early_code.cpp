#include "harness/instrument/probes/early_code.hpp"

#include <elf.h>

#include <algorithm>

#include "harness/analysis/code/image.hpp"

namespace harness::instrument {

std::vector<size_t> functions_in(const Module& module, uint32_t type) {
  const code::Image image(module.elf(), nullptr);
  std::vector<size_t> functions;
  for (const Section& section : image.sections) {
    if (section.type != type) continue;
    for (uint64_t offset = 0; offset < section.bytes.size(); offset += image.pointer_width()) {
      const uint64_t value =
          image.read(section.address + offset, image.pointer_width()).value_or(0);
      if (const auto function = module.code().function_at(image.code_address(value)))
        functions.push_back(*function);
    }
  }
  return functions;
}

std::set<size_t> early_functions(const Module& module, size_t main) {
  const code::Code& code = module.code();
  std::set<size_t> reached;
  std::vector<size_t> waiting;
  const auto reach = [&](std::optional<size_t> function) {
    if (function && *function != main && reached.insert(*function).second)
      waiting.push_back(*function);
  };
  reach(code.function_at(module.elf().entry() & ~uint64_t{1}));
  std::ranges::for_each(functions_in(module, SHT_PREINIT_ARRAY), reach);
  for (const size_t constructor : functions_in(module, SHT_INIT_ARRAY)) {
    if (code.functions()[constructor].name == "harness_calls_start") break;
    reach(constructor);
  }
  while (!waiting.empty()) {
    const code::Body body = code.body(waiting.back());
    waiting.pop_back();
    for (const code::Call& call : body.calls) reach(call.callee);
  }
  return reached;
}

}  // namespace harness::instrument
