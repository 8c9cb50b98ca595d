// Sorts, formats, jumps out of a function and throws: a little of much of the C and C++ libraries.

#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

std::jmp_buf way_out;

int compare(const void* first, const void* second) {
  return *static_cast<const int*>(first) - *static_cast<const int*>(second);
}

[[gnu::noinline]] void leave(int how) {
  if (how == 1) std::longjmp(way_out, 1);  // NOLINT(cert-err52-cpp)
  throw how;
}

}  // namespace

int main(int argc, char** /*argv*/) {  // NOLINT(bugprone-exception-escape): it is caught
  static std::array<int, 40> numbers;
  for (size_t index = 0; index < numbers.size(); ++index) numbers[index] = index * 37 % 41;
  std::qsort(numbers.data(), numbers.size(), sizeof(int), compare);
  if (setjmp(way_out) == 0) leave(1);  // NOLINT(cert-err52-cpp)
  try {
    if (argc > 1) leave(2);
  } catch (int thrown) {
    numbers[0] = thrown;
  }
  std::printf("%d %d %g\n", numbers[0], numbers[39], std::strtod("2.5e-3", nullptr));
  return 7;
}
