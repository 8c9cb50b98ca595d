/* Firmware whose regions have known counts. Its argument names the scenario. */
#include <harness/harness.h>
#include <stdio.h>
#include <string.h>

#include "backends/boards/board.h"
#include "tests/programs/known_loop.h"

#define SCENARIO __attribute__((noinline)) void

/* 2 * 65,536 * turns + 2 instructions. */
#ifdef __aarch64__
#define LONG_LOOP(turns)                                                               \
  __asm__ volatile("mov x9, #" #turns "; lsl x9, x9, #16; 1: subs x9, x9, #1; b.ne 1b" \
                   :                                                                   \
                   :                                                                   \
                   : "x9", "cc")
#else
#define LONG_LOOP(turns)                                                                         \
  __asm__ volatile(".syntax unified; movs r3, #" #turns "; lsls r3, #16; 1: subs r3, #1; bne 1b" \
                   :                                                                             \
                   :                                                                             \
                   : "r3", "cc")
#endif

#define REGION(name, body) \
  HARNESS_BEGIN(name);     \
  body;                    \
  HARNESS_END(name)

/* Each site is used once by the slow path, for its name, and from then on may take the fast one.
 */
SCENARIO known(void) {
  REGION("empty", (void)0);
  REGION("leaf", KNOWN_LOOP(10));
  REGION("leaf", KNOWN_LOOP(30));
  REGION("outer", {
    KNOWN_LOOP(100);
    REGION("middle", {
      REGION("inner", KNOWN_LOOP(5));
      KNOWN_LOOP(20);
      REGION("inner", KNOWN_LOOP(5));
    });
    REGION("inner", KNOWN_LOOP(5));
  });
  REGION("again", {
    KNOWN_LOOP(1);
    REGION("again", KNOWN_LOOP(2));
  });
  REGION("ticked", {
    KNOWN_LOOP(3);
    harness_tick();
    KNOWN_LOOP(4);
  });
  {
    HARNESS_REGION("scope");
    KNOWN_LOOP(7);
  }
}

SCENARIO with_items(void) {
  HARNESS_BEGIN_ITEMS("items", 5000000000);
  KNOWN_LOOP(6);
  HARNESS_END("items");
}

/* The count is in registers before the outer region begins. */
SCENARIO around_items(size_t items) {
  REGION("around", {
    HARNESS_BEGIN_ITEMS("counted", items);
    KNOWN_LOOP(6);
    HARNESS_END("counted");
  });
}

static HarnessTask other_task;

SCENARIO tasks(HarnessTask* main_task, HarnessTask* other) {
  HARNESS_BEGIN("first");
  KNOWN_LOOP(10);
  harness_task_switch(other);
  HARNESS_BEGIN("second");
  KNOWN_LOOP(100);
  harness_task_switch(main_task);
  KNOWN_LOOP(20);
  HARNESS_END("first");
  harness_task_switch(other);
  KNOWN_LOOP(50);
  HARNESS_END("second");
  harness_task_switch(main_task);
}

static volatile unsigned ticks;

static void on_tick(void) {
  REGION("handler", KNOWN_LOOP(8));
  ticks = ticks + 1;
}

SCENARIO long_region(void) { REGION("long", LONG_LOOP(40)); }

SCENARIO interrupted(void) {
  REGION("interrupted", {
    for (unsigned turn = 0; turn < 2000; ++turn) {
      REGION("leaf", KNOWN_LOOP(10));
    }
  });
}

/* The pair that the fast path is for: `rounds` times, with nothing inside. */
SCENARIO pairs(unsigned rounds) {
  for (; rounds != 0; --rounds) {
    REGION("pair", (void)0);
  }
}

SCENARIO hooked(void) { harness_tick(); }

static void kernel(void* unused) {
  (void)unused;
  known();
}

static void thrice(void) {
  for (int round = 0; round < 3; ++round) {
    known();
    with_items();
    around_items(ticks + 4);
    tasks(HARNESS_MAIN_TASK, &other_task);
  }
}

#ifdef __aarch64__
/* As start-up code may leave MDCR_EL2: all counters but one are set aside for EL2, and run. */
static void reserve_counters(void) {
  unsigned long level;
  __asm__ volatile("msr mdcr_el2, %1; mrs %0, currentel" : "=r"(level) : "r"(0x81UL));
  /* QEMU 7.2 counts no event on a core with EL2 while SCR_EL3.NS is clear. */
  if (level >> 2 == 3) __asm__ volatile("msr scr_el3, %0; isb" : : "r"(0x431UL));
}

static void show_reserved_counters(void) {
  unsigned long control;
  __asm__ volatile("mrs %0, mdcr_el2" : "=r"(control));
  printf("mdcr_el2 %lx\n", control);
}

/* From EL3, with these bits set in MDCR_EL3. SCR_EL3 has only RW and its two reserved bits. */
static void enter_secure_el1(unsigned long debug_control) {
  __asm__ volatile(
      "msr mdcr_el3, %0; msr scr_el3, %1; msr spsr_el3, %2; msr cpacr_el1, %3\n"
      "mov x9, sp; msr sp_el1, x9; adr x9, 1f; msr elr_el3, x9; eret; 1:"
      :
      : "r"(debug_control), "r"(0x430UL), "r"(0x3c5UL), "r"(3UL << 20)
      : "x9", "memory");
}
#elif HARNESS_ON_CORTEX_M
/* Through VTOR and ICSR, with a table that has no other handler. */
static void raise_nmi(void) {
  static void (*volatile vectors[3])(void) __attribute__((aligned(512))) = {NULL, NULL, on_tick};
  volatile uintptr_t* const table = (volatile uintptr_t*)0xe000ed08;
  const uintptr_t old_table = *table;
  *table = (uintptr_t)vectors;
  *(volatile uint32_t*)0xe000ed04 = 1U << 31;
  __asm__ volatile("dsb; isb" : : : "memory");
  *table = old_table;
}
#endif

#if !HARNESS_ON_CORTEX_M
/* Runs the cycle counter, and returns its value. `control` has the divider, or not. */
static uint32_t run_clock(unsigned long control) {
  unsigned long now;
#ifdef __aarch64__
  __asm__ volatile("msr pmcr_el0, %0; msr pmcntenset_el0, %1" : : "r"(control), "r"(1UL << 31));
  __asm__ volatile("mrs %0, pmccntr_el0" : "=r"(now));
#else
  __asm__ volatile("mcr p15, 0, %0, c9, c12, 0" : : "r"(control));
  __asm__ volatile("mcr p15, 0, %0, c9, c12, 1" : : "r"(1UL << 31));
  __asm__ volatile("mrc p15, 0, %0, c9, c13, 0" : "=r"(now));
#endif
  return (uint32_t)now;
}

/* As firmware that tells the time by the cycle counter, around a region with one inside it. */
static void time_regions(unsigned long control) {
  run_clock(control);
  thrice();
  const uint32_t before = run_clock(control);
  REGION("timed", long_region());
  printf("clock %lu\n", (unsigned long)(run_clock(control) - before));
}
#endif

int main(int count, char** arguments) {
  const char* const scenario = arguments[count - 1];
  if (strcmp(scenario, "one-event") == 0) harness_start("instructions");
  if (strcmp(scenario, "swapped") == 0) harness_start("cycles,instructions");
#ifdef __aarch64__
  if (strcmp(scenario, "secure-el1") == 0) enter_secure_el1(0);
  if (strcmp(scenario, "secure-el1-spme") == 0) enter_secure_el1(1 << 17);
  if (strcmp(scenario, "reserved") == 0) {
    reserve_counters();
    harness_start("r8,r8,instructions");
    known();
    harness_report();
    show_reserved_counters();
    return 0;
  }
#elif HARNESS_ON_CORTEX_M
  if (strcmp(scenario, "nmi") == 0) raise_nmi();
  if (strcmp(scenario, "unprivileged") == 0) {
    harness_start(NULL);
    __asm__ volatile("msr control, %0; isb" : : "r"(1) : "memory");
    known();
    printf("status %d\n", harness_report());
    return 0;
  }
#endif
#if !HARNESS_ON_CORTEX_M
  if (strncmp(scenario, "clock", 5) == 0) {
    time_regions(strcmp(scenario, "clock-divided") == 0 ? 9 : 1);
    return 0;
  }
#endif
  if (strcmp(scenario, "passes") == 0) {
    printf("status %d\n", harness_passes("r8,r8,r8,r8,r8,r8,r8,instructions", kernel, NULL));
  } else if (strcmp(scenario, "long") == 0) {
    long_region();
    long_region();
    known();
  } else if (strcmp(scenario, "long-hooked") == 0) {
    board_start_timer(10000, hooked);
    long_region();
  } else if (strcmp(scenario, "pairs") == 0) {
    pairs(ticks + 3);
  } else if (strcmp(scenario, "ticking") == 0) {
    harness_start(NULL);
    board_start_timer(1000, hooked);
    long_region();
  } else if (strcmp(scenario, "quiet") == 0) {
    interrupted();
  } else if (strcmp(scenario, "interrupts") == 0) {
    board_start_timer(7, on_tick);
    interrupted();
    board_stop_timer();
    printf("ticks %u\n", ticks);
  } else {
    thrice();
    harness_report();
    thrice();
  }
  board_stop_timer();
  return 0;
}
