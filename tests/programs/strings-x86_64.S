// Repeated string instructions: with no turn, back to back, and ended early by a comparison.
// Retires 2 + 100 * 14 + 3 = 1405 instructions, with 100 * (0 + 1 + 0 + 50 + 11) = 6200 iterations.
.globl _start
_start:
    mov $100, %ebx
    xor %eax, %eax
1:  lea zeros(%rip), %rdi
    mov %rdi, %rsi
    xor %ecx, %ecx
    rep stosb
    inc %ecx
    rep stosq
    rep movsb
    mov $50, %ecx
    rep movsl
    lea text(%rip), %rdi
    mov $99, %ecx
    repne scasb
    dec %ebx
    jnz 1b
    mov $60, %eax
    xor %edi, %edi
    syscall
.data
text: .asciz "0123456789"
.bss
zeros: .space 4096
