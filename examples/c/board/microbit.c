// The BBC micro:bit, version 1: an nRF51822, which is a Cortex-M0.

#include "board.h"
#include "chip.h"

#define START_CRYSTAL REGISTER(0x40000000)
#define UART(offset) REGISTER(0x40002000 + (offset))
#define COUNTER(offset) REGISTER(0x40008000 + (offset))
#define ALARM(offset) REGISTER(0x40009000 + (offset))
#define RNG(offset) REGISTER(0x4000D000 + (offset))

enum { UART_IRQ = 2, ALARM_IRQ = 9, INTENSET = 0x304 };
enum { STARTRX = 0, STARTTX = 0x8, RXDRDY = 0x108, TXDRDY = 0x11C, ENABLE = 0x500 };
enum { PSELTXD = 0x50C, PSELRXD = 0x514, RXD = 0x518, TXD = 0x51C, BAUDRATE = 0x524 };
enum { START = 0, CAPTURE = 0x40, COMPARE = 0x140, SHORTS = 0x200 };
enum { BITMODE = 0x508, PRESCALER = 0x510, CC = 0x540 };
enum { STOP = 0x4, VALRDY = 0x100, VALUE = 0x508 };

void chip_start(void) {
    START_CRYSTAL = 1;
    UART(PSELTXD) = 24;
    UART(PSELRXD) = 25;
    UART(BAUDRATE) = (uint32_t)(((uint64_t)BAUD << 32) / 16000000) & ~0xFFFu;
    UART(ENABLE) = 4;
    UART(INTENSET) = 1 << 2;
    UART(STARTRX) = 1;
    UART(STARTTX) = 1;

    // After the UART: QEMU notices that it can receive only when a timer is set.
    COUNTER(BITMODE) = 3;
    COUNTER(PRESCALER) = 4;
    COUNTER(START) = 1;
    ALARM(PRESCALER) = 4;
    ALARM(CC) = 1000;
    ALARM(SHORTS) = 1;
    ALARM(INTENSET) = 1 << 16;
    ALARM(START) = 1;
    NVIC_ENABLE = 1 << UART_IRQ | 1 << ALARM_IRQ;
}

uint32_t board_random(void) {
    uint32_t number = 0;
    RNG(START) = 1;
    for (int n = 0; n < 4; n++) {
        RNG(VALRDY) = 0;
        while (!RNG(VALRDY)) continue;
        number = number << 8 | RNG(VALUE);
    }
    RNG(STOP) = 1;
    return number;
}

void chip_clear_interrupts(void) { ALARM(COMPARE) = 0; }

uint32_t chip_micros(void) {
    COUNTER(CAPTURE) = 1;
    return COUNTER(CC);
}

bool chip_has_byte(void) { return UART(RXDRDY) != 0; }

uint8_t chip_receive(void) {
    UART(RXDRDY) = 0;
    return (uint8_t)UART(RXD);
}

void chip_send(uint8_t byte) {
    UART(TXDRDY) = 0;
    UART(TXD) = byte;
    while (!UART(TXDRDY)) continue;
}
