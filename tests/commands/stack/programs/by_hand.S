/* No unwind data. Beside x86's return addresses, main takes 32 bytes, `passes` 4,096 that it gives
   back before it jumps to `last`, and `last` 8,192. `switches` loads its stack pointer. */
#define FUNCTION(name) .globl name; .type name, %function; name:
#define END(name) .size name, . - name

        .text
#if defined(__x86_64__)
FUNCTION(main) push %rbx; sub $24, %rsp; call passes; add $24, %rsp; pop %rbx; xor %eax, %eax; ret
END(main)
FUNCTION(passes) sub $4096, %rsp; add $4096, %rsp; jmp last
END(passes)
FUNCTION(switches) mov (%rdi), %rsp; call last; ud2
END(switches)
FUNCTION(red_zone) movq $0, -120(%rsp); ret
END(red_zone)
FUNCTION(last) mov $8192, %eax; sub %rax, %rsp; movq $0, (%rsp); add %rax, %rsp; ret
END(last)
#elif defined(__aarch64__)
FUNCTION(main) stp x29, x30, [sp, #-32]!; bl passes; ldp x29, x30, [sp], #32; mov w0, #0; ret
END(main)
FUNCTION(passes) sub sp, sp, #4096; add sp, sp, #4096; b last
END(passes)
FUNCTION(switches) ldr x1, [x0]; mov sp, x1; bl last; brk #0
END(switches)
FUNCTION(last) mov x9, #8192; sub sp, sp, x9; str xzr, [sp]; add sp, sp, x9; ret
END(last)
#elif defined(__arm__)
        .syntax unified
        .arm
FUNCTION(main) push {r4-r10, lr}; bl passes; mov r0, #0; pop {r4-r10, pc}
END(main)
        .thumb
FUNCTION(passes) sub sp, sp, #4096; add sp, sp, #4096; b last
END(passes)
FUNCTION(switches) ldr sp, [r0]; bl last; udf #0
END(switches)
FUNCTION(last) mov r3, #8192; sub sp, sp, r3; str r3, [sp]; add sp, sp, r3; bx lr
END(last)
#else
FUNCTION(main) addi sp, sp, -32; sd ra, 0(sp); call passes; ld ra, 0(sp); addi sp, sp, 32; li a0, 0; ret
END(main)
FUNCTION(passes) li t1, 4096; sub sp, sp, t1; add sp, sp, t1; tail last
END(passes)
FUNCTION(switches) ld sp, 0(a0); call last; ebreak
END(switches)
FUNCTION(last) li t1, 8192; sub sp, sp, t1; sd t1, 0(sp); add sp, sp, t1; ret
END(last)
#endif
        .section .note.GNU-stack, "", %progbits
