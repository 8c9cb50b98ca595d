        .arch armv8.5-a

case page_address
        adrp x1, number
        ldr x0, [x1, :lo12:number]
        ret
case near_address
        adr x1, .Lliteral
        ldr x0, [x1]
        ret
case literal_long
        ldr x0, .Lliteral
        ret
case literal_word
        ldr w0, .Lliteral
        ret
case literal_signed
        ldrsw x0, .Lliteral
        ret
case literal_single
        ldr s0, .Lliteral
        fmov x0, d0
        ret
case literal_double
        ldr d0, .Lliteral
        fmov x0, d0
        ret
case literal_vector
        ldr q0, .Lliteral
        mov x0, v0.d[1]
        ret
case prefetch
        prfm pldl1keep, .Lliteral
        ret
case compare_branch
        cbnz x0, triple
        mov x0, 9
        ret
case test_branch
        tbz x0, 2, 1f
        mov x0, 1
        ret
1:      mov x0, 2
        ret
case sets_flags
        cmp x0, 5
        b on_flags
helper on_flags
        b.eq triple
        mov x0, 9
        ret
case tail_call
        b triple
case landing_pad
        bti c
        b triple
case signs_return
        paciasp
        add x0, x0, 1
        autiasp
        ret
case early_call
        str x30, [sp, -16]!
        bl triple
        ldr x30, [sp], 16
        ret
case uses_a_temporary
        add x16, x0, 1
        add x0, x0, 2
        add x0, x0, 3
        add x0, x0, x16
        ret

case far_refused_no_register
        add x16, x0, 1
        add x17, x0, 2
        add x0, x16, x17
        ret
case far_refused_short
        ret
        .word 0x12345678
case far_refused_branch_in
        mov x1, 0
1:      add x1, x1, 2
        subs x0, x0, 1
        b.pl 1b
        mov x0, x1
        ret
case refused_loop
        subs x0, x0, 2
        b.pl refused_loop
        ret
helper triple
        add x0, x0, x0, lsl 1
        ret
        nop
        .balign 16
.Lliteral:
        .quad 0x12345678f0000001, 77

        .data
        .balign 8
number: .quad 261
