// Each constant is dead unless a barrier keeps it. With WITHOUT_BARRIERS there are none.

#include <harness/harness.hpp>

#ifdef WITHOUT_BARRIERS
#define BARRIER(statement)
#else
#define BARRIER(statement) statement
#endif

void barriers(int input, int* memory) {
  __attribute__((unused)) int variable = input ^ 1111111;
  BARRIER(harness::keep(variable));
  BARRIER(harness::keep(input ^ 2222222));
  __attribute__((unused)) int array[9] = {input ^ 3333333};
  BARRIER(harness::keep(array));
  BARRIER(harness::keep(static_cast<double>(input ^ 4444444)));
  BARRIER(HARNESS_KEEP(input ^ 5555555));
  *memory = 6666666;
  BARRIER(harness::clobber());
  *memory = 7777777;
  BARRIER(HARNESS_CLOBBER());
  *memory = 0;
}
