/* The runtime's assembly language.
 *
 * A probe calls harness_calls_stub, which keeps every register and flag that C code may change, and
 * passes the probe's event and the program's stack pointer to harness_calls_event. That code uses
 * no floating-point or vector register. harness/instrument/probes has the other side. */
#ifndef HARNESS_RUNTIME_CALLS_STUBS_H
#define HARNESS_RUNTIME_CALLS_STUBS_H

#include "state.h"

/* harness_calls_trial calls harness_calls_inner twice, and each slice of theirs has this many
 * instructions. The room after each is for the branch to its probes. */
enum { HarnessTrialSlice = 4 };

HARNESS_CALLS_GLOBAL void harness_calls_event(uint32_t event, uintptr_t stack);
__attribute__((visibility("hidden"))) void harness_calls_trial(void);

#define HARNESS_ASM_BEGIN(name)                                                                \
  ".pushsection .text." #name ",\"ax\",%progbits\n.balign 4\n.globl " #name "\n.hidden " #name \
  "\n.type " #name ",%function\n" #name ":\n"
#define HARNESS_ASM_END(name) ".size " #name ",.-" #name "\n.popsection\n"

/* clang-format off */
#if defined(__x86_64__)

/* The probe has skipped the red zone and pushed the event. LAHF and SETO are far quicker than POPF. */
__asm__(HARNESS_ASM_BEGIN(harness_calls_stub)
        "push %rax\n lahf\n seto %al\n push %rax\n push %rcx\n push %rdx\n push %rsi\n push %rdi\n"
        "push %r8\n push %r9\n push %r10\n push %r11\n push %rbx\n"
        "mov 96(%rsp), %edi\n lea 232(%rsp), %rsi\n"
        "mov %rsp, %rbx\n and $-16, %rsp\n call harness_calls_event\n mov %rbx, %rsp\n"
        "pop %rbx\n pop %r11\n pop %r10\n pop %r9\n pop %r8\n"
        "pop %rdi\n pop %rsi\n pop %rdx\n pop %rcx\n pop %rax\n add $127, %al\n sahf\n pop %rax\n ret\n"
        HARNESS_ASM_END(harness_calls_stub)
        HARNESS_ASM_BEGIN(harness_calls_inner)
        "mov $0, %eax\n mov $0, %eax\n mov $0, %eax\n ret\n"
        HARNESS_ASM_END(harness_calls_inner)
        HARNESS_ASM_BEGIN(harness_calls_trial)
        "mov $0, %eax\n mov $0, %eax\n push %rax\n call harness_calls_inner\n"
        "mov $0, %eax\n mov $0, %eax\n mov $0, %eax\n call harness_calls_inner\n"
        "pop %rax\n mov $0, %eax\n mov $0, %eax\n ret\n"
        HARNESS_ASM_END(harness_calls_trial));

/* How many words below the program's stack pointer the stub has its first three arguments. */
#define HARNESS_SAVED_ARGUMENTS {24, 23, 22}

#elif defined(__aarch64__)

#define HARNESS_SAVED_ARGUMENTS {2, 22, 21}

/* The probe has pushed x0 and x30, and put the event in w0. */
__asm__(HARNESS_ASM_BEGIN(harness_calls_stub)
        "stp x1, x2, [sp, #-160]!\n stp x3, x4, [sp, #16]\n stp x5, x6, [sp, #32]\n"
        "stp x7, x8, [sp, #48]\n stp x9, x10, [sp, #64]\n stp x11, x12, [sp, #80]\n"
        "stp x13, x14, [sp, #96]\n stp x15, x16, [sp, #112]\n stp x17, x18, [sp, #128]\n"
        "mrs x1, nzcv\n stp x1, x30, [sp, #144]\n"
        "add x1, sp, #176\n bl harness_calls_event\n"
        "ldp x1, x30, [sp, #144]\n msr nzcv, x1\n"
        "ldp x17, x18, [sp, #128]\n ldp x15, x16, [sp, #112]\n ldp x13, x14, [sp, #96]\n"
        "ldp x11, x12, [sp, #80]\n ldp x9, x10, [sp, #64]\n ldp x7, x8, [sp, #48]\n"
        "ldp x5, x6, [sp, #32]\n ldp x3, x4, [sp, #16]\n ldp x1, x2, [sp], #160\n ret\n"
        HARNESS_ASM_END(harness_calls_stub)
        HARNESS_ASM_BEGIN(harness_calls_inner)
        "mov w0, #0\n mov w0, #0\n mov w0, #0\n ret\n"
        HARNESS_ASM_END(harness_calls_inner)
        HARNESS_ASM_BEGIN(harness_calls_trial)
        "mov w0, #0\n mov w0, #0\n str x30, [sp, #-16]!\n bl harness_calls_inner\n"
        "mov w0, #0\n mov w0, #0\n mov w0, #0\n bl harness_calls_inner\n"
        "ldr x30, [sp], #16\n mov w0, #0\n mov w0, #0\n ret\n"
        HARNESS_ASM_END(harness_calls_trial));

#elif defined(__arm__)

#define HARNESS_SAVED_ARGUMENTS {2, 9, 8}

/* The stub is in ARM state wherever there is one, since a probe in either state can call that. */
#if defined(__ARM_ARCH_ISA_ARM)
#define HARNESS_STUB_STATE ".arm\n"
#else
#define HARNESS_STUB_STATE ".thumb\n"
#endif
#if defined(__thumb__)
#define HARNESS_OWN_STATE ".thumb\n"
#else
#define HARNESS_OWN_STATE ".arm\n"
#endif
#if __ARM_ARCH_ISA_THUMB == 1
#define HARNESS_ASM_FILLER "movs r0, #0\n"
/* By this the rewriter knows that the core has no wide branch. */
HARNESS_CALLS_GLOBAL const char harness_calls_thumb1 = 1;
#else
#define HARNESS_ASM_FILLER "movw r0, #0\n"
#endif

/* The probe has pushed r0 and lr, and put the event in r0. */
__asm__(".syntax unified\n" HARNESS_STUB_STATE
        HARNESS_ASM_BEGIN(harness_calls_stub)
        "push {r1-r6, lr}\n mrs r4, APSR\n mov r5, sp\n mov r6, ip\n add r1, sp, #36\n"
        "lsrs r2, r5, #3\n lsls r2, r2, #3\n mov sp, r2\n bl harness_calls_event\n"
        "mov sp, r5\n mov ip, r6\n msr APSR_nzcvq, r4\n pop {r1-r6, pc}\n"
        HARNESS_ASM_END(harness_calls_stub)
        HARNESS_OWN_STATE
        HARNESS_ASM_BEGIN(harness_calls_inner)
        HARNESS_ASM_FILLER HARNESS_ASM_FILLER HARNESS_ASM_FILLER "bx lr\n"
        HARNESS_ASM_END(harness_calls_inner)
        HARNESS_ASM_BEGIN(harness_calls_trial)
        HARNESS_ASM_FILLER HARNESS_ASM_FILLER "push {r4, lr}\n bl harness_calls_inner\n"
        HARNESS_ASM_FILLER HARNESS_ASM_FILLER HARNESS_ASM_FILLER "bl harness_calls_inner\n"
        HARNESS_ASM_FILLER HARNESS_ASM_FILLER HARNESS_ASM_FILLER "pop {r4, pc}\n"
        HARNESS_ASM_END(harness_calls_trial));

#else
#error "harness instrument has no probes for this instruction set"
#endif

/* The rewriter fills these in: what tells this image from any other, and on Linux the distance from
 * here to the program's own entry point. */
__asm__(".pushsection .rodata.harness_calls_image,\"a\",%progbits\n.balign 8\n"
        ".globl harness_calls_image\n.hidden harness_calls_image\n.type harness_calls_image,%object\n"
        "harness_calls_image: .8byte 1, 1\n.size harness_calls_image,16\n.popsection\n");
/* clang-format on */

/* NOLINTNEXTLINE(readability-identifier-naming) */
__attribute__((visibility("hidden"))) extern const uint64_t harness_calls_image[2];

#endif
