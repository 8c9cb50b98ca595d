/* `first` has 3 instructions and runs into `second`, which has 2. `_start` calls each 10 times. */
  .text
  .globl _start
  .type _start, @function
_start:
  mov $10, %ebx
1:
  call first
  call second
  dec %ebx
  jnz 1b
  mov $60, %eax
  xor %edi, %edi
  syscall
  .size _start, . - _start

  .type first, @function
first:
  nop
  nop
  nop
  .size first, . - first
  .type second, @function
second:
  nop
  ret
  .size second, . - second
  .section .note.GNU-stack, "", @progbits
