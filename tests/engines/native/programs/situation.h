// What the programs of situations share. `PROGRAM NAME` does one thing that a translator can get
// wrong, and prints what came of it. It then calls spin(1000), which is 2,001 instructions.

#ifndef HARNESS_TESTS_SITUATION_H
#define HARNESS_TESTS_SITUATION_H

#include <signal.h>
#include <string.h>

typedef int Function(void);

void spin(long turns);
__asm__(
    ".text\n"
    ".type spin, @function\n spin: dec %rdi\n jnz spin\n ret\n .size spin, . - spin\n");

static inline void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
  sigaction(signal, &action, NULL);
}

struct Situation {
  const char* name;
  void (*run)(void);
};

#define SITUATION(name) {#name, name}

/// The list ends in one with no name.
static inline int run_situation(const struct Situation* situation, const char* name) {
  for (; situation->name != NULL; ++situation) {
    if (strcmp(name, situation->name) != 0) continue;
    situation->run();
    spin(1000);
    return 0;
  }
  return 2;
}

#define MAIN_OF(...)                                           \
  int main(int argc, char** argv) {                            \
    const struct Situation situations[] = {__VA_ARGS__, {0}};  \
    return run_situation(situations, argc > 1 ? argv[1] : ""); \
  }

#endif
