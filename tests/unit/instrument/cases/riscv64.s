        .option norelax

case pc_relative
        ld a0, number
        ret
case split_pair
        addi a0, a0, 1
        addi a0, a0, 1
        addi a0, a0, 1
        lla a1, number
        ld a1, 0(a1)
        add a0, a0, a1
        ret
case compressed_zero
        c.beqz a0, 1f
        li a0, 1
        addi a0, a0, 100
        ret
1:      li a0, 2
        ret
case compressed_not_zero
        c.bnez a0, triple
        li a0, 9
        ret
case wide_branch
        blt zero, a0, triple
        li a0, 9
        ret
case compressed_jump
        c.j triple
case wide_jump
        jal zero, triple
case tail_call
        tail triple
case early_call
        mv a5, ra
        jal triple
        mv ra, a5
        ret
case padded
        ret
case uses_a_temporary
        addi t1, a0, 1
        addi t3, a0, 2
        add a0, t1, t3
        ret
case passes_a_temporary
        addi a0, a0, 100
        addi a0, a0, 100
        li t1, 40
        j takes_a_temporary
helper takes_a_temporary
        addi a0, a0, 100
        addi a0, a0, 100
        add a0, a0, t1
        ret

case refused_short
        ret
        .half 0x1234
case refused_branch_in
        li a1, 0
1:      addi a1, a1, 2
        addi a0, a0, -1
        bgez a0, 1b
        mv a0, a1
        ret
case refused_loop
        addi a0, a0, -100
        bgez a0, refused_loop
        ret
helper triple
        slli a1, a0, 1
        add a0, a0, a1
        ret

        .data
        .balign 8
number: .quad 261
