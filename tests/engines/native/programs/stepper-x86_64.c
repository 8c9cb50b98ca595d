// stepper PROGRAM [ARGS]: single-steps one thread under ptrace, and prints on standard error the
// instructions that it retired and the branches among them. It shares no code with harness.

#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { Other, Branch, String } Kind;

static Kind kind_at(pid_t child, long address) {
  const long word = ptrace(PTRACE_PEEKTEXT, child, address, NULL);
  unsigned char bytes[sizeof word + 2] = {0};
  memcpy(bytes, &word, sizeof word);
  const unsigned char* code = bytes;
  while (*code >> 4 == 4 || (*code != 0 && strchr("\x2e\x3e\x64\x66\x67\xf2\xf3", *code))) ++code;
  const int extension = code[1] >> 3 & 7;
  if (*code >= 0xa4 && *code <= 0xaf) return String;
  const int is_branch = *code >> 4 == 7 || (*code >= 0xe0 && *code <= 0xe3) || *code == 0xe8 ||
                        *code == 0xe9 || *code == 0xeb || *code == 0xc2 || *code == 0xc3 ||
                        (*code == 0x0f && code[1] >> 4 == 8) ||
                        (*code == 0xff && (extension == 2 || extension == 4));
  return is_branch ? Branch : Other;
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const pid_t child = fork();
  if (child == 0) {
    personality(ADDR_NO_RANDOMIZE);
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    execv(argv[1], argv + 1);
    _exit(127);
  }
  long instructions = 0;
  long branches = 0;
  long before = 0;
  int status = 0;
  while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
    if (WSTOPSIG(status) != SIGTRAP) return 3;
    const long address =
        ptrace(PTRACE_PEEKUSER, child, offsetof(struct user_regs_struct, rip), NULL);
    const Kind kind = kind_at(child, address);
    instructions += address != before || kind != String;  // a `rep` stays where it is
    branches += kind == Branch;
    before = address;
    ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
  }
  fprintf(stderr, "%ld %ld\n", instructions, branches);
  return WEXITSTATUS(status);
}
