// QEMU's virt board, with an RV32IMC core. Picolibc starts it. It polls the UART, as cortex_m.c
// does.

#include <semihost.h>

#include "board.h"

#define UART(offset) (*(volatile uint8_t *)(0x10000000 + (offset)))
#define ALARM ((volatile uint32_t *)0x02004000)
#define COUNTER ((volatile uint32_t *)0x0200BFF8)
#define MEGAHERTZ 10

enum { DATA = 0, FIFO_CONTROL = 2, STATUS = 5 };
enum { FIFO_ON = 0xC1, HAS_BYTE = 1, HAS_ROOM = 0x20, ALARM_INTERRUPT = 1 << 7 };

static uint64_t ticks(void) {
    for (;;) {
        const uint32_t high = COUNTER[1], low = COUNTER[0];
        if (high == COUNTER[1]) return (uint64_t)high << 32 | low;
    }
}

void board_start(int argc, char **argv) {
    (void)argc, (void)argv;
    UART(FIFO_CONTROL) = FIFO_ON;
    // Interrupts as a whole stay off, so the alarm only ends a wfi.
    __asm__ volatile(".option push; .option arch, +zicsr; csrs mie, %0; .option pop"
                     :
                     : "r"(ALARM_INTERRUPT));
}

uint64_t board_now_us(void) { return ticks() / MEGAHERTZ; }

// This board has no source of its own, so it takes the nanoseconds that its emulator needed to
// start.
uint32_t board_random(void) { return (uint32_t)sys_semihost_elapsed(); }

void board_sleep(void) {
    const uint64_t due = ticks() + MEGAHERTZ * 1000;
    ALARM[1] = (uint32_t)(due >> 32);
    ALARM[0] = (uint32_t)due;
    if (!(UART(STATUS) & HAS_BYTE)) __asm__ volatile("wfi");
}

size_t board_read(uint8_t *bytes, size_t capacity) {
    size_t len = 0;
    board_sleep();
    while (len < capacity && (UART(STATUS) & HAS_BYTE)) bytes[len++] = UART(DATA);
    return len;
}

void board_write(const uint8_t *bytes, size_t len) {
    for (size_t n = 0; n < len; n++) {
        while (!(UART(STATUS) & HAS_ROOM)) continue;
        UART(DATA) = bytes[n];
    }
}

void board_print(const char *text) { sys_semihost_write0(text); }
