/* Arguments and results in every class of register, and what callers keep in those that a function
 * of theirs is known to leave alone. */
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))

typedef float Floats __attribute__((vector_size(16)));
typedef struct Mixed {
  double real;
  long whole;
} Mixed;
typedef struct Large {
  long parts[9];
} Large;

static volatile long one = 1;

APART long wholes(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}
APART double reals(double a, float b, double c, float d, double e, double f, double g, double h,
                   double i) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}
APART long double longest(long double value) { return value * 3; }
APART int64_t wide(int64_t value) { return value << 33; }
APART Floats vectors(Floats left, Floats right) { return left * right; }
APART Mixed mixed(Mixed value) { return (Mixed){value.real * 2, value.whole * 3}; }
APART Large large(long last) { return (Large){{1, 0, 0, 0, 0, 0, 0, 0, last}}; }

APART double variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  double sum = 0;
  while (count-- > 0) {
    const int times = va_arg(list, int);
    sum += times * va_arg(list, double);
  }
  va_end(list);
  return sum;
}

static APART long next(long value) { return value + 1; }
APART long keeps(long a, long b, long c, long d, long e, long f) {
  const long first = next(a);
  const long second = next(b);
  return first * c + second * d + next(e) * f + a + b;
}

/* The flags of a comparison are still needed in the next block. */
APART int sign(long left, long right) {
  if (left < right) return (int)-one;
  return left > right ? (int)one : 0;
}

/* A result in the carry flag, as assembly language may give. */
#if defined(__x86_64__)
#define BELOW "cmp %rsi, %rdi\n lea 1(%rdi), %rdx\n ret\n"
#define IS_BELOW "xor %eax, %eax\n call below\n adc $0, %eax\n ret\n"
#elif defined(__aarch64__)
#define BELOW "cmp x0, x1\n ret\n"
#define IS_BELOW "mov x9, x30\n bl below\n cset w0, cc\n mov x30, x9\n ret\n"
#else
#define BELOW "cmp r0, r1\n movs r2, r2\n movs r2, r2\n bx lr\n"
#define IS_BELOW "push {r4, lr}\n bl below\n sbcs r0, r0\n negs r0, r0\n pop {r4, pc}\n"
#endif
#define IN_ASSEMBLY(name, code)                                                         \
  __asm__(".pushsection .text\n.balign 4\n.type " #name ",%function\n" #name ":\n" code \
          ".size " #name ",.-" #name "\n.popsection\n")
#if defined(__arm__)
__asm__(".syntax unified\n");
#endif
IN_ASSEMBLY(below, BELOW);
IN_ASSEMBLY(is_below, IS_BELOW);
int is_below(unsigned long left, unsigned long right);

int main(void) {
  const long n = one;
  const double x = (double)n;
  errno = 77;
  const Floats product = vectors((Floats){1, 2, 3, (float)n}, (Floats){5, 6, 7, 8});
  const Mixed both = mixed((Mixed){x, n});
  const int kept = errno;
  printf("%ld %d %d %d\n", wholes(n, n, n, n, n, n, n, n, n, n),
         (int)reals(x, (float)n, x, (float)n, x, x, x, x, x), (int)longest(x),
         (int)(wide(n) >> 32));
  printf("%d %d %d %ld %ld\n", (int)product[0], (int)product[3], (int)both.real, both.whole,
         large(n * 9).parts[8]);
  printf("%d %ld %d\n", (int)variadic(3, 1, x, 2, x * 2, 3, x * 3),
         keeps(n, n * 2, n * 3, n * 4, n * 5, n * 6), kept);
  printf("%d %d %d %d %d\n", sign(n, 2), sign(n, 1), sign(n, 0), is_below(1, 2), is_below(2, 1));
  return 0;
}
