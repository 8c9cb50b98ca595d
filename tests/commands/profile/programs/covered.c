#include <stdio.h>

static inline __attribute__((always_inline)) int square(int number) { return number * number; }

int classify(int number) {
  if (number < 0) {
    return -1;
  }
  if (number % 3 == 0) {
    return square(number);
  }
  return 1;
}

int unused(int number) {
  int sum = 0;
  while (number > 0) {
    sum += number--;
  }
  return sum;
}

int main(int count, char** words) {
  int sum = 0;
  for (int number = 0; number < 10 * count; ++number) {
    sum += classify(number);
  }
  if (sum == 0) {
    puts(words[unused(count)]);
  }
  return 0;
}
