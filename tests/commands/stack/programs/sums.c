/* Direct calls only, so the worst case has no holes. A run takes the deepest way. */
#include "kept.h"

static volatile int choice = 5;

KEPT void leaf(void) { HOLDING(1000, (void)0); }
KEPT void wide(void) { HOLDING(1100, (void)0); }
KEPT void middle(void) { HOLDING(200, leaf()); }
KEPT void large(void) { HOLDING(70000, middle()); }
KEPT void jumps(void) {
  choice = 5;
  middle();
}

KEPT void picks(void) {
  switch (choice) {
    case 0:
      wide();
      choice = 11;
      break;
    case 1:
      leaf();
      choice = 23;
      break;
    case 2:
      leaf();
      wide();
      break;
    case 3:
      choice = 7;
      wide();
      break;
    case 4:
      wide();
      leaf();
      break;
    case 5:
      middle();
      choice = 2;
      break;
    case 6:
      leaf();
      leaf();
      break;
    default:
      break;
  }
  ESCAPE(0);
}

KEPT void top(void) { HOLDING(5000, (wide(), picks(), leaf())); }

int main(int count, char** words) {
  if (count > 100) jumps();
  top();
  ESCAPE(words);
  return 0;
}

/* Keeps `large` from the linker's garbage collection, though no board has the room to run it. */
__attribute__((constructor)) static void keep(void) { ESCAPE(large); }
