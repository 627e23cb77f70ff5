/* What both boards have. The input is loaded above the flash, and its place above the RAM. */
MEMORY {
  FLASH : ORIGIN = 0, LENGTH = 128K
  RAM : ORIGIN = 0x20000000, LENGTH = 16K - 8
}
INPUT_PLACE = ORIGIN(RAM) + LENGTH(RAM);
