/* The micro:bit's memory. The MPS2 has more at the same addresses. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : ALIGN(4) { *(.data .data.*) } > RAM AT > FLASH
  .bss (NOLOAD) : { *(.bss .bss.* COMMON) } > RAM
}

stack_top = ORIGIN(RAM) + LENGTH(RAM);
data_start = ADDR(.data);
data_size = SIZEOF(.data);
data_image = LOADADDR(.data);
bss_start = ADDR(.bss);
bss_size = SIZEOF(.bss);
