/* High-water marks of stacks, by painting. See docs/reference/bare-metal.md.
 *
 * Only the stack that the runtime is running on is ever written, and only below the stack pointer.
 * A mark is recorded for the run and to each region that is open on that stack before it is painted
 * over. Interrupts are held off throughout. */
#ifndef HARNESS_RUNTIME_BARE_STACK_H
#define HARNESS_RUNTIME_BARE_STACK_H

#include "interrupts.h"
#include "state.h"

#if !HARNESS_HAS_MEMORY

#define HARNESS_APART
#define HARNESS_UNMARKED(statement) statement

#else

#if !defined(__arm__) && !defined(__aarch64__)
#error "HARNESS_MEMORY is for ARM cores"
#endif

#include "stack_bounds.h"

/* The main one included. */
#ifndef HARNESS_MAX_STACKS
#define HARNESS_MAX_STACKS 4
#endif
#if HARNESS_MAX_STACKS < 1 || HARNESS_MAX_STACKS > 255
#error "HARNESS_MAX_STACKS must be from 1 to 255"
#endif

/* The byte that FreeRTOS's check for overflow expects to find. */
#ifndef HARNESS_STACK_PATTERN
#define HARNESS_STACK_PATTERN 0xa5
#endif
#define HARNESS_PAINT (UINTPTR_MAX / 0xff * (HARNESS_STACK_PATTERN))

typedef struct HarnessStack {
  uintptr_t limit;
  uintptr_t top;    /* or 0 if there is no stack here */
  size_t peak;      /* or 0 if it has not been painted */
  const char* name; /* null for the main one, which is first */
} HarnessStack;

typedef struct HarnessStacks {
  HarnessStack all[HARNESS_MAX_STACKS];
  size_t own;         /* the most that a region's begin or end takes; 0 if that is not known */
  uint8_t main_owner; /* harness_owner() when the main stack was painted */
  uint8_t is_resting; /* while set-up makes its many visits */
} HarnessStacks;

static HarnessStacks harness_stacks;

HARNESS_INLINE uintptr_t harness_stack_pointer(void) {
  uintptr_t pointer;
  __asm__ __volatile__("mov %0, sp" : "=r"(pointer) : : "memory");
  return pointer;
}

/* Up to the stack pointer. In assembly, so that no frame can be in the way. */
HARNESS_INLINE void harness_paint_from(uintptr_t place) {
  uintptr_t end;
#ifdef __aarch64__
#define HARNESS_PAINT_LOOP "mov %1, sp\nb 2f\n1: str %2, [%0], #8\n2: cmp %0, %1\nb.lo 1b"
#else
#define HARNESS_PAINT_LOOP "mov %1, sp\nb 2f\n1: stmia %0!, {%2}\n2: cmp %0, %1\nblo 1b"
#endif
  __asm__ __volatile__(HARNESS_PAINT_LOOP
                       : "+&" HARNESS_LOW_REGISTER(place), "=&" HARNESS_LOW_REGISTER(end)
                       : HARNESS_LOW_REGISTER((uintptr_t)HARNESS_PAINT)
                       : "cc", "memory");
}

/* Tells threads apart, as far as that is possible; 0 in a Cortex-M's handler. */
HARNESS_INLINE unsigned harness_owner(void) {
  uint32_t control = 0;
#if HARNESS_ON_CORTEX_M
  uint32_t exception;
  __asm__ __volatile__("mrs %0, control\nmrs %1, ipsr" : "=r"(control), "=r"(exception));
  if (exception != 0) return 0;
#endif
  return 1U | (control & 2U) | (harness_this_task() != HARNESS_MAIN_TASK ? 4U : 0U);
}

HARNESS_INLINE void harness_set_bounds(HarnessStack* stack, uintptr_t limit, uintptr_t top) {
  stack->limit = (limit + sizeof limit - 1) & ~(sizeof limit - 1);
  HARNESS_PLAIN_LOOP();
  stack->top = top & ~(sizeof top - 1);
  HARNESS_PLAIN_LOOP();
  stack->peak = 0;
}

/* The stack that this code runs on, or null. A task's stack may be an array in a frame of the main
 * one, with live frames below it. So tasks' stacks go first, and the main one is only its owner's.
 */
HARNESS_OUT_OF_LINE HarnessStack* harness_this_stack(void) {
  const uintptr_t pointer = harness_stack_pointer();
  HarnessStack* const first = harness_stacks.all;
  for (HarnessStack* stack = first + 1; stack != first + HARNESS_MAX_STACKS; ++stack) {
    if (pointer >= stack->limit && pointer < stack->top) return stack;
  }
  if (first->top == 0 && harness_find_bounds(pointer, &first->limit, &first->top)) {
    harness_set_bounds(first, first->limit, first->top);
  }
  if (pointer < first->limit || pointer >= first->top) return NULL;
  const unsigned owner = harness_owner();
  if (first->peak == 0) harness_stacks.main_owner = (uint8_t)((owner & 2U) | 1U);
  return owner == 0 || owner == harness_stacks.main_owner ? first : NULL;
}

/* Records the lowest word that has lost its paint, and returns its address. It only reads. */
HARNESS_OUT_OF_LINE uintptr_t harness_read_mark(HarnessStack* stack) {
  const uintptr_t top = stack->top;
  uintptr_t mark = stack->limit;
  while (mark < top && *(const volatile uintptr_t*)mark == HARNESS_PAINT) mark += sizeof mark;
  const size_t depth = top - mark;
  if (depth > stack->peak) stack->peak = depth;
  for (unsigned place = 0; place < HARNESS_MAX_OPEN; ++place) {
    HarnessFrame* const frame = &harness_state.frames[place];
    if (frame->stack == stack && depth > frame->stack_peak) frame->stack_peak = depth;
    HARNESS_PLAIN_LOOP();
  }
  return mark;
}

/* Records the mark of the stack that this code runs on and paints it again. Returns that stack. */
HARNESS_OUT_OF_LINE HarnessStack* harness_take_mark(void) {
  HarnessStack* const stack = harness_stacks.is_resting ? NULL : harness_this_stack();
  if (stack == NULL) return NULL;
  if (stack->peak != 0) {
    harness_paint_from(harness_read_mark(stack));
  } else {
    stack->peak = stack->top - harness_stack_pointer();
    harness_paint_from(stack->limit);
  }
  return stack;
}

HARNESS_INLINE size_t harness_stack_size(const HarnessStack* stack) {
  return stack->top - stack->limit;
}

/* For a call that ends. `current` is the stack whose mark has just been taken. */
HARNESS_LOCAL void harness_record_depth(HarnessBareRegion* region, const HarnessFrame* frame,
                                        const HarnessStack* current) {
  if (frame == NULL || frame->depth != 0) return;
  HarnessStack* const stack = frame->stack;
  if (stack == NULL || stack->peak == 0) {
    region->stack_was_unknown = 1;
    return;
  }
  if (stack != current) harness_read_mark(stack);
  if (frame->stack_peak > region->stack_peak) region->stack_peak = frame->stack_peak;
  if (frame->stack_peak == harness_stack_size(stack)) region->stack_was_full = 1;
}

/* As harness_take_mark, but leaves a stack unpainted: a mark that starts now would say nothing. */
HARNESS_INLINE HarnessStack* harness_take_old_mark(void) {
  const HarnessStack* const stack = harness_this_stack();
  return stack != NULL && stack->peak != 0 ? harness_take_mark() : NULL;
}

/* Forgets the marks made since `stack` had the peak `kept`, unless they filled it. */
HARNESS_OUT_OF_LINE void harness_drop_marks(HarnessStack* stack, size_t kept) {
  if (stack == NULL || harness_take_mark() != stack) return;
  if (stack->peak != harness_stack_size(stack)) stack->peak = kept;
}

/* Set-up and reports have deep frames, which are no part of the firmware's needs. `statement`
 * calls functions that are HARNESS_APART, so that their frames do not become the caller's. */
#define HARNESS_APART __attribute__((noinline))
#define HARNESS_UNMARKED(statement)                                              \
  __extension__({                                                                \
    HarnessStack* const harness_stack = harness_take_mark();                     \
    const size_t harness_kept = harness_stack != NULL ? harness_stack->peak : 0; \
    statement;                                                                   \
    harness_drop_marks(harness_stack, harness_kept);                             \
  })

/* Inside a region a probe would count the painting, so it is left to that region's end. */
void harness_paint_stack(void) {
  uintptr_t key;
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");
  HARNESS_LOCK(key);
  if (harness_top() == NULL) harness_take_mark();
  HARNESS_UNLOCK(key);
  HARNESS_MARK(HARNESS_MARKER_RESUME, "");
}

/* For start-up code that runs constructors. */
static __attribute__((constructor(101))) void harness_paint_at_start(void) {
  harness_paint_stack();
}

/* The place of the stack of this name, or else a free one, or null. */
HARNESS_LOCAL HarnessStack* harness_stack_named(const char* name) {
  if (name == NULL) return harness_stacks.all;
  for (unsigned place = 1; place < HARNESS_MAX_STACKS; ++place) {
    HarnessStack* const stack = &harness_stacks.all[place];
    if (stack->name == NULL) stack->name = name;
    if (harness_is(stack->name, name)) return stack;
  }
  return NULL;
}

void harness_watch_stack(const char* name, void* lowest, size_t size) {
  uintptr_t key;
  if (size < 2 * sizeof key) return;
  HARNESS_LOCK(key);
  HarnessStack* const stack = harness_stack_named(name);
  if (stack != NULL) harness_set_bounds(stack, (uintptr_t)lowest, (uintptr_t)lowest + size);
  for (unsigned place = 0; place < HARNESS_MAX_OPEN; ++place) {
    if (harness_state.frames[place].stack == stack) harness_state.frames[place].stack = NULL;
  }
  HARNESS_UNLOCK(key);
  harness_paint_stack();
}

#endif

#endif
