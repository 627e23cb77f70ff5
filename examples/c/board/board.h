// All that the examples need of a board.
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

void board_start(int argc, char **argv);

uint64_t board_now_us(void);

// A number that is new at each boot, and that no other board has.
uint32_t board_random(void);

// Waits until a byte comes, or for about a millisecond.
void board_sleep(void);

// Gives the bytes that have come. If there are none, it sleeps once.
size_t board_read(uint8_t *bytes, size_t capacity);

void board_write(const uint8_t *bytes, size_t len);

// Text for people, which does not go on the wire.
void board_print(const char *text);

#endif
