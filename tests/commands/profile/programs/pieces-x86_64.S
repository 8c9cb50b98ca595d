/* A recursive function with a cold piece, as a compiler makes them. Once it is stripped, only the
 * unwind index tells the two apart. With an argument, the piece is entered from a pointer. */
  .text
  .globl main
main:
  .cfi_startproc
  push %rbx
  lea -1(%rdi), %ebx
  mov $5, %edi
  call passes_on
  pop %rbx
  xor %eax, %eax
  ret
  .cfi_endproc

passes_on:
  .cfi_startproc
  jmp hot
  .cfi_endproc

hot:
  .cfi_startproc
  test %ebx, %ebx
  jz .Lrare
  lea .Lrare(%rip), %rax
  jmp *%rax
.Lback:
  ret
  .cfi_endproc

cold:
  .cfi_startproc
  ud2
.Lrare:
  dec %edi
  jz .Lback
  call passes_on
  jmp .Lback
  .cfi_endproc

  .section .note.GNU-stack, "", @progbits
