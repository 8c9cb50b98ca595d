/* With LIBRARY, a library; without, a program that calls it. */
#include "kept.h"

void in_library(void);

#ifdef LIBRARY
void in_library(void) { HOLDING(6000, (void)0); }
#else
int main(void) {
  HOLDING(200, in_library());
  return 0;
}
#endif
