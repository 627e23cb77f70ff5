// Small programs whose flash is compared with that of codec/probes/examples/twin_*.rs, which ask
// for the same in Rust. Each function is the entry of one image, and none is run. The last four
// have no twin: they show what float metres take, and which calls link the code of pings and of
// keys.

#include "usot.h"

static const char *const names[] = {"Crane", "Dolly"};
uint8_t bytes[USOT_FRAME_BYTES];
float metres[3], quaternion[4];
volatile uint64_t now_us;
volatile size_t any;
usot_reading reading;
usot_tracked tracked;
usot_velocity velocity;
size_t len;

void empty(void) {
    for (;;) continue;
}

static inline void choose(usot_receiver *receiver, size_t size, const usot_wire *wire) {
    usot_receiver_init(receiver, size, wire, 2);
    usot_receiver_choose_names(receiver, names, 2, 250000);
}

static inline void follow(usot_receiver *receiver) {
    usot_receiver_receive(receiver, bytes, any, now_us);
    usot_receiver_pose(receiver, any, now_us, &reading);
}

void beacon(void) {
    static usot_receiver receiver[USOT_RECEIVER_LEN(2)];
    choose(receiver, sizeof receiver, &usot_beacon);
    for (;;) follow(receiver);
}

void link(void) {
    static usot_receiver receiver[USOT_RECEIVER_LEN(2) + USOT_LINK_LEN(2)];
    choose(receiver, sizeof receiver, &usot_link);
    for (;;) follow(receiver);
}

void smooth(void) {
    static usot_receiver receiver[USOT_SMOOTH_RECEIVER_LEN(2)];
    choose(receiver, sizeof receiver, &usot_smooth_beacon);
    usot_receiver_set_smoothing(receiver, 70000, 20000, 1000);
    for (;;) {
        follow(receiver);
        usot_receiver_velocity(receiver, any, now_us, &velocity);
    }
}

void sender(void) {
    static usot_sender trackers[USOT_SENDER_LEN(2)];
    uint16_t index;
    usot_sender_init(trackers, sizeof trackers, 2, (uint32_t)any);
    for (size_t n = 0; n < 2; n++) usot_sender_add(trackers, names[n], &index);
    for (;;) {
        usot_sender_set_tracked(trackers, (uint16_t)any, USOT_AXES_UNREAL, metres, quaternion);
        usot_sender_sample(trackers, now_us);
        usot_sender_next_frame(trackers, bytes, sizeof bytes, &len);
    }
}

static usot_receiver any_receiver[USOT_RECEIVER_LEN(2)];
static usot_sender any_sender[USOT_SENDER_LEN(2)];

void metres_only(void) {
    choose(any_receiver, sizeof any_receiver, &usot_beacon);
    for (;;) {
        usot_receiver_receive(any_receiver, bytes, any, now_us);
        usot_receiver_tracked(any_receiver, any, USOT_AXES_FORWARD_RIGHT_DOWN, now_us, &tracked);
    }
}

void one_way(void) {
    choose(any_receiver, sizeof any_receiver, &usot_beacon);
    usot_receiver_set_timing(any_receiver, true, 10000, 5000);
    follow(any_receiver);
    usot_sender_keep(any_sender, 0);
    usot_sender_sample_captured(any_sender, now_us, now_us);
    usot_sender_refresh(any_sender);
    usot_sender_next_frame(any_sender, bytes, sizeof bytes, &len);
}

void two_way(void) {
    one_way();
    usot_receiver_next_request(any_receiver, bytes, sizeof bytes, &len);
    usot_sender_receive(any_sender, bytes, len, now_us);
}

void keyed(void) {
    choose(any_receiver, sizeof any_receiver, &usot_keyed_beacon);
    usot_receiver_set_key(any_receiver, bytes, 1);
    follow(any_receiver);
}
