/* Sends the probes' register accesses to simulated.c, so that they run on the host. */
#ifndef SIMULATED_H
#define SIMULATED_H

#include <stdint.h>

uint32_t harness_load(uintptr_t address);
void harness_store(uintptr_t address, uint32_t value);
int harness_is_privileged(void);

/* A register of CP15 is named by CRn, CRm and opc2. */
#define CP15(crn, crm, opc2) ((crn) << 8 | (crm) << 4 | (opc2))
uint32_t read_cp15(unsigned name);
void write_cp15(unsigned name, uint32_t value);
#define HARNESS_MRC(crn, crm, opc2, value) ((value) = read_cp15(CP15(crn, crm, opc2)))
#define HARNESS_MCR(crn, crm, opc2, value) write_cp15(CP15(crn, crm, opc2), value)
#define HARNESS_READ_CPSR(value) ((value) = harness_is_privileged() ? 0x1f : 0x10)

/* Returns the mask as it was. */
uintptr_t mask_interrupts(uintptr_t mask);
#define HARNESS_LOCK(key) ((key) = mask_interrupts(1))
#define HARNESS_UNLOCK(key) mask_interrupts(key)

/* Whether the environment variable QUIRKS has this word. */
int has_quirk(const char* word);

/* A step is 2 instructions, 3 cycles and 1 of any other event that the core has. Each access to a
 * register is a step too, which gives calibration something to take out. */
void work(uint64_t steps);

void set_privileged(int is_on);
/* As a debugger that leaves. */
void turn_trace_off(void);

void reset_core(const char* name);
void start_systick(uint32_t period, void (*handler)(void));
void print_registers(void);

#endif
