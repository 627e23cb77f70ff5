// Follows one actor on the beacon, and says ten times a second where it is, or why it cannot tell.

#include "board/board.h"
#include "usot.h"

#define ACTOR "Walker5"
#define PATIENCE_US 250000
#define PERIOD_US 100000

static usot_receiver receiver[USOT_RECEIVER_LEN(1)];

// A small printf has no 64-bit numbers.
static void print_number(int64_t number) {
    char text[24], *first = &text[sizeof text - 1];
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    *first = '\0';
    do *--first = (char)('0' + size % 10);
    while ((size /= 10) > 0);
    if (number < 0) *--first = '-';
    *--first = ' ';
    board_print(first);
}

static void report(uint64_t now_us) {
    usot_reading actor;
    const usot_result result = usot_receiver_pose(receiver, 0, now_us, &actor);
    if (result == USOT_OK) {
        board_print("micrometres");
        for (int axis = 0; axis < 3; axis++) print_number(actor.micrometres[axis]);
        board_print(" age_us");
        print_number(actor.age_us);
        board_print(actor.proved ? " proved" : " unproved");
    } else {
        board_print(usot_result_text(result));
    }

    usot_stats stats;
    if (usot_receiver_stats(receiver, &stats) == USOT_OK) {
        board_print(" faults");
        print_number(stats.faults);
    }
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
