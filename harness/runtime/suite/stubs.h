/* The hooks' assembly language. It puts the markers as near to the benchmark's own code as they can
 * be, so that no compiler has a say in a count.
 *
 * The library's function NAME starts with a branch to harness_hook_NAME, and harness_library_NAME
 * does what that function did. harness/instrument/suite_hooks.cpp has the other side. */
#ifndef HARNESS_RUNTIME_SUITE_STUBS_H
#define HARNESS_RUNTIME_SUITE_STUBS_H

#include "../../core/marker.h"
#include "../../core/suite.h"

#ifdef __thumb__
#define HARNESS_OWN_STATE ".syntax unified\n.thumb\n"
#else
#define HARNESS_OWN_STATE ""
#endif

/* clang-format off */
#define HARNESS_SYMBOL(name, type, body)                                                       \
  ".pushsection .text\n.balign 16\n.globl " name "\n.hidden " name "\n.type " name ",%" type "\n" \
  name ":\n" body ".size " name ",.-" name "\n.popsection\n"
#define HARNESS_ROOM(size) ".space " HARNESS_EXPANDED_TEXT(size) "\n"
#define HARNESS_STUB_MARK(type) \
  "4851: " HARNESS_MARKER_INSTRUCTION "\n" HARNESS_NOTE(type, "4851b", "")

#if defined(__x86_64__)
#define HARNESS_CALL(function) "push %rax\n call " function "\n pop %rax\n"
#define HARNESS_RETURN "ret\n"
#elif defined(__aarch64__)
#define HARNESS_CALL(function) "str x30, [sp, #-16]!\n bl " function "\n ldr x30, [sp], #16\n"
#define HARNESS_RETURN "ret\n"
#elif defined(__arm__)
#define HARNESS_CALL(function) "push {r4, lr}\n bl " function "\n pop {r4, lr}\n"
#define HARNESS_RETURN "bx lr\n"
#else
#define HARNESS_CALL(function) \
  "addi sp, sp, -16\n sd ra, 0(sp)\n jal " function "\n ld ra, 0(sp)\n addi sp, sp, 16\n"
#define HARNESS_RETURN "ret\n"
#endif

#define HARNESS_LIBRARY(name) \
  HARNESS_SYMBOL("harness_library_" name, "function", HARNESS_ROOM(HARNESS_SUITE_MOVED_BYTES))

/* These two call harness_on_NAME, and the timed part begins after that or ends before it. */
#define HARNESS_STARTS(name) HARNESS_LIBRARY(name)       \
  HARNESS_SYMBOL("harness_hook_" name, "function",       \
                 HARNESS_CALL("harness_on_" name) HARNESS_STUB_MARK(HARNESS_MARKER_START) HARNESS_RETURN)
#define HARNESS_STOPS(name) HARNESS_LIBRARY(name)        \
  HARNESS_SYMBOL("harness_hook_" name, "function",       \
                 HARNESS_STUB_MARK(HARNESS_MARKER_STOP) HARNESS_CALL("harness_on_" name) HARNESS_RETURN)

__asm__(HARNESS_OWN_STATE HARNESS_STARTS("start") HARNESS_STARTS("resume") HARNESS_STOPS("pause")
        HARNESS_STOPS("finish") HARNESS_STOPS("fail") HARNESS_STOPS("skip")
        HARNESS_LIBRARY("name") HARNESS_LIBRARY("construct") HARNESS_LIBRARY("random")
        HARNESS_SYMBOL("harness_image", "object", HARNESS_ROOM(72)));

/* AArch64 passes the place of a result in a register that C cannot name. */
#ifdef __aarch64__
__asm__(HARNESS_SYMBOL("harness_hook_name", "function",
                       "stp x8, x0, [sp, #-32]!\n str x30, [sp, #16]\n bl harness_library_name\n"
                       "ldr x30, [sp, #16]\n ldp x0, x1, [sp], #32\n b harness_on_name\n"));
#endif
/* clang-format on */

_Static_assert(sizeof(HarnessSuiteImage) == 72, "harness_image has this much room");

/* Returns whether it was held already. A builtin would call libgcc on AArch64. */
static inline int harness_try_lock(int* lock) {
#ifdef __aarch64__
  int was_held;
  int is_lost;
  __asm__ __volatile__("1: ldaxr %w0, [%2]\n stxr %w1, %w3, [%2]\n cbnz %w1, 1b"
                       : "=&r"(was_held), "=&r"(is_lost)
                       : "r"(lock), "r"(1)
                       : "memory");
  return was_held;
#else
  return __atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE);
#endif
}

#endif
