// Instructions that lie across the edges of pages: moves, a jump through memory, a call and a
// return. Retires 1 + 10 * (2000 + 1 + 1 + 1 + 1 + 1 + 2 + 2) + 3 = 20094 instructions.
.macro edge_after bytes
    .balign 4096
    .skip 4096 - \bytes
.endm

.globl _start
_start:
    mov $10, %ecx
1:  .rept 2000
    movabs $0x123456789a, %rax
    .endr
    jmp 2f
    edge_after 4
2:  nop
    jmp *next(%rip)
    edge_after 3
3:  nop
    call 4f
    dec %ecx
    jnz 1b
    mov $60, %eax
    xor %edi, %edi
    syscall
    edge_after 2
4:  nop
    ret $0
.data
next: .quad 3b
