// Calls on the emulator or the debugger. With neither, they halt a real board.
#ifndef START_H
#define START_H

enum { SEMIHOST_PRINT = 0x04, SEMIHOST_EXIT = 0x20, SEMIHOST_ELAPSED = 0x30 };

void semihost(int call, const void *argument);

#endif
