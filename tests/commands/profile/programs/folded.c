/* Two functions with the same code, of which only the second is called. */
#define APART __attribute__((noinline))

static volatile int sink;

APART void cold(void) { sink += 7; }
APART void called(void) { sink += 7; }
void weak_name(void) __attribute__((weak, alias("called")));

int main(int count, char** words) {
  if (count > 5 && words[5]) cold();
  for (int turn = 0; turn < 100; ++turn) called();
  return 0;
}
