// Each access is to a line of its own: 3,000 in reads, 2,000 in writes and 1,000 in inlined.
static volatile char lines[7000][64] __attribute__((aligned(64)));

__attribute__((noipa)) static int reads(int first) {
  return lines[first][0] + lines[first + 1][0] + lines[first + 2][0];
}

__attribute__((noipa)) static void writes(int first) {
  lines[first][0] = 0;
  lines[first + 1][0] = 0;
}

__attribute__((always_inline)) static inline int inlined(int first) { return lines[first][0]; }

int main(void) {
  int sum = 0;
  for (int first = 0; first < 7000; first += 7) {
    sum += reads(first);
    writes(first + 3);
    sum += inlined(first + 5);
    lines[first + 6][0] = 1;
  }
  return sum;
}
