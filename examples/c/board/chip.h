// What differs between the two Cortex-M boards.
#ifndef CHIP_H
#define CHIP_H

#include <stdbool.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define NVIC_ENABLE REGISTER(0xE000E100)
#define NVIC_UNPEND REGISTER(0xE000E280)
#define BAUD 230400

// Starts the UART, a counter of microseconds, and an interrupt for each byte and each millisecond.
void chip_start(void);
void chip_clear_interrupts(void);
uint32_t chip_micros(void);
bool chip_has_byte(void);
uint8_t chip_receive(void);
void chip_send(uint8_t byte);

#endif
