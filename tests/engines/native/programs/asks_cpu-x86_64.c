// Prints what the compiler's runtime and the C library make of the CPU.

#include <stdio.h>
#include <unistd.h>

int main(void) {
  printf("%d %d %d %ld\n", !!__builtin_cpu_supports("sse4.2"), !!__builtin_cpu_supports("avx2"),
         !!__builtin_cpu_supports("avx512f"), sysconf(_SC_LEVEL2_CACHE_SIZE));
  return 0;
}
