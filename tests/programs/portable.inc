// Assembly that has the same instruction count on every target. Each macro is one instruction,
// except: count_down (2 a turn, on the first argument), enter_frame (2), and leave_frame,
// call_through and quit (3 each).
.macro function name
    .text
    .balign 4
    .globl \name
    .type \name, %function
\name:
.endm
.macro end name
    .size \name, . - \name
.endm

#if defined(__x86_64__)
.macro set_argument value; mov $\value, %edi; .endm
.macro count_down; 1: dec %rdi; jnz 1b; .endm
.macro decrement; dec %rdi; .endm
.macro jump_if_zero label; jz \label; .endm
.macro invoke name; call \name; .endm
.macro call_through name; lea \name(%rip), %rax; nop; call *%rax; .endm
.macro jump name; jmp \name; .endm
.macro return; ret; .endm
.macro enter_frame; push %rbp; nop; .endm
.macro leave_frame; nop; pop %rbp; ret; .endm
.macro quit; mov $60, %eax; xor %edi, %edi; syscall; .endm
#elif defined(__aarch64__)
.macro set_argument value; mov x0, #\value; .endm
.macro count_down; 1: subs x0, x0, #1; b.ne 1b; .endm
.macro decrement; sub x0, x0, #1; .endm
.macro jump_if_zero label; cbz x0, \label; .endm
.macro invoke name; bl \name; .endm
.macro call_through name; adr x1, \name; nop; blr x1; .endm
.macro jump name; b \name; .endm
.macro return; ret; .endm
.macro enter_frame; str x30, [sp, #-16]!; nop; .endm
.macro leave_frame; nop; ldr x30, [sp], #16; ret; .endm
.macro quit; mov x8, #93; mov x0, #0; svc #0; .endm
#elif defined(__arm__)
.syntax unified
#ifdef __thumb__
.thumb
#endif
.macro set_argument value; movw r0, #\value; .endm
.macro count_down; 1: subs r0, #1; bne 1b; .endm
.macro decrement; subs r0, #1; .endm
.macro jump_if_zero label; beq \label; .endm
.macro invoke name; bl \name; .endm
.macro call_through name; movw r1, #:lower16:\name; movt r1, #:upper16:\name; blx r1; .endm
.macro jump name; b \name; .endm
.macro return; bx lr; .endm
.macro enter_frame; push {r4, lr}; nop; .endm
.macro leave_frame; nop; nop; pop {r4, pc}; .endm
.macro quit; mov r7, #1; mov r0, #0; svc #0; .endm
#elif defined(__riscv)
.option norelax
.macro set_argument value; li a0, \value; .endm
.macro count_down; 1: addi a0, a0, -1; bnez a0, 1b; .endm
.macro decrement; addi a0, a0, -1; .endm
.macro jump_if_zero label; beqz a0, \label; .endm
.macro invoke name; jal \name; .endm
.macro call_through name; lla a1, \name; jalr a1; .endm
.macro jump name; j \name; .endm
.macro return; ret; .endm
.macro enter_frame; addi sp, sp, -16; sd ra, 0(sp); .endm
.macro leave_frame; ld ra, 0(sp); addi sp, sp, 16; ret; .endm
.macro quit; li a7, 93; li a0, 0; ecall; .endm
#endif
