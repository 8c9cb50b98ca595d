/* It says nothing of harness's notes, as a vendor's script would not. */
ENTRY(reset)
SECTIONS {
  .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
}
