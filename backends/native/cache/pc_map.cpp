#include "backends/native/cache/pc_map.hpp"

#include "backends/native/cache/assembler.hpp"

namespace harness::native {

void run_over(PcMapEntry& point, std::string_view code) {
  point.address += code.size();
  for (size_t length = 1; !code.empty() && length != 0; code.remove_prefix(length)) {
    length = x86::split(code).bytes.size();
    ++point.done;
  }
}

void put_back(const PcMapEntry& point, const Context& context, Registers& registers) {
  auto& general = registers.general;
  registers.rip = point.has(PcMapEntry::GoesToR11) ? general[R11] : point.address;
  if (point.has(PcMapEntry::BorrowsRcx)) general[Rcx] = context.rcx;
  if (point.has(PcMapEntry::BorrowsR11)) general[R11] = context.r11;
  if (point.has(PcMapEntry::BorrowsSpare)) general.at(point.spare) = context.spare;
  if (point.has(PcMapEntry::ReturnsInRcx)) general[Rcx] = point.address;
}

}  // namespace harness::native
