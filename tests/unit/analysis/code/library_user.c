// Links in much of the C library: formatted input and output, time, sorting and mathematics.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int by_text(const void* left, const void* right) {
  return strcmp(*(char* const*)left, *(char* const*)right);
}

static double apply(int operation, double value) {
  switch (operation) {
    case 0:
      return sin(value);
    case 1:
      return value * 1.2345;
    case 2:
      return pow(value, 2.5);
    case 3:
      return value / 7.25;
    case 4:
      return log(value);
    case 5:
      return value + 1e10;
    default:
      return 0;
  }
}

int main(int count, char** words) {
  char text[64];
  double value = 0;
  const time_t now = count;
  qsort(words, (size_t)count, sizeof *words, by_text);
  if (sscanf(words[0], "%lf", &value) != 1) return 1;
  strftime(text, sizeof text, words[0], gmtime(&now));
  return printf("%f %s\n", apply(count, value), text);
}
