/* QEMU's virt board has only RAM. Picolibc's script lays a program out in it. */
__flash = 0x80000000;
__flash_size = 1M;
__ram = 0x80100000;
__ram_size = 1M;
__stack_size = 16K;

INCLUDE picolibc.ld
