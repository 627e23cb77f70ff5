// Arm's MPS2 with the AN386 image: a Cortex-M4F at 25 MHz.

#include "board.h"
#include "chip.h"
#include "start.h"

#define MEGAHERTZ 25
#define UART(offset) REGISTER(0x40004000 + (offset))
#define COUNTER REGISTER(0x40028018)
#define PRESCALE REGISTER(0x4002801C)
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define INTERRUPT_CONTROL REGISTER(0xE000ED04)

enum { DATA = 0, STATE = 0x4, CTRL = 0x8, INTCLEAR = 0xC, BAUDDIV = 0x10 };
enum { TX = 1, RX = 2, RX_INTERRUPT = 8, UART_IRQ = 0, UNPEND_SYSTICK = 1 << 25 };

void chip_start(void) {
    UART(BAUDDIV) = MEGAHERTZ * 1000000 / BAUD;
    UART(CTRL) = TX | RX | RX_INTERRUPT;
    NVIC_ENABLE = 1 << UART_IRQ;

    // After the UART: QEMU notices that it can receive only when a timer is set.
    PRESCALE = MEGAHERTZ - 1;
    SYSTICK_RELOAD = MEGAHERTZ * 1000 - 1;
    SYSTICK_CONTROL = 7;
}

// This board has no source of its own, so it takes the nanoseconds that its emulator needed to
// start.
uint32_t board_random(void) {
    uint32_t ticks[2] = {0, 0};
    semihost(SEMIHOST_ELAPSED, ticks);
    return ticks[0];
}

void chip_clear_interrupts(void) {
    UART(INTCLEAR) = RX;
    INTERRUPT_CONTROL = UNPEND_SYSTICK;
}

uint32_t chip_micros(void) { return COUNTER; }

bool chip_has_byte(void) { return (UART(STATE) & RX) != 0; }

uint8_t chip_receive(void) { return (uint8_t)UART(DATA); }

void chip_send(uint8_t byte) {
    while (UART(STATE) & TX) continue;
    UART(DATA) = byte;
}
