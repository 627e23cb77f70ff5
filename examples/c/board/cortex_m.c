// A board of a chip. Interrupts only wake it, and it polls the UART. QEMU's holds bytes back
// meanwhile; a real one needs a queue that an interrupt or DMA fills.

#include "board.h"
#include "chip.h"
#include "start.h"
#include "usot.h"

void board_start(int argc, char **argv) {
    (void)argc, (void)argv;
    __asm__ volatile("cpsid i");
    chip_start();
}

uint64_t board_now_us(void) {
    static usot_ticker ticker;
    uint64_t now_us = 0;
    usot_ticker_micros(&ticker, chip_micros(), &now_us);
    return now_us;
}

void board_sleep(void) {
    chip_clear_interrupts();
    NVIC_UNPEND = UINT32_MAX;
    if (!chip_has_byte()) __asm__ volatile("wfi");
}

size_t board_read(uint8_t *bytes, size_t capacity) {
    size_t len = 0;
    board_sleep();
    while (len < capacity && chip_has_byte()) bytes[len++] = chip_receive();
    return len;
}

void board_write(const uint8_t *bytes, size_t len) {
    for (size_t n = 0; n < len; n++) chip_send(bytes[n]);
}

void board_print(const char *text) { semihost(SEMIHOST_PRINT, text); }
