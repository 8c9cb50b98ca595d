#include "backends/native/cache/point.hpp"

#include "backends/native/cache/assembler.hpp"
#include "backends/native/cache/decoded.hpp"

namespace harness::native {

void run_over(Point& point, std::string_view code) {
  point.address += code.size();
  for (size_t length = 1; !code.empty() && length != 0; code.remove_prefix(length)) {
    length = decode(0, code).bytes.size();
    ++point.done;
  }
}

void put_back(const Point& point, const Context& context, Registers& registers) {
  auto& general = registers.general;
  registers.rip = point.has(Point::GoesToR11) ? general[R11] : point.address;
  if (point.has(Point::BorrowsRcx)) general[Rcx] = context.rcx;
  if (point.has(Point::BorrowsR11)) general[R11] = context.r11;
  if (point.has(Point::BorrowsSpare)) general.at(point.spare) = context.spare;
  if (point.has(Point::ReturnsInRcx)) general[Rcx] = point.address;
}

}  // namespace harness::native
