// Follows one actor on the beacon, and says ten times a second where it is, or why it cannot
// tell. Its metres are forward, right and down, as an autopilot has them.

#include <string.h>

#include "board/board.h"
#include "usot.h"

#define ACTOR "Walker5"
#define PATIENCE_US 250000
#define PERIOD_US 100000

static usot_receiver receiver[USOT_RECEIVER_LEN(1)];

static void print_number(const char *before, uint32_t number, int least_digits) {
    char text[11], *first = &text[sizeof text - 1];
    *first = '\0';
    for (; number > 0 || least_digits > 0; number /= 10, least_digits--)
        *--first = (char)('0' + number % 10);
    board_print(before);
    board_print(first);
}

// A small printf has no floats. Taking one apart links no floating-point arithmetic either.
static void print_metres(float metres) {
    uint32_t bits;
    memcpy(&bits, &metres, sizeof bits);
    uint64_t fixed = (bits & 0x7FFFFF) | 0x800000; // With 32 bits behind the point, once shifted.
    int shift = (int)(bits >> 23 & 0xFF) - 118;
    for (; shift > 0; shift--) fixed <<= 1;
    for (; shift < 0; shift++) fixed >>= 1;
    print_number(bits >> 31 ? " -" : " ", (uint32_t)(fixed >> 32), 1);
    print_number(".", (uint32_t)((fixed & UINT32_MAX) * 1000000 >> 32), 6);
}

static void report(uint64_t now_us) {
    usot_tracked actor;
    const usot_result result =
        usot_receiver_tracked(receiver, 0, USOT_AXES_FORWARD_RIGHT_DOWN, now_us, &actor);
    if (result == USOT_OK) {
        board_print("metres");
        for (int axis = 0; axis < 3; axis++) print_metres(actor.metres[axis]);
        print_number(" age_us ", actor.age_us, 1);
        board_print(actor.proved ? " proved" : " unproved");
    } else {
        board_print(usot_result_text(result));
    }

    usot_stats stats;
    if (usot_receiver_stats(receiver, &stats) == USOT_OK) print_number(" faults ", stats.faults, 1);
    board_print("\n");
}

int main(int argc, char **argv) {
    const char *const names[] = {ACTOR};
    board_start(argc, argv);
    if (usot_receiver_init(receiver, sizeof receiver, &usot_beacon, 1) != USOT_OK) return 1;
    if (usot_receiver_choose_names(receiver, names, 1, PATIENCE_US) != USOT_OK) return 1;
    usot_receiver_set_seed(receiver, board_random());

    for (uint64_t next_us = 0;;) {
        uint8_t bytes[USOT_FRAME_BYTES];
        size_t len = board_read(bytes, sizeof bytes);
        const uint64_t now_us = board_now_us();
        usot_receiver_receive(receiver, bytes, len, now_us);
        if (usot_receiver_next_request(receiver, bytes, sizeof bytes, &len) == USOT_OK)
            board_write(bytes, len);
        if (now_us >= next_us) {
            report(now_us);
            next_us = now_us + PERIOD_US;
        }
    }
}
