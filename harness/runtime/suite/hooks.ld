/* One piece of position-independent code, which harness copies to any page boundary. */
ENTRY(harness_hook_start)
PHDRS { code PT_LOAD; }
SECTIONS {
  .text 0x10000 : { *(.text*) *(.rodata*) *(.srodata*) } :code
  .note.harness : { harness_notes = .; *(.note.harness) } :code
  .data : { *(.data*) *(.sdata*) *(.bss*) *(.sbss*) *(COMMON) } :code
  /DISCARD/ : { *(.eh_frame*) *(.ARM.ex*) *(.note*) }
}
ASSERT(SIZEOF(.data) == 0, "the hooks may have no data of their own")
