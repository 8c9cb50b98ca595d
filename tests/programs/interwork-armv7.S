// ARM and Thumb code that call each other through blocks whose bytes are valid in both sets.
// Retires 1 + 100 * (3 + 7) + 3 = 1004 instructions, 800 of them branches. Each of the 100 calls
// of thumb_outer takes 7: 4 of its own, and 1 each in arm_veneer, arm_leaf and thumb_leaf.
.syntax unified

.arm
.type arm_leaf, %function
arm_leaf:
    bx lr
.size arm_leaf, . - arm_leaf

.type arm_veneer, %function
arm_veneer:
    b arm_leaf
.size arm_veneer, . - arm_veneer

.thumb
.type thumb_leaf, %function
thumb_leaf:
    bx lr
.size thumb_leaf, . - thumb_leaf

.balign 4
.type thumb_outer, %function
thumb_outer:
    push.w {r8, lr}
    blx arm_veneer
    bl thumb_leaf
    pop.w {r8, pc}
.size thumb_outer, . - thumb_outer

.arm
.balign 4
.globl _start
.type _start, %function
_start:
    mov r4, #100
1:  blx thumb_outer
    subs r4, #1
    bne 1b
    mov r7, #1
    mov r0, #0
    svc #0
.size _start, . - _start
