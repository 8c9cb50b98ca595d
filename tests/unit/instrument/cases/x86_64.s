        .intel_syntax noprefix

case rip_load
        mov rax, [rip + number]
        ret
case rip_address
        lea rax, [rip + number]
        mov rax, [rax]
        ret
case rip_with_byte
        cmp byte ptr [rip + number], 5
        sete al
        movzx eax, al
        ret
case rip_with_word
        imul rax, [rip + number], 0x05050505
        ret
case rip_vector
        movq xmm0, [rip + number]
        movq rax, xmm0
        ret
case rip_jump
        jmp [rip + pointer]
case short_conditional
        test edi, edi
        jz 1f
        lea eax, [rdi + 1]
        ret
1:      mov eax, 9
        ret
case near_conditional
        test edi, edi
        {disp32} jnz triple
        mov eax, 9
        ret
case counter_zero
        mov ecx, edi
        jrcxz 1f
        mov eax, 1
        ret
1:      mov eax, 2
        ret
case tail_call
        jmp triple
case landing_pad
        endbr64
        jmp triple
case early_call
        push rbx
        call triple
        pop rbx
        ret
case padded
        mov eax, edi
        ret
case keeps_registers
        mov r11d, 100
        mov r10d, 20
        mov eax, 3
        push rbx
        call leaves_registers
        pop rbx
        lea rax, [rax + r11]
        add rax, r10
        add rax, rdi
        ret
helper leaves_registers
        add eax, 1000
        ret

case refused_short
        mov eax, edi
        ret
        .byte 1, 2, 3, 4
case refused_loop
        sub rdi, 2
        jns refused_loop
        mov rax, rdi
        ret
case refused_branch_in
        xor eax, eax
1:      inc eax
        dec edi
        jns 1b
        ret
case refused_branch_from_outside
        inc edi
.Linside:
        lea eax, [rdi + 7]
        ret
case enters_another
        {disp32} jmp .Linside
case refused_second_entry
        inc edi
second: lea eax, [rdi + 7]
        ret
        .size refused_second_entry, . - refused_second_entry
case refused_instruction
        call 1f
1:      pop rax
        mov eax, edi
        ret
helper triple
        lea rax, [rdi + rdi * 2]
        ret

        .data
number: .quad 0x105
pointer: .quad triple
