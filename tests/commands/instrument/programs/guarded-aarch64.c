/* A program that BTI can guard, as it has no C library: Debian 12's is built without. With an
 * argument, it calls a function at a place that is no branch target. */
#define APART __attribute__((noipa))

static volatile int sink;

APART void leaf(void) { ++sink; }

APART void signs(void) {
  leaf();
  ++sink;
}

APART void chooses(int choice, void (*function)(void)) {
  static const void* const labels[] = {&&one, &&other};
  goto* labels[choice];
one:
  leaf();
other:
  function();
  ++sink;
}

APART void calls(void (*function)(void)) {
  for (int turn = 0; turn < 3; ++turn) function();
}

__attribute__((noipa, noreturn)) void _exit(int status) {
  register long first __asm__("x0") = status;
  for (;;) __asm__ __volatile__("mov x8, #94\n svc #0" : : "r"(first) : "x8");
}

APART void __libc_start_main(const long* stack) {
  static long thread;
  __asm__ __volatile__("msr tpidr_el0, %0" : : "r"(&thread));
  calls(leaf);
  calls(signs);
  chooses(0, signs);
  if (stack[0] > 1) calls((void (*)(void))((char*)calls + 8));
  _exit(sink);
}

__asm__(
    ".globl _start\n.type _start, %function\n_start: bti c\n mov x0, sp\n"
    "bl __libc_start_main\n.size _start, .-_start");
