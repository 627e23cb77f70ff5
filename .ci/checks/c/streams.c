// Gives a program on an emulated board the emulator's standard input and output. Picolibc's own
// input takes a call for each byte, and has no end.

#include <semihost.h>
#include <stdio.h>

static int get(FILE *stream) {
    static unsigned char block[4096];
    static size_t at, len;
    static int input = -1;
    (void)stream;
    if (input < 0) input = sys_semihost_open("/dev/stdin", SH_OPEN_R_B);
    if (at == len) {
        at = 0;
        len = sizeof block - sys_semihost_read(input, block, sizeof block);
    }
    return at < len ? block[at++] : _FDEV_EOF;
}

static FILE streams = FDEV_SETUP_STREAM(sys_semihost_putc, get, NULL, _FDEV_SETUP_RW);
FILE *const stdin = &streams, *const stdout = &streams, *const stderr = &streams;
