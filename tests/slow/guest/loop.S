// Exactly 2 * 1,000,000 + 4 instructions, with no C library.
        .globl _start
_start: ldr     x0, =1000000
1:      subs    x0, x0, #1
        b.ne    1b
        mov     x0, #0
        mov     x8, #93         // exit
        svc     #0
