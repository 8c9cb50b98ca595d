
#include <array>

#include "harness/result/wire/record.hpp"

namespace harness {
namespace {

struct Row {
  std::string_view word;
  std::string_view reason;
  std::string_view remedy;
};

constexpr auto kCauses = std::to_array<Row>({
    {"stuck", "the counter did not advance in the probe's self-test",
     "an emulator may not model it: count with the qemu backend; on hardware, check that the core "
     "has it, and that counting is allowed in this security state"},
    {"silent", "the PMU counts cycles but not this kind of event, as an emulator's does",
     "count on hardware; QEMU counts instructions with -icount shift=0"},
    {"stopped-spme",
     "the cycle counter runs but event counters do not, as in Secure state while MDCR_EL3.SPME is "
     "clear",
     "have the code at EL3 set MDCR_EL3.SPME (bit 17), or run in Non-secure state"},
    {"stopped-niden",
     "the cycle counter runs but event counters do not, as when non-invasive debug is denied",
     "allow non-invasive debug (NIDEN or DBGEN; in Secure state also SPNIDEN or SPIDEN)"},
    {"unknown", "the probe knows no event of this name",
     "use a name from docs/reference/bare-metal.md, or a raw code such as r68"},
    {"absent", "this core's PMU does not have the event",
     "see the core's manual for a raw code that comes close; QEMU counts only cycles, and "
     "instructions with -icount shift=0"},
    {"no-counter", "there are more events than counters",
     "ask for fewer, or run the code through harness_passes()"},
    {"no-event-counters", "the PMU offers too few event counters at this exception level",
     "check MDCR_EL2.HPMN if there is a hypervisor"},
    {"long-list", "the list has more events than the runtime has room for",
     "ask for fewer, or build harness.c with a greater HARNESS_MAX_EVENTS"},
    {"no-pmu", "the core has no PMU of ARM's design",
     "name a probe of your own in HARNESS_PROBE_HEADER, or count with the qemu backend"},
    {"no-m-pmu", "the core reports no PMU; it is optional, and QEMU does not model it",
     "build harness.c with -DHARNESS_PROBE_DWT or -DHARNESS_PROBE_SYSTICK, or count with the qemu "
     "backend"},
    {"unprivileged", "the counters were set up from unprivileged code, or from an NMI",
     "keep regions, harness_start() and an instrumented main in privileged code"},
    {"dwt-absent", "this core's DWT was built without the counter",
     "build harness.c with -DHARNESS_PROBE_SYSTICK for cycles"},
    {"dwt-lost", "the DWT was turned off, or its 8-bit counters may have wrapped",
     "instructions are known only for stretches of up to 255 cycles; count them with the qemu "
     "backend"},
    {"dwt-stuck",
     "the DWT claims a cycle counter, but it did not advance; QEMU does not model it, and some "
     "chips power it only for a debugger",
     "build harness.c with -DHARNESS_PROBE_SYSTICK for cycles, or count with the qemu backend"},
    {"dwt-secure", "the DWT's cycle counter is disabled in Secure state",
     "clear DWT_CTRL.CYCDISS (bit 23), or build harness.c with -DHARNESS_PROBE_SYSTICK"},
    {"dwt-event", "the DWT gives only cycles and instructions",
     "on a Cortex-M55 or M85, build harness.c with -DHARNESS_PROBE_M_PMU"},
    {"systick-event", "SysTick gives only cycles", "count with the qemu backend"},
    {"systick-clock", "the firmware runs SysTick from a reference clock, not the core's",
     "set SYST_CSR.CLKSOURCE, or name a probe for another timer in HARNESS_PROBE_HEADER"},
    {"pl310-unnamed", "the probe was not told where the PL310 is",
     "build harness.c with -DHARNESS_PL310_BASE=ADDRESS; on a Zynq-7000 that is 0xF8F02000"},
    {"pl310-absent", "no PL310 counter answers at that address; QEMU does not model them",
     "check HARNESS_PL310_BASE"},
    {"pl310-off", "the level-2 cache is off", "enable it before the first region"},
    {"stack-unknown", "the runtime found no linker symbols that enclose the stack pointer",
     "give the bounds with harness_watch_stack(NULL, lowest, size)"},
    {"stack-unpainted", "the stack was not painted before the report",
     "call harness_paint_stack() early, from code that runs on it"},
    {"stack-other", "it began on a stack that the runtime does not know, or beyond the end of one",
     "name a task's stack with harness_watch_stack(), for which HARNESS_MAX_STACKS must have room"},
    {"heap-unhooked", "no allocator reported to the runtime",
     "build harness.c with -DHARNESS_WRAP_MALLOC and link as docs/reference/bare-metal.md says, or "
     "call harness_allocated() and harness_freed()"},
});

}  // namespace

ProbeCause probe_cause(std::string_view word) {
  for (const Row& row : kCauses) {
    if (row.word == word) return {std::string(row.reason), std::string(row.remedy)};
  }
  return {.reason = std::string(word)};
}

}  // namespace harness
