// The names that only C++ has, around known loops.
#include <harness/harness.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tests/programs/known_loop.h"

namespace {

template <int Rows, int Columns>
std::string name_of() {
  return "a name too long to lie in the string/" + std::to_string(Rows * Columns);
}

template <int Rows>
__attribute__((noinline)) void kernel() {
  HARNESS_REGION_NAMED(name_of<Rows, 2>());
  KNOWN_LOOP(10);
}

/// Its destructor runs between the naming of a region and its begin.
struct Counted : std::string_view {
  ~Counted() {
    HARNESS_BEGIN_NAMED_ITEMS("destructor", 3);
    KNOWN_LOOP(1);
    HARNESS_END_NAMED();
  }
};

__attribute__((noinline)) void views() {
  HARNESS_BEGIN_NAMED_ITEMS(std::string_view("view of more").substr(0, 4), 5);
  KNOWN_LOOP(20);
  HARNESS_END_NAMED();
  HARNESS_BEGIN_NAMED_ITEMS(Counted{"temporary"}, 7);
  KNOWN_LOOP(30);
  HARNESS_END_NAMED();
}

void thrown() {
  try {
    HARNESS_REGION_NAMED(std::string("thrown").c_str());
    throw std::runtime_error("");
  } catch (const std::runtime_error&) {
    return;
  }
}

}  // namespace

int main(int count, char**) {
  kernel<1>();
  kernel<2>();
  kernel<2>();
  views();
  thrown();
  if (count > 1) {
    HARNESS_REGION_NAMED(std::string("view\0and", 8));
  }
}
