/* The marker ABI, version 1: how a program shows its regions to an exact engine. The contract is
 * in docs/reference/formats.md; this file is all of the program's side of it. */
#ifndef HARNESS_CORE_MARKER_H
#define HARNESS_CORE_MARKER_H

#include <stdint.h>

#include "environment.h"

/* The types of the notes that are owned by "harness". */
#define HARNESS_MARKER_PAUSE 1  /* harness's own instructions follow */
#define HARNESS_MARKER_BEGIN 2  /* they end, and a region begins */
#define HARNESS_MARKER_END 3    /* a region ends, and they follow */
#define HARNESS_MARKER_RESUME 4 /* they end */
#define HARNESS_MARKER_SCOPE 5  /* as BEGIN, for a region whose END has no name */
#define HARNESS_MARKER_TASK 6   /* a load follows, from the address that stands for the next task */
/* These leave the thread paused if it is, and running if it is not. message.h sends messages. */
#define HARNESS_MARKER_BITS 7  /* the 0s and 1s of its name are added to the thread's message */
#define HARNESS_MARKER_NAME 8  /* the message chooses the thread's named region */
#define HARNESS_MARKER_START 9 /* a call of that region begins, unless one is open */
#define HARNESS_MARKER_STOP 10 /* the call ends, if one is open */

#define HARNESS_MARKER_ITEMS 11 /* as PAUSE; its name or the message is the next call's items */
#define HARNESS_MARKER_NEXT 12  /* as RESUME; the message names the region that OPEN will begin */
#define HARNESS_MARKER_OPEN 13  /* as BEGIN, for the region that NEXT named */
#define HARNESS_MARKER_CLOSE 14 /* as END, for the innermost call that OPEN began */

#define HARNESS_NOTE_RUNTIME 16   /* where a copy of the runtime points to the shared state */
#define HARNESS_NOTE_MAIN_TASK 18 /* the address that stands for the task that runs from reset */
#define HARNESS_NOTE_ABSOLUTE 256 /* added to a type: the note holds an address, not a distance */

/* The most bytes in a name that a message carries. */
#define HARNESS_MAX_NAME 4096

/* The region of an empty name, and of a CLOSE that has no OPEN. */
#define HARNESS_UNNAMED "(unnamed)"

/* One instruction that does nothing, and that compilers do not emit. */
#if defined(__x86_64__)
#define HARNESS_MARKER_INSTRUCTION ".byte 0x0f, 0x1f, 0x80, 0x48, 0x52, 0x4e, 0x53"
#elif defined(__aarch64__)
#define HARNESS_MARKER_INSTRUCTION "movz xzr, #0x4852"
#elif defined(__arm__)
#define HARNESS_MARKER_INSTRUCTION "mov r9, r9"
#elif defined(__riscv)
#define HARNESS_MARKER_INSTRUCTION "slti x0, x0, 0x485"
#endif

#define HARNESS_TEXT(tokens) #tokens
#define HARNESS_EXPANDED_TEXT(tokens) HARNESS_TEXT(tokens)

/* On Linux the notes are loaded, so no kind of strip removes them. In firmware they are not, so
 * they cost no flash and need no line in a linker script. "?" puts a note in the COMDAT group of
 * its code, to be discarded with it. */
#if HARNESS_ON_LINUX
#define HARNESS_NOTE_FLAGS "\"a?\""
#define HARNESS_NOTE_TYPE(type) HARNESS_EXPANDED_TEXT(type)
#define HARNESS_NOTE_PLACE(label) ".long " label " - .\n"
#else
#define HARNESS_NOTE_FLAGS "\"?\""
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define HARNESS_NOTE_TYPE(type) HARNESS_EXPANDED_TEXT(type + HARNESS_NOTE_ABSOLUTE)
#define HARNESS_NOTE_PLACE(label) ".dc.a " label "\n"
#endif

/* clang-format off */
#define HARNESS_NOTE(type, label, name) HARNESS_NOTE_AS("%note", type, label, name)
#define HARNESS_NOTE_AS(section_type, type, label, name)         \
  ".pushsection .note.harness, " HARNESS_NOTE_FLAGS ", " section_type "\n" \
  ".balign 4\n"                                                  \
  ".long 8, 4853f - 4852f, " HARNESS_NOTE_TYPE(type) "\n"        \
  ".asciz \"harness\"\n"                                         \
  "4852: " HARNESS_NOTE_PLACE(label)                             \
  ".ascii " HARNESS_EXPANDED_TEXT(name) "\n"                     \
  ".byte 0\n"                                                    \
  "4853: .balign 4\n"                                            \
  ".popsection\n"
/* clang-format on */

/* The marker is basic asm, in which no character of a name means anything to the compiler. */
#ifdef HARNESS_MARKER_INSTRUCTION
#define HARNESS_MARK(type, name)                                \
  __asm__ __volatile__("" : : : "memory");                      \
  __asm__ __volatile__("4851: " HARNESS_MARKER_INSTRUCTION      \
                       "\n" HARNESS_NOTE(type, "4851b", name)); \
  __asm__ __volatile__("" : : : "memory")
#else
#define HARNESS_MARK(type, name) __asm__ __volatile__("" : : : "memory")
#endif

/* An engine sees no registers, but it does see the address of a load. */
#if defined(__aarch64__)
#define HARNESS_TASK_LOAD "ldrb %w0, [%1]"
#elif defined(__arm__)
#define HARNESS_TASK_LOAD "ldrb %0, [%1]"
#elif defined(__riscv)
#define HARNESS_TASK_LOAD "lbu %0, 0(%1)"
#endif

#ifdef __thumb__
#define HARNESS_LOW_REGISTER "l"
#else
#define HARNESS_LOW_REGISTER "r"
#endif

#ifdef HARNESS_TASK_LOAD
#define HARNESS_MARK_TASK(task)                                                           \
  __extension__({                                                                         \
    uintptr_t harness_byte;                                                               \
    __asm__ __volatile__("4851: " HARNESS_MARKER_INSTRUCTION "\n" HARNESS_TASK_LOAD       \
                         "\n" HARNESS_NOTE_AS("%%note", HARNESS_MARKER_TASK, "4851b", "") \
                         : "=" HARNESS_LOW_REGISTER(harness_byte)                         \
                         : HARNESS_LOW_REGISTER(task)                                     \
                         : "memory");                                                     \
  })
#else
#define HARNESS_MARK_TASK(task) (void)(task)
#endif

/* A marker's instruction without its note, for calibration. */
#ifdef HARNESS_MARKER_INSTRUCTION
#define HARNESS_BLANK_MARK() __asm__ __volatile__(HARNESS_MARKER_INSTRUCTION : : : "memory")
#else
#define HARNESS_BLANK_MARK() __asm__ __volatile__("" : : : "memory")
#endif

#define HARNESS_UNCOUNTED(statement)      \
  HARNESS_MARK(HARNESS_MARKER_PAUSE, ""); \
  statement;                              \
  HARNESS_MARK(HARNESS_MARKER_RESUME, "")

/* ioctl(-1, HARNESS_QUERY, &answer) fails harmlessly, but an engine that sees it fills `answer`. */
#define HARNESS_QUERY 0x48524e01
#define HARNESS_CHANNEL_SIZE 64

typedef struct HarnessAnswer {
  uint64_t version; /* left at 0 if no engine answers */
  /* Of the calling thread so far, without harness's own. */
  uint64_t instructions;
  uint64_t branches;
  uint64_t doubt;                     /* grows whenever those two may have become too high */
  char channel[HARNESS_CHANNEL_SIZE]; /* a file to append the wire format to */
} HarnessAnswer;

#endif
