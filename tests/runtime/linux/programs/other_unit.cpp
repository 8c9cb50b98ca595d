#include "twice.hpp"

void other_unit() {
  HARNESS_REGION("two units");
  in_template<1>();
  in_inline();
}
