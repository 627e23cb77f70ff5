// Uses doubles, 64-bit division and memcpy, as usot does, and with OTHER a second Rust archive.

#include <string.h>

#include "usot.h"

double other_share(double whole, uint64_t total, uint64_t parts);

static usot_receiver receiver[USOT_SMOOTH_RECEIVER_LEN(1)];
static usot_sender sender[USOT_SENDER_LEN(1)];
static volatile double centimetres = 12.5;
static volatile uint64_t parts = 3;

static bool is_near(double a, double b) { return (a - b) * (a - b) < 0.0001; }

int main(void) {
    const char *const name = "Crane";
    const usot_pose sent = {{centimetres * 3.0, centimetres / 4.0, (double)(90 / parts)},
                            {1, 2, 3}};
    uint8_t frame[USOT_FRAME_BYTES], copy[USOT_FRAME_BYTES];
    usot_pose got;
    uint16_t index = 0;
    size_t len;

    usot_receiver_init(receiver, sizeof receiver, &usot_smooth_beacon, 1);
    usot_receiver_choose_names(receiver, &name, 1, 100000);
    usot_sender_init(sender, sizeof sender, 1, 7);
    usot_sender_add(sender, name, &index);
    // So soon, only the answer to a ping lets a pose through.
    for (uint64_t us = 0; us <= 10000; us += 10000) {
        len = 0;
        usot_receiver_next_request(receiver, frame, sizeof frame, &len);
        usot_sender_receive(sender, frame, len, 5000000000 + us);
        usot_sender_set(sender, index, &sent);
        usot_sender_sample(sender, 5000000000 + us);
        while (usot_sender_next_frame(sender, frame, sizeof frame, &len) == USOT_OK)
            usot_receiver_receive(receiver, memcpy(copy, frame, len), len, 7000000000 + us);
    }
    if (usot_receiver_unreal_pose(receiver, 0, 7000010001, &got) != USOT_OK) return 1;
#ifdef OTHER
    if (other_share(centimetres, 6, parts) != 25.0) return 2;
#endif
    return !(is_near(got.location[0], 37.5) && is_near(got.location[1], 3.125) &&
             is_near(got.location[2], 30.0) && is_near(got.rotation[2], 3.0));
}
