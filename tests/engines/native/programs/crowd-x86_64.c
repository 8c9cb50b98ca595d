// crowd exit|kill|abort: threads count their turns in a shared file, at three instructions a turn,
// until the process ends under them.

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { Threads = 3, Apart = 16 };

void* churn(void* turns);
__asm__(
    ".text\n.type churn, @function\n"
    "churn: incq (%rdi)\n nop\n jmp churn\n"
    ".size churn, . - churn\n");

int main(int argc, char** argv) {
  const int file = argc > 2 ? open(argv[2], O_RDWR) : -1;
  volatile long* const turns = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (turns == MAP_FAILED) return 2;
  for (long index = 0; index < Threads; ++index) {
    pthread_t thread;
    pthread_create(&thread, NULL, churn, (void*)&turns[index * Apart]);
    while (turns[index * Apart] < 1000) usleep(100);
  }
  if (strcmp(argv[1], "kill") == 0) raise(SIGKILL);
  if (strcmp(argv[1], "abort") == 0) abort();
  return 0;
}
