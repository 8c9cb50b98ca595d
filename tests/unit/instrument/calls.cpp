// Functions with every kind of argument and result, one that throws, and one that looks at the
// wrapper's record. It is built without optimisation, so that each call is made.

#include <cstdint>
#include <cstdio>

struct Pair {
  intptr_t low;
  intptr_t high;
};

struct Large {
  intptr_t words[5];
};

extern "C" {

const volatile intptr_t* frame_top;
void* returns_to;

intptr_t observed(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f) {
  frame_top = static_cast<intptr_t*>(__builtin_dwarf_cfa());
  returns_to = __builtin_return_address(0);
  return a + b + c + d + e + f;
}

intptr_t twelve(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g,
                intptr_t h, intptr_t i, intptr_t j, intptr_t k, intptr_t l) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k +
         12 * l;
}

double mixed(double a, int b, float c, double d) { return a * b + c * d; }
Pair pair(intptr_t a, intptr_t b) { return {a * b, a - b}; }
Large large(intptr_t a) { return {{a, a + 1, a + 2, a + 3, a + 4}}; }
int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

int pool(int size) {
  if (size > 100) throw size + 1;
  return size;
}
}

namespace {

[[gnu::noinline]] void show_record() {
  const volatile intptr_t here = 0;
  observed(11, 22, 33, 44, 55, 66);
  // Only a wrapper makes the frame this deep.
  const bool wrapped = &here - frame_top >= 16;
  intptr_t record[7];
  for (int index = 0; index < 7; ++index) record[index] = wrapped ? frame_top[8 + index] : 0;
  std::printf("%td %td", (&here - frame_top) * static_cast<intptr_t>(sizeof here),
              reinterpret_cast<intptr_t>(returns_to) - reinterpret_cast<intptr_t>(observed));
  for (const intptr_t word : record) std::printf(" %td", word);
  std::printf("\n");
}

}  // namespace

int main() {
  show_record();
  const Pair both = pair(7, 3);
  std::printf("%td %g %td %td %td %d\n", twelve(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12),
              mixed(1.5, 3, 0.25F, 8), both.low, both.high, large(5).words[4], factorial(6));
  try {
    pool(pool(60) * 2);
  } catch (int thrown) {
    std::printf("caught %d\n", thrown);
  }
}
