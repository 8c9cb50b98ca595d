@ Assembled once for each mode, with THUMB as 0 or 1.
        .syntax unified
        .if THUMB
        .thumb
        .set AHEAD, 4
        .else
        .arm
        .set AHEAD, 8
        .endif

        .balign 8
.Lbefore:
        .word 0x87654321, 55

case literal_before
        ldr r0, .Lbefore
        bx lr
case address_before
        adr r1, .Lbefore
        ldr r0, [r1]
        bx lr
case literal_byte
        ldrb r0, .Lbefore
        bx lr
case literal_signed
        ldrsh r0, .Lafter
        bx lr
case literal_pair
        ldrd r0, r1, .Lafter
        add r0, r1
        bx lr
case literal_after
        movs r1, r0
        ldr r0, .Lafter
        bx lr
case address_after
        adr r1, .Lafter
        ldr r0, [r1]
        bx lr
case literal_double
        vldr d0, .Lafter
        vmov r1, r2, d0
        add r0, r2
        bx lr
case prefetch
        pld .Lafter
        bx lr
        nop
        nop
        nop
        .balign 8
.Lafter:
        .word 0x1234f678, 77

case adds_pc
        ldr r3, 2f
1:      add r3, pc
        ldr r0, [r3]
        bx lr
        nop
        .balign 4
2:      .word number - (1b + AHEAD)
case copies_pc
1:      mov r1, pc
        ldr r0, 2f
        ldr r0, [r1, r0]
        bx lr
        nop
        .balign 4
2:      .word number - (1b + AHEAD)
case conditional
        cmp r0, 5
        beq 1f
        mov r0, 9
        add r0, 300
        bx lr
1:      movs r0, 1
        bx lr
case wide_conditional
        cmp r0, 5
        beq triple
        movs r0, 9
        bx lr
case conditional_block
        cmp r0, 5
        itete eq
        addeq r0, 1
        ldrne r0, 1f
        addeq r0, 2
        addne r0, 3
        bx lr
        .balign 4
1:      .word 1000
case conditional_return
        cmp r0, 5
        it eq
        bxeq lr
        movs r0, 9
        bx lr
case conditional_tail_call
        cmp r0, 5
        it eq
        beq triple
        movs r0, 9
        bx lr
case tail_call
        b triple
case early_call
        push {r4, lr}
        bl triple
        pop {r4, pc}
case other_mode_call
        push {r4, lr}
        blx .Lother_mode
        pop {r4, pc}
case padded
        bx lr

case far_refused_no_register
        add ip, r0, 1
        add r0, 300
        add r0, 300
        add r0, ip
        bx lr
case refused_loop
        subs r0, 2
        bpl refused_loop
        bx lr

        .if THUMB
case compare_branch
        cbz r0, 1f
        mov r0, 300
        add r0, 300
        bx lr
1:      movs r0, 2
        bx lr
case literal_like_a_branch
        ldr r0, 1f
        bx lr
        nop
        nop
        nop
        .balign 4
1:      .short 0xe001, 0
        .type literal_leads_here, %function
literal_leads_here:
        movs r1, 1
        adds r0, r1
        bx lr
        nop
        nop
        .size literal_leads_here, . - literal_leads_here
case refused_short
        bx lr
        .short 0x1234
case refused_branch_in
        movs r1, 0
1:      adds r1, 2
        subs r0, 1
        bpl 1b
        movs r0, r1
        bx lr
case refused_instruction
        push {lr}
        bl 1f
1:      pop {pc}
        .else
case sets_offset
        ldr r3, 1f
        b indexes_pc
        nop
1:      .word number - (indexes_pc + 8)
helper indexes_pc
        ldr r3, [pc, r3]
        add r0, r3
        bx lr
case refused_instruction
        add pc, pc, r0, lsl 2
        .rept 7
        nop
        .endr
        bx lr
        .endif

helper triple
        add r0, r0, r0, lsl 1
        bx lr
        nop
        nop
        .balign 4
        .if THUMB
        .arm
        .else
        .thumb
        .thumb_func
        .endif
.Lother_mode:
        adds r0, 17
        bx lr

        .data
number: .word 261
