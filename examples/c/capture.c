// A capture dongle: sends eight named trackers at 120 Hz, as the beacon, and answers pings.

#include <math.h>

#include "board/board.h"
#include "usot.h"

#define TRACKERS 8
#define HERTZ 120

static const char *const names[TRACKERS] = {"head",       "chest",     "hips",       "left_hand",
                                            "right_hand", "left_foot", "right_foot", "prop"};
static usot_sender sender[USOT_SENDER_LEN(TRACKERS)];
static uint16_t indices[TRACKERS];

// Stands in for the hardware. Each tracker goes round its own circle in four seconds, and the left
// hand is covered for the second of them.
static bool read_tracker(uint16_t tracker, uint32_t tick, float metres[3], float quaternion[4]) {
    const uint32_t phase = tick % (4 * HERTZ);
    const float half_angle = 3.14159265f * (float)phase / (4 * HERTZ);
    const float sine = sinf(half_angle), cosine = cosf(half_angle);
    const float radius = 0.25f * (float)(tracker + 1);
    metres[0] = radius * (cosine * cosine - sine * sine);
    metres[1] = radius * 2.0f * sine * cosine;
    metres[2] = 1.0f;
    quaternion[0] = quaternion[1] = 0.0f;
    quaternion[2] = sine;
    quaternion[3] = cosine;
    return tracker != 3 || phase / HERTZ != 1;
}

static void sample(uint64_t tick, uint64_t now_us) {
    for (uint16_t n = 0; n < TRACKERS; n++) {
        float metres[3], quaternion[4];
        if (read_tracker(n, (uint32_t)tick, metres, quaternion))
            usot_sender_set_tracked(sender, indices[n], USOT_AXES_RIGHT_HANDED_Z_UP, metres,
                                    quaternion);
        else usot_sender_withdraw(sender, indices[n]);
    }
    usot_sender_sample_captured(sender, tick * 1000000 / HERTZ, now_us);
}

int main(int argc, char **argv) {
    board_start(argc, argv);
    if (usot_sender_init(sender, sizeof sender, TRACKERS, board_random()) != USOT_OK) return 1;
    for (int n = 0; n < TRACKERS; n++)
        if (usot_sender_add(sender, names[n], &indices[n]) != USOT_OK) return 1;

    for (uint64_t last_tick = UINT64_MAX;;) {
        uint8_t bytes[USOT_FRAME_BYTES];
        size_t len = board_read(bytes, sizeof bytes);
        const uint64_t now_us = board_now_us();
        usot_sender_receive(sender, bytes, len, now_us);

        // A tick that it is too late for is left out, so nothing queues.
        const uint64_t tick = now_us * HERTZ / 1000000;
        if (tick != last_tick) sample(tick, now_us);
        last_tick = tick;

        while (usot_sender_next_frame(sender, bytes, sizeof bytes, &len) == USOT_OK)
            board_write(bytes, len);
    }
}
