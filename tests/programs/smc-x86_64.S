// Rewrites the instruction after the current one on every turn, and exits with the sum of the
// values that it wrote, 1 + ... + 20 = 210. Retires 2 + 20 * 7 + 2 = 144 instructions.
.section .modified, "awx"
.globl _start
_start:
    mov $20, %ecx
    xor %edi, %edi
1:  nop
    mov %cl, 2f + 1(%rip)
2:  mov $0, %eax
    add %eax, %edi
    nop
    dec %ecx
    jnz 1b
    mov $60, %eax
    syscall
