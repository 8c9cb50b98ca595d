/* A leaf writes 100 bytes below its stack pointer, through another register. */
  .globl _start
_start:
  call leaf
  mov $60, %eax
  xor %edi, %edi
  syscall
leaf:
  mov %rsp, %rax
  movb $1, -100(%rax)
  ret
  .section .note.GNU-stack, "", @progbits
