/* As much zeroed memory as a program that keeps video frames in DDR. */
volatile char frames[302000000];

int main(void) {
  frames[sizeof frames - 1] = 9;
  return frames[0] + frames[sizeof frames - 1];
}
