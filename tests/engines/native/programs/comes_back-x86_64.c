/* Code that comes back to the same address, changed or not. With STEP it is a library or a program
   whose `work` runs 2 + 3 * 100 + 1 instructions and returns 100 * STEP. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define TEXT(number) #number
#define TEXT_OF(macro) TEXT(macro)

int work(void);
extern char step[] __attribute__((visibility("hidden")));
__asm__(
    ".pushsection .text\n.globl work\n.type work,@function\n"
    "work: xor %eax,%eax\nmov $100,%ecx\n"
    "step: add $" TEXT_OF(STEP) ",%eax\ndec %ecx\njnz step\nret\n"
    ".size work,.-work\n.popsection");

/* The file keeps its inode and its size. */
static void overwrite(const char* path, const char* source) {
  static char bytes[1 << 20];
  const int from = open(source, O_RDONLY), to = open(path, O_WRONLY | O_CREAT, 0700);
  const ssize_t size = read(from, bytes, sizeof bytes);
  if (size <= 0 || write(to, bytes, (size_t)size) != size) exit(1);
  close(from);
  close(to);
}

static void patch(char amount) {
  void* const page = (void*)((uintptr_t)(step + 2) / 4096 * 4096);
  if (mprotect(page, 4096, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) exit(1);
  *(volatile char*)(step + 2) = amount;
  if (mprotect(page, 4096, PROT_READ | PROT_EXEC) != 0) exit(1);
}

/* exec PATH FILE..., load PATH FILE... or fork STEP..., where a step of 0 leaves the code alone. */
int main(int argc, char** argv) {
  if (setvbuf(stdout, NULL, _IONBF, 0) != 0) return 2;
  if (argc == 1) return printf("%d\n", work()) < 0;
  const int forks = strcmp(argv[1], "fork") == 0;
  for (int index = forks ? 2 : 3; index < argc; ++index) {
    if (!forks) overwrite(argv[2], argv[index]);
    if (strcmp(argv[1], "load") == 0) {
      void* const library = dlopen(argv[2], RTLD_NOW);
      printf("%d\n", ((int (*)(void))dlsym(library, "work"))());
      dlclose(library);
    } else if (fork() != 0) {
      wait(NULL);
    } else if (forks) {
      if (atoi(argv[index]) != 0) patch((char)atoi(argv[index]));
      return printf("%d\n", work()) < 0;
    } else {
      return execl(argv[2], argv[2], (char*)NULL);
    }
  }
  return 0;
}
