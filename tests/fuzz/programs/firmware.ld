MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 16K
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 4K
}
SECTIONS {
  .vectors : { LONG(__StackTop) LONG(main | 1) LONG(descend | 1) } > FLASH
  .text : { *(.text* .rodata*) } > FLASH
  .data : { *(.data*) } > RAM AT > FLASH
  .bss : { *(.bss*) } > RAM
  .heap (NOLOAD) : { . += 256; } > RAM
  .stack (NOLOAD) : { __StackLimit = .; . += 512; __StackTop = .; } > RAM
}
