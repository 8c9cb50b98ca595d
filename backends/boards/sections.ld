/* The layout of every board. A board.ld gives the regions CODE and RAM, which may be the same, and
 * defaults for __heap_size and __stack_size. */

ENTRY(board_reset)
/* Link-time optimisation cannot see that assembly calls the first two. */
EXTERN(main exit harness_emulator)

PROVIDE(__arguments_size = 2K);

__code_start = ORIGIN(CODE);
__ram_start = ORIGIN(RAM);
__ram_end = ORIGIN(RAM) + LENGTH(RAM);

PHDRS
{
  code PT_LOAD FLAGS(5);
  data PT_LOAD FLAGS(6);
  zeros PT_LOAD FLAGS(6);
  tls PT_TLS FLAGS(4);
}

SECTIONS
{
  /* What needs the strictest alignment comes first, where it costs no padding. */
  .vectors : { KEEP(*(.vectors)) } > CODE :code
  .page_tables : { *(.page_tables) } > CODE :code
  .text : {
    *(.text.board_vectors)
    *(.text .text.*)
    __code_end = .;
  } > CODE :code
  .rodata : { *(.rodata .rodata.* .data.rel.ro .data.rel.ro.*) } > CODE :code
  .got : { *(.got .got.plt) } > CODE :code

  .ARM.extab : { *(.ARM.extab .ARM.extab.*) } > CODE :code
  .ARM.exidx : { *(.ARM.exidx .ARM.exidx.*) } > CODE :code
  __exidx_start = ADDR(.ARM.exidx);
  __exidx_end = ADDR(.ARM.exidx) + SIZEOF(.ARM.exidx);
  .eh_frame : { KEEP(*(.eh_frame)) } > CODE :code

  .init_array : ALIGN(8) {
    __preinit_array_start = .;
    KEEP(*(.preinit_array))
    __preinit_array_end = .;
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
    KEEP(*(.init_array))
    __init_array_end = .;
  } > CODE :code
  /* Newer versions of picolibc run both arrays as one, and nothing if these are missing. */
  __bothinit_array_start = __preinit_array_start;
  __bothinit_array_end = __init_array_end;
  .fini_array : {
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
    KEEP(*(.fini_array))
    KEEP(*(.fini_array_onexit)) /* by which newer versions of picolibc run the atexit functions */
    __fini_array_end = .;
  } > CODE :code

  /* In one memory, data starts a page: QEMU is slow to store to a page that also holds code. In two,
   * an explicit load address makes the sections that follow, the program's own among them, keep
   * their distances, so that one copy serves them all. */
  .data : AT(ORIGIN(CODE) == ORIGIN(RAM) ? ADDR(.data) : ALIGN(__fini_array_end, 16))
          ALIGN(ORIGIN(CODE) == ORIGIN(RAM) ? 4K : 16) {
    __data_start = .;
    PROVIDE(__dso_handle = .);
    *(.data .data.*)
  } > RAM :data
  __data_source = LOADADDR(.data);

  /* There is one thread, so its variables are set up with .data. The ABI has a control block of 8
   * or 16 bytes before them, padded to their alignment. */
  .tdata : AT(LOADADDR(.data) + ADDR(.tdata) - ADDR(.data)) ALIGN(16) {
    KEEP(*(.tdata.board))
    *(.tdata .tdata.* .tbss .tbss.*)
  } > RAM :data :tls
  __thread_pointer = ADDR(.tdata) - ALIGNOF(.tdata);
  __data_end = ADDR(.tdata) + SIZEOF(.tdata);
  ASSERT(__data_source + (__data_end - __data_start) <= ORIGIN(CODE) + LENGTH(CODE),
         "the first values of the variables do not fit after the code")

  .bss (NOLOAD) : ALIGN(16) {
    __bss_start = .;
    *(.bss .bss.* COMMON)
    __bss_end = .;
  } > RAM AT > RAM :zeros
  .noinit (NOLOAD) : { *(.noinit .noinit.*) } > RAM AT > RAM :zeros

  .arguments (NOLOAD) : ALIGN(16) {
    __arguments_start = .;
    . += ALIGN(__arguments_size, 16);
    __arguments_end = .;
  } > RAM AT > RAM :zeros

  /* A stack that outgrows its section runs into the end of the heap, which is used last. */
  .heap (NOLOAD) : ALIGN(16) {
    __heap_start = .;
    . += ALIGN(__heap_size, 16);
    __heap_end = .;
  } > RAM AT > RAM :zeros
  .stack (NOLOAD) : ALIGN(16) {
    __stack_start = .;
    . += ALIGN(__stack_size, 16);
    __stack_end = .;
  } > RAM AT > RAM :zeros
}
