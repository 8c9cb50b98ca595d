/* Its sbrk does not look at the size that the linker script reserves, as many do not. */
#include <stddef.h>
#include <stdlib.h>

extern char heap[] __asm__("__heap_start");
void* move_break(ptrdiff_t change) __asm__("_sbrk");

void* move_break(ptrdiff_t change) {
  static ptrdiff_t used;
  used += change;
  return heap + used - change;
}

int main(void) {
  void* volatile block = malloc(1400);
  free(block);
  return 0;
}
