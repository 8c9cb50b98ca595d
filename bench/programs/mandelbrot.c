// mandelbrot SIDE: sums the escape times over a square grid. Scalar doubles and branches.

#include "bench/programs/bench.h"

static int escape_time(double real, double imaginary) {
  double x = 0;
  double y = 0;
  int time = 0;
  for (; time < 256 && x * x + y * y <= 4; ++time) {
    const double next_x = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next_x;
  }
  return time;
}

int main(int argc, char** argv) {
  const long side = positive_argument(argc, argv, 1);
  const double pitch = 2.5 / (double)side;
  long sum = 0;
  for (long row = 0; row < side; ++row) {
    for (long column = 0; column < side; ++column) {
      sum += escape_time(pitch * (double)column - 2, pitch * (double)row - 1.25);
    }
  }
  printf("%ld\n", sum);
  return 0;
}
