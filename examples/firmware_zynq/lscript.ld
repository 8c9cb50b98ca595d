/* The boot loader puts the whole image into DDR. harness needs nothing here; built with
 * -DHARNESS_MEMORY, it finds the stack by the names that the vendor's scripts give its ends. */
MEMORY
{
  ddr : ORIGIN = 0x00100000, LENGTH = 511M
}

ENTRY(reset)

SECTIONS
{
  .text : { KEEP(*(.vectors)) *(.text*) } > ddr
  .rodata : { *(.rodata*) } > ddr
  .ARM.exidx : { *(.ARM.exidx*) } > ddr
  .init_array : { *(.init_array*) } > ddr
  .data : ALIGN(4K) { *(.data*) } > ddr

  .bss (NOLOAD) : ALIGN(4K) {
    bss_start = .;
    *(.bss* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } > ddr

  .stack (NOLOAD) : ALIGN(8) {
    _stack_end = .;
    . += 8K;
    _stack = .;
    stack_top = .;
  } > ddr
}
