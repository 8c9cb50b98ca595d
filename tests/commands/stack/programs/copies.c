#include <string.h>

char from[100];
char to[100];
volatile size_t size = 50;

int main(void) {
  memcpy(to, from, size);
  return 0;
}
