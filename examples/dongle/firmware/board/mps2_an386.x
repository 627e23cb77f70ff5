/* The board has 4 MiB of each. This is what a modest Cortex-M4F has. */
MEMORY {
  FLASH : ORIGIN = 0, LENGTH = 256K
  RAM : ORIGIN = 0x20000000, LENGTH = 64K
}
