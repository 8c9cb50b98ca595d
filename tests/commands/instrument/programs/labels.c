/* A small interpreter. Control reaches `add` both by its address and from the line above. */
#include <stdio.h>

static volatile int sink;

__attribute__((noinline)) int run(const unsigned char* code, int value) {
  static void* const table[] = {&&twice, &&add, &&end};
  void* const* volatile labels = table;
  goto* labels[*code++];
twice:
  value *= 2;
add:
  sink = ++value;
  goto* labels[*code++];
end:
  return value;
}

int main(void) {
  static const unsigned char program[] = {0, 1, 1, 0, 2};
  printf("%d\n", run(program, sink + 1));
  return 0;
}
