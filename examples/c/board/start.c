// From reset to main() on any Cortex-M, with cortex_m.ld.

#include "start.h"

#include <stdint.h>
#include <string.h>

extern char stack_top[], data_start[], data_size[], data_image[], bss_start[], bss_size[];
int main(int argc, char **argv);

void semihost(int call, const void *argument) {
    register int r0 __asm__("r0") = call;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

static void leave(int status) {
    const int application_exit[2] = {0x20026, status};
    for (;;) semihost(SEMIHOST_EXIT, application_exit);
}

static void fault(void) { leave(99); }

void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; // Turns the floating-point unit on.
    __asm__ volatile("dsb; isb");
#endif
    memcpy(data_start, data_image, (size_t)data_size);
    memset(bss_start, 0, (size_t)bss_size);
    leave(main(0, NULL));
}

__attribute__((section(".vectors"), used)) static const struct {
    const char *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
