/* The counters of cores that no emulator models. An access that the core would not allow, or that a
 * probe must not make, ends the program. */
#include "simulated.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BIT(number) ((uint32_t)1 << (number))
#define REQUIRE(condition) ((condition) ? (void)0 : (puts("violated: " #condition), exit(1)))

typedef struct Core {
  const char* name;
  uint32_t id;
  unsigned counters;
  unsigned width;
  int has_filters;
  const char* events; /* the codes that count */
} Core;

static const Core kCores[] = {
    {"a9", 0x413fc090, 6, 32, 0, "\x01\x02\x03\x04\x05\x0c\x10\x11\x12\x60\x66\x68"},
    {"a7", 0x410fc075, 4, 32, 1, "\x01\x02\x03\x04\x05\x08\x0c\x10\x11\x12\x14\x16\x17"},
    {"a15", 0x412fc0f1, 6, 32, 1, "\x01\x03\x04\x08\x10\x11\x14\x40\x42\x50\x52\x76"},
    {"a17", 0x410fc0e0, 6, 32, 1, "\x01\x03\x04\x08\x10\x11\x12"},
    {"r5", 0x411fc153, 3, 32, 0, "\x01\x03\x04\x08\x0c\x10\x11\x12"},
    {"m55", 0x410fd221, 8, 16, 0, "\x01\x03\x04\x08\x11\x13\x14\x21\x22\x23\x24\x36\x37"},
    {"m7", 0x411fc271, 0, 0, 0, ""},
    {"m4", 0x410fc241, 0, 0, 0, ""},
    {"m0", 0x410cc200, 0, 0, 0, ""},
};

static const Core* core;
static uintptr_t is_masked;
static int is_privileged;
static uint32_t demcr;

static struct {
  uint32_t control, enabled, interrupts, overflows, selected, prescaler;
  uint32_t types[32], counts[32]; /* 31 is the cycle counter */
} pmu;

/* For the quirks "timed" and "divided", with which the firmware tells the time by the PMU. */
#define FIRST_CYCLE (UINT32_MAX - 200)
static int keeps_time;
static uint64_t all_cycles;

static struct {
  uint32_t control, configurations[2], values[2];
} l2;

static struct {
  uint32_t control, cycles;
  uint8_t profile[5];
  int is_locked;
} dwt;

static struct {
  uint32_t control, reload, value, control_reads;
  int is_pending, is_in_handler;
  void (*handler)(void);
} systick;

int has_quirk(const char* word) {
  const char* const quirks = getenv("QUIRKS");
  return quirks != NULL && strstr(quirks, word) != NULL;
}

int harness_is_privileged(void) { return is_privileged; }
void set_privileged(int is_on) { is_privileged = is_on; }
void turn_trace_off(void) { demcr = 0; }

static void add_to_counter(unsigned counter, uint64_t amount) {
  if ((pmu.enabled & BIT(counter)) == 0) return;
  const unsigned width = counter == 31 ? 32 : core->width;
  const uint64_t sum = pmu.counts[counter] + amount;
  pmu.counts[counter] = (uint32_t)(sum & (((uint64_t)1 << width) - 1));
  if (sum >> width == 0) return;
  pmu.overflows |= BIT(counter);
  if (counter == 31 && keeps_time) return;
  /* No handler is there unless the test says so, and none is wanted for half of a chain. */
  const int is_handled = has_quirk("overflow-interrupt") && (width == 32 || counter % 2 == 1);
  REQUIRE(((pmu.interrupts & BIT(counter)) != 0) == is_handled);
  if (width == 16 && counter % 2 == 0 && pmu.types[counter + 1] == 0x1e) {
    add_to_counter(counter + 1, sum >> width);
  }
}

/* The M55's cycle counter is also the DWT's, and runs if either has it on. */
static int dwt_runs_pmu_cycles(void) { return core->width == 16 && (dwt.control & 1) != 0; }

static void advance_pmu(uint64_t steps) {
  all_cycles += 3 * steps;
  if (dwt_runs_pmu_cycles()) pmu.counts[31] += (uint32_t)(3 * steps);
  if ((pmu.control & 1) == 0 || has_quirk("frozen")) return;
  const int is_denied = has_quirk("denied");
  uint64_t cycles = 3 * steps;
  if ((pmu.control & BIT(3)) != 0) {
    cycles += pmu.prescaler;
    pmu.prescaler = cycles % 64;
    cycles /= 64;
  }
  const int is_filtered = core->has_filters && pmu.types[31] >> 31 != 0;
  const int is_stopped = is_filtered || (is_denied && (pmu.control & BIT(5)) != 0);
  if (!is_stopped && !dwt_runs_pmu_cycles()) add_to_counter(31, cycles);
  for (unsigned counter = 0; counter < core->counters && !is_denied; ++counter) {
    const uint32_t code = pmu.types[counter];
    if (code == 0 || code > 0xff || strchr(core->events, (int)code) == NULL) continue;
    add_to_counter(counter, steps * (code == 0x11 ? 3 : code == 0x08 || code == 0x68 ? 2 : 1));
  }
}

/* Event n happens n times in a step, so that a mix-up of the two counters shows. */
static void advance_l2(uint64_t steps) {
  for (unsigned counter = 0; counter < 2 && (l2.control & 1) != 0; ++counter) {
    const uint64_t sum = l2.values[counter] + steps * (l2.configurations[counter] >> 2 & 15);
    l2.values[counter] = sum < UINT32_MAX ? (uint32_t)sum : UINT32_MAX;
  }
}

/* Of a step's 3 cycles, 2 retire nothing, and 1 instruction is folded. */
static void advance_dwt(uint64_t steps) {
  if ((demcr & BIT(24)) == 0 || has_quirk("frozen") || (dwt.control & BIT(23)) != 0) return;
  if ((dwt.control & 1) != 0) dwt.cycles += (uint32_t)(3 * steps);
  static const unsigned rates[5] = {1, 0, 0, 1, 1};
  for (unsigned index = 0; index < 5; ++index) {
    if ((dwt.control & BIT(17 + index)) != 0) dwt.profile[index] += rates[index] * steps;
  }
}

static void advance_systick(uint64_t cycles) {
  while (cycles != 0 && (systick.control & 1) != 0 && !has_quirk("frozen")) {
    const uint64_t left = systick.value != 0 ? systick.value : systick.reload + 1;
    const uint64_t taken = cycles < left ? cycles : left;
    systick.value = (uint32_t)(left - taken);
    cycles -= taken;
    if (systick.value != 0) continue;
    systick.control |= BIT(16);
    systick.is_pending |= (systick.control & 2) != 0;
  }
}

static void take_interrupt(void) {
  while (systick.is_pending && !is_masked && !systick.is_in_handler) {
    systick.is_pending = 0;
    systick.is_in_handler = 1;
    systick.handler();
    systick.is_in_handler = 0;
  }
}

void work(uint64_t steps) {
  while (steps != 0) {
    const uint64_t taken = systick.handler != NULL ? 1 : steps;
    advance_pmu(taken);
    advance_l2(taken);
    advance_dwt(taken);
    advance_systick(3 * taken);
    take_interrupt();
    steps -= taken;
  }
}

uintptr_t mask_interrupts(uintptr_t mask) {
  const uintptr_t old = is_masked;
  is_masked = mask;
  take_interrupt();
  return old;
}

static void access(void) {
  REQUIRE(harness_is_privileged());
  work(1);
}

static void write_pmu_control(uint32_t value) {
  if ((value & 2) != 0) memset(pmu.counts, 0, 31 * sizeof pmu.counts[0]);
  REQUIRE((value & 4) == 0 || !dwt_runs_pmu_cycles());
  if ((value & 4) != 0) pmu.counts[31] = 0;
  pmu.control = value & 0x39;
}

uint32_t read_cp15(unsigned name) {
  access();
  if (name == CP15(0, 0, 0)) return core->id;
  if (name == CP15(0, 1, 2)) return core->has_filters ? 0x02010555 : 0x00010444;
  if (name == CP15(9, 12, 0)) return pmu.control | core->counters << 11;
  if (name == CP15(9, 12, 1)) return pmu.enabled;
  if (name == CP15(9, 12, 3)) return pmu.overflows;
  if (name == CP15(9, 13, 0)) return pmu.counts[31];
  if (name == CP15(9, 14, 1)) return pmu.interrupts;
  REQUIRE(name == CP15(9, 13, 2) && pmu.selected < core->counters);
  return pmu.counts[pmu.selected];
}

void write_cp15(unsigned name, uint32_t value) {
  access();
  if (name == CP15(9, 12, 0)) {
    write_pmu_control(value);
  } else if (name == CP15(9, 12, 1)) {
    pmu.enabled |= value;
  } else if (name == CP15(9, 12, 2)) {
    pmu.enabled &= ~value;
  } else if (name == CP15(9, 12, 3)) {
    pmu.overflows &= ~value;
  } else if (name == CP15(9, 14, 1)) {
    pmu.interrupts |= value;
  } else if (name == CP15(9, 14, 2)) {
    pmu.interrupts &= ~value;
  } else if (name == CP15(9, 12, 5)) {
    REQUIRE(value < core->counters || (value == 31 && core->has_filters));
    pmu.selected = value;
  } else if (name == CP15(9, 13, 1)) {
    pmu.types[pmu.selected] = value;
  } else {
    REQUIRE(name == CP15(9, 13, 2) && pmu.selected < core->counters);
    pmu.counts[pmu.selected] = value;
  }
}

static uint32_t load_m_pmu(uintptr_t offset) {
  REQUIRE((demcr & BIT(24)) != 0);
  if (offset < 4 * core->counters || offset == 0x7c) return pmu.counts[offset / 4];
  if (offset == 0xc00) return pmu.enabled;
  if (offset == 0xc40) return pmu.interrupts;
  if (offset == 0xc80) return pmu.overflows;
  if (offset == 0xe00) return has_quirk("absent") ? 0 : core->counters | 15 << 8 | BIT(14);
  REQUIRE(offset == 0xe04);
  return pmu.control;
}

static void store_m_pmu(uintptr_t offset, uint32_t value) {
  REQUIRE((demcr & BIT(24)) != 0 && !has_quirk("absent"));
  if (offset - 0x400 < 4 * core->counters) {
    pmu.types[(offset - 0x400) / 4] = value;
  } else if (offset == 0xc00) {
    pmu.enabled |= value;
  } else if (offset == 0xc20) {
    pmu.enabled &= ~value;
  } else if (offset == 0xc40) {
    pmu.interrupts |= value;
  } else if (offset == 0xc60) {
    pmu.interrupts &= ~value;
  } else if (offset == 0xc80) {
    pmu.overflows &= ~value;
  } else {
    REQUIRE(offset == 0xe04);
    write_pmu_control(value);
  }
}

static uint32_t load_l2(uintptr_t offset) {
  if (offset == 0x100) return !has_quirk("l2-off");
  if (has_quirk("absent")) return 0;
  if (offset == 0x204 || offset == 0x208) return l2.configurations[offset == 0x204];
  REQUIRE(offset == 0x20c || offset == 0x210);
  return l2.values[offset == 0x20c];
}

static void store_l2(uintptr_t offset, uint32_t value) {
  if (offset == 0x200) {
    if ((value & 2) != 0) l2.values[0] = 0;
    if ((value & 4) != 0) l2.values[1] = 0;
    l2.control = value & 1;
  } else {
    REQUIRE((offset == 0x204 || offset == 0x208) && l2.control == 0);
    l2.configurations[offset == 0x204] = value;
  }
}

uint32_t harness_load(uintptr_t address) {
  access();
  if (address >> 12 == 0xf8f02) return load_l2(address & 0xfff);
  if (address >> 12 == 0xe0003) return load_m_pmu(address & 0xfff);
  if (address == 0xe000ed00) return core->id;
  if (address == 0xe000ed04) return systick.is_pending ? BIT(26) : 0;
  if (address == 0xe000e014) return systick.reload;
  if (address == 0xe000e018) return systick.value;
  if (address == 0xe000e010) {
    const uint32_t control = systick.control;
    systick.control &= ~BIT(16);
    systick.control_reads += systick.handler != NULL;
    return control;
  }
  REQUIRE(strcmp(core->name, "m0") != 0);
  if (address == 0xe000edfc) return demcr;
  if (address == 0xe0001000) return dwt.control;
  if (address == 0xe0001004) return dwt.cycles;
  if (address == 0xe0001fb4) return strcmp(core->name, "m7") == 0 ? 1 | dwt.is_locked << 1 : 0;
  REQUIRE(address >= 0xe0001008 && address <= 0xe0001018);
  return dwt.profile[(address - 0xe0001008) / 4];
}

void harness_store(uintptr_t address, uint32_t value) {
  access();
  if (address >> 12 == 0xf8f02) {
    store_l2(address & 0xfff, value);
  } else if (address >> 12 == 0xe0003) {
    store_m_pmu(address & 0xfff, value);
  } else if (address >> 4 == 0xe000e01) {
    REQUIRE(systick.handler == NULL);
    if (address == 0xe000e010) systick.control = value;
    if (address == 0xe000e014) systick.reload = value;
    if (address == 0xe000e018) systick.value = 0, systick.control &= ~BIT(16);
  } else if (address == 0xe000edfc) {
    demcr = value;
  } else if (address == 0xe0001fb0) {
    REQUIRE(strcmp(core->name, "m7") == 0);
    dwt.is_locked = value != 0xc5acce55;
  } else {
    REQUIRE(address == 0xe0001000);
    if (!dwt.is_locked && (demcr & BIT(24)) != 0)
      dwt.control = (dwt.control & 0xff000000) | (value & 0xffffff);
  }
}

void start_systick(uint32_t period, void (*handler)(void)) {
  systick.reload = period - 1;
  systick.value = 0;
  systick.control = has_quirk("reference-clock") ? 3 : 7;
  systick.handler = handler;
}

/* As a vendor's start-up code leaves an A9: counting cycles divided by 64, and with DP set. */
void reset_core(const char* name) {
  for (core = kCores; strcmp(core->name, name) != 0;) ++core;
  if (strcmp(name, "a9") == 0) pmu.control = 0x29, pmu.enabled = BIT(31);
  pmu.types[31] = BIT(31); /* these two have no defined value at reset */
  pmu.interrupts = 0x80000005;
  is_privileged = !has_quirk("unprivileged");
  systick.reload = 999;
  if (has_quirk("asleep")) systick.control = 6;
  if (has_quirk("l2-counting")) l2.control = 1;
  if (has_quirk("delays")) dwt.control = 1 | BIT(18);
  dwt.is_locked = strcmp(name, "m7") == 0;
  dwt.cycles = UINT32_MAX - 20000;
  if (has_quirk("absent")) dwt.control = BIT(25);
  if (has_quirk("no-profile")) dwt.control = BIT(24);
  if (has_quirk("secure")) dwt.control = BIT(23);
  keeps_time = has_quirk("timed") || has_quirk("divided");
  if (!keeps_time) return;
  pmu.control = has_quirk("divided") ? 9 : 1;
  pmu.enabled = BIT(31);
  pmu.types[31] = 0;
  pmu.counts[31] = FIRST_CYCLE;
}

void print_registers(void) {
  printf("pmu=%x enabled=%x l2=%x systick=%x control-reads=%u masked=%u\n", pmu.control,
         pmu.enabled, l2.control, systick.control & 7, systick.control_reads, (unsigned)is_masked);
  printf("interrupts=%x reload=%u dwt=%x\n", pmu.interrupts, systick.reload, dwt.control);
  const uint32_t due = FIRST_CYCLE + (uint32_t)(all_cycles / (has_quirk("divided") ? 64 : 1));
  if (keeps_time) printf("clock-error=%d flags=%x\n", (int)(pmu.counts[31] - due), pmu.overflows);
}
