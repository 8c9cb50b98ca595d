/* All the depth is in the C library. `main` needs nothing that has a hole. */
#include <math.h>
#include <string.h>

#include "kept.h"

static char text[3000];
static char pattern[400];
static volatile double angle = 1e22;

int main(void) {
  memset(text, 'a', sizeof text - 1);
  memset(pattern, 'a', sizeof pattern - 1);
  pattern[sizeof pattern - 2] = 'b';
  ESCAPE(text);
  ESCAPE(pattern);
  angle = sin(angle);
  return strstr(text, pattern) != 0;
}
