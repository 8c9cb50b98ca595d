#include "backends/native/cache/pc_map.hpp"

#include "backends/native/cache/assembler.hpp"

namespace harness::native {

void advance(PcMapEntry& state, std::string_view code) {
  state.address += code.size();
  for (size_t length = 1; !code.empty() && length != 0; code.remove_prefix(length)) {
    length = x86::split(code).bytes.size();
    ++state.executed;
  }
}

void restore_registers(const PcMapEntry& state, const Context& context, Registers& registers) {
  auto& general = registers.general;
  registers.rip = state.has(PcMapEntry::TargetInR11) ? general[R11] : state.address;
  if (state.has(PcMapEntry::SpilledRcx)) general[Rcx] = context.rcx;
  if (state.has(PcMapEntry::SpilledR11)) general[R11] = context.r11;
  if (state.has(PcMapEntry::SpilledScratch)) general.at(state.scratch) = context.scratch;
  if (state.has(PcMapEntry::ReturnsInRcx)) general[Rcx] = state.address;
}

}  // namespace harness::native
