// What usot.h promises of wrong calls, and the calls that replay.c does not make.
// It is compiled as C and as C++.

#include <math.h>
#include <string.h>

#include "check.h"
#include "usot.h"

static usot_receiver receiver[USOT_SMOOTH_RECEIVER_LEN(2) + USOT_LINK_LEN(8)];
static usot_sender sender[USOT_SENDER_LEN(2)];
static const char *const names[] = {"Kran\xC3\xA9", "Dolly", "Extra"};
static const uint16_t indices[] = {0, 16384};
static const float metres[3] = {1.0f, 2.0f, 0.5f}, upright[4] = {0.0f, 0.0f, 0.0f, 1.0f};
static const uint8_t key[USOT_KEY_BYTES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const uint8_t last_byte_off[USOT_KEY_BYTES] = {0, 1, 2,  3,  4,  5,  6, 7,
                                                      8, 9, 10, 11, 12, 13, 14};

static usot_reading reading;
static usot_tracked tracked;
static usot_tracked_velocity tracked_velocity;
static usot_pose pose;
static usot_velocity velocity;
static usot_stats stats;
static uint8_t frame[USOT_FRAME_BYTES];
static size_t len;
static uint16_t added, wrong_keys;

// One way, poses begin once samples have kept their pace for 0.2 s.
#define WARM_US 256000
// Whole ticks of the beacon's clock, so that no age is rounded.
#define PERIOD_US 32000

static void receiver_refuses(usot_receiver *it, usot_result refusal) {
    CHECK(usot_receiver_choose_names(it, names, 1, 1) == refusal);
    CHECK(usot_receiver_choose_indices(it, indices, 1, true, 1) == refusal);
    CHECK(usot_receiver_set_seed(it, 1) == refusal);
    CHECK(usot_receiver_set_timing(it, false, 0, 0) == refusal);
    CHECK(usot_receiver_receive(it, frame, 1, 0) == refusal);
    CHECK(usot_receiver_pose(it, 0, 0, &reading) == refusal);
    CHECK(usot_receiver_unreal_pose(it, 0, 0, &pose) == refusal);
    CHECK(usot_receiver_set_smoothing(it, 0, 0, 0) == refusal);
    CHECK(usot_receiver_velocity(it, 0, 0, &velocity) == refusal);
    CHECK(usot_receiver_next_request(it, frame, sizeof frame, &len) == refusal);
    CHECK(usot_receiver_stats(it, &stats) == refusal);
    CHECK(usot_receiver_set_key(it, key, 1) == refusal);
    CHECK(usot_receiver_tracked(it, 0, USOT_AXES_UNREAL, 0, &tracked) == refusal);
    CHECK(usot_receiver_tracked_velocity(it, 0, USOT_AXES_UNREAL, 0, &tracked_velocity) == refusal);
}

static void sender_refuses(usot_sender *it, usot_result refusal) {
    CHECK(usot_sender_add(it, "a", &added) == refusal);
    CHECK(usot_sender_set_tracked(it, 0, USOT_AXES_UNREAL, metres, upright) == refusal);
    CHECK(usot_sender_set(it, 0, &pose) == refusal);
    CHECK(usot_sender_keep(it, 0) == refusal);
    CHECK(usot_sender_receive(it, frame, 1, 0) == refusal);
    CHECK(usot_sender_sample_captured(it, 0, 0) == refusal);
    CHECK(usot_sender_withdraw(it, 0) == refusal);
    CHECK(usot_sender_jump(it) == refusal);
    CHECK(usot_sender_set_key(it, key) == refusal);
    CHECK(usot_sender_wrong_keys(it, &wrong_keys) == refusal);
    CHECK(usot_sender_sample(it, 0) == refusal);
    CHECK(usot_sender_refresh(it) == refusal);
    CHECK(usot_sender_next_frame(it, frame, sizeof frame, &len) == refusal);
}

static void start_on(const usot_wire *wire) {
    CHECK(usot_receiver_init(receiver, sizeof receiver, wire, 2) == USOT_OK);
    CHECK(usot_receiver_choose_names(receiver, names, 1, 100000) == USOT_OK);
    CHECK(usot_sender_init(sender, sizeof sender, 2, 7) == USOT_OK);
    CHECK(usot_sender_add(sender, names[0], &added) == USOT_OK && added == 0);
}

static void start(void) { start_on(&usot_beacon); }

// Says how many frames there were.
static int pass_on(uint64_t now_us) {
    int frames = 0;
    for (; usot_sender_next_frame(sender, frame, sizeof frame, &len) == USOT_OK; frames++)
        CHECK(usot_receiver_receive(receiver, frame, len, now_us) == USOT_OK);
    return frames;
}

static void send_tracked(uint32_t axes, uint64_t now_us) {
    CHECK(usot_sender_set_tracked(sender, 0, axes, metres, upright) == USOT_OK);
    CHECK(usot_sender_sample(sender, now_us) == USOT_OK && pass_on(now_us) > 0);
}

static void send_until(uint32_t axes, uint64_t first_us, uint64_t last_us) {
    for (uint64_t now_us = first_us; now_us <= last_us; now_us += PERIOD_US)
        send_tracked(axes, now_us);
}

// Gives the sender what the receiver sends back, which may be nothing.
static void pass_back(uint64_t now_us) {
    len = 0;
    CHECK(usot_receiver_next_request(receiver, frame, USOT_REQUEST_BYTES, &len) >= USOT_OK);
    CHECK(usot_sender_receive(sender, frame, len, now_us) == USOT_OK);
}

static usot_result ask(uint64_t now_us) {
    return usot_receiver_pose(receiver, 0, now_us, &reading);
}

static void what_is_no_instance_is_refused(void) {
    static usot_receiver copied_receiver[sizeof receiver / sizeof receiver[0]];
    static usot_sender copied_sender[USOT_SENDER_LEN(2)];
    receiver_refuses(NULL, USOT_ERROR_NULL);
    sender_refuses(NULL, USOT_ERROR_NULL);
    receiver_refuses(copied_receiver, USOT_ERROR_UNINITIALISED);
    sender_refuses(copied_sender, USOT_ERROR_UNINITIALISED);

    start();
    memcpy(copied_receiver, receiver, sizeof receiver);
    memcpy(copied_sender, sender, sizeof sender);
    receiver_refuses(copied_receiver, USOT_ERROR_UNINITIALISED);
    sender_refuses(copied_sender, USOT_ERROR_UNINITIALISED);
    receiver_refuses((usot_receiver *)sender, USOT_ERROR_UNINITIALISED);
    sender_refuses((usot_sender *)receiver, USOT_ERROR_UNINITIALISED);
}

static void memory_is_checked(void) {
    const size_t plain = USOT_RECEIVER_LEN(2) * sizeof receiver[0];
    void *odd = (char *)receiver + 1;
    start();
    CHECK(usot_receiver_init(NULL, 999, &usot_beacon, 1) == USOT_ERROR_NULL);
    CHECK(usot_receiver_init((usot_receiver *)odd, 999, &usot_beacon, 1) == USOT_ERROR_MEMORY);
    CHECK(usot_receiver_init(receiver, sizeof receiver, NULL, 1) == USOT_ERROR_NULL);
    receiver_refuses(receiver, USOT_ERROR_UNINITIALISED);
    CHECK(usot_receiver_init(receiver, sizeof receiver, &usot_raw, SIZE_MAX) == USOT_ERROR_FULL);
    CHECK(usot_receiver_init(receiver, plain, &usot_link, 2) == USOT_ERROR_MEMORY);
    CHECK(usot_receiver_init(receiver, plain, &usot_smooth_raw, 2) == USOT_ERROR_MEMORY);
    CHECK(usot_sender_init(NULL, 999, 1, 7) == USOT_ERROR_NULL);
    CHECK(usot_sender_init(sender, sizeof sender, SIZE_MAX, 7) == USOT_ERROR_FULL);
    CHECK(usot_sender_init_with(sender, sizeof sender, 1, NULL) == USOT_ERROR_NULL);
    sender_refuses(sender, USOT_ERROR_UNINITIALISED);

    // Every length, on the heap, where the sanitizer sees one byte too many.
    for (size_t size = 1; size <= 4096; size++) {
        void *memory = malloc(size);
        usot_result result = usot_sender_init((usot_sender *)memory, size, 2, 7);
        CHECK(result == USOT_OK ? size > sizeof sender / 2 : size < sizeof sender);
        result = usot_receiver_init((usot_receiver *)memory, size, &usot_smooth_link, 2);
        CHECK(result == USOT_OK || size < 8 * (USOT_SMOOTH_RECEIVER_LEN(2) + USOT_LINK_LEN(2)));
        free(memory);
    }
}

static void null_arguments_are_refused(void) {
    const char *const missing[] = {NULL};
    usot_ticker ticker = {0};
    uint64_t now_us = 0;
    start();
    CHECK(usot_receiver_choose_names(receiver, NULL, 1, 1) == USOT_ERROR_NULL);
    CHECK(usot_receiver_choose_names(receiver, missing, 1, 1) == USOT_ERROR_NULL);
    CHECK(usot_receiver_choose_indices(receiver, NULL, 1, true, 1) == USOT_ERROR_NULL);
    CHECK(usot_receiver_receive(receiver, NULL, 1, 0) == USOT_ERROR_NULL);
    CHECK(usot_receiver_receive(receiver, NULL, 0, 0) == USOT_OK);
    CHECK(usot_receiver_pose(receiver, 0, 0, NULL) == USOT_ERROR_NULL);
    CHECK(usot_receiver_unreal_pose(receiver, 0, 0, NULL) == USOT_ERROR_NULL);
    CHECK(usot_receiver_velocity(receiver, 0, 0, NULL) == USOT_ERROR_NULL);
    CHECK(usot_receiver_next_request(receiver, NULL, 1, &len) == USOT_ERROR_NULL);
    CHECK(usot_receiver_next_request(receiver, frame, 1, NULL) == USOT_ERROR_NULL);
    CHECK(usot_receiver_stats(receiver, NULL) == USOT_ERROR_NULL);
    CHECK(usot_receiver_set_key(receiver, NULL, 1) == USOT_ERROR_NULL);
    CHECK(usot_receiver_tracked(receiver, 0, USOT_AXES_UNREAL, 0, NULL) == USOT_ERROR_NULL);
    CHECK(usot_receiver_tracked_velocity(receiver, 0, USOT_AXES_UNREAL, 0, NULL) ==
          USOT_ERROR_NULL);
    CHECK(usot_sender_set_key(sender, NULL) == USOT_ERROR_NULL);
    CHECK(usot_sender_wrong_keys(sender, NULL) == USOT_ERROR_NULL);
    CHECK(usot_sender_add(sender, NULL, &added) == USOT_ERROR_NULL);
    CHECK(usot_sender_add(sender, "a", NULL) == USOT_ERROR_NULL);
    CHECK(usot_sender_add(sender, "a", &added) == USOT_OK && added == 1);
    CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, NULL, upright) == USOT_ERROR_NULL);
    CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, metres, NULL) == USOT_ERROR_NULL);
    CHECK(usot_sender_receive(sender, NULL, 1, 0) == USOT_ERROR_NULL);
    CHECK(usot_sender_receive(sender, NULL, 0, 0) == USOT_OK);
    CHECK(usot_sender_set(sender, 0, NULL) == USOT_ERROR_NULL);
    CHECK(usot_sender_next_frame(sender, NULL, 1, &len) == USOT_ERROR_NULL);
    CHECK(usot_sender_next_frame(sender, frame, 1, NULL) == USOT_ERROR_NULL);
    CHECK(usot_ticker_micros(NULL, 0, &now_us) == USOT_ERROR_NULL);
    CHECK(usot_ticker_millis(&ticker, 0, NULL) == USOT_ERROR_NULL);
}

static void a_refused_choice_leaves_the_earlier_one(void) {
    const char *const empty[] = {""}, *const latin_1[] = {"Kran\xE9"};
    start();
    send_until(USOT_AXES_UNREAL, 0, WARM_US);
    CHECK(usot_receiver_choose_names(receiver, names, 3, 1) == USOT_ERROR_FULL);
    CHECK(usot_receiver_choose_names(receiver, empty, 1, 1) == USOT_ERROR_NAME);
    CHECK(usot_receiver_choose_names(receiver, latin_1, 1, 1) == USOT_ERROR_NAME);
    CHECK(usot_receiver_choose_indices(receiver, indices, 2, true, 1) == USOT_ERROR_INDEX);
    CHECK(usot_receiver_set_smoothing(receiver, 1, 0, 0) == USOT_ERROR_NOT_SMOOTH);
    CHECK(usot_receiver_velocity(receiver, 0, 0, &velocity) == USOT_ERROR_NOT_SMOOTH);
    CHECK(ask(WARM_US + 2000) == USOT_OK && reading.age_us == 2000);

    CHECK(usot_receiver_pose(receiver, 1, WARM_US, &reading) == USOT_DOUBT_NOT_CHOSEN);
    CHECK(ask(WARM_US + 101000) == USOT_DOUBT_SILENT);
    CHECK(reading.age_us == 2000);
    CHECK(usot_receiver_init(receiver, sizeof receiver, &usot_raw, 2) == USOT_OK);
    CHECK(usot_receiver_choose_names(receiver, names, 1, 1) == USOT_ERROR_NO_NAMES);
}

static void a_sender_names_what_it_refuses(void) {
    const float nowhere[3] = {NAN, 0.0f, 0.0f}, zeros[4] = {0.0f};
    usot_sender_options options = {0.0, 0.0, 0, 31, 0};
    start();
    CHECK(usot_sender_add(sender, names[0], &added) == USOT_ERROR_NAME_TWICE);
    CHECK(usot_sender_add(sender, "Kran\xE9", &added) == USOT_ERROR_NAME);
    CHECK(usot_sender_withdraw(sender, 1) == USOT_ERROR_INDEX);
    CHECK(usot_sender_keep(sender, 1) == USOT_ERROR_INDEX);
    CHECK(usot_sender_add(sender, "b", &added) == USOT_OK);
    CHECK(usot_sender_add(sender, "c", &added) == USOT_ERROR_FULL);
    CHECK(usot_sender_set_tracked(sender, 0, 0, metres, upright) == USOT_ERROR_ARGUMENT);
    CHECK(usot_sender_set_tracked(sender, 0, 1, nowhere, upright) == USOT_ERROR_LOCATION);
    CHECK(usot_sender_set_tracked(sender, 0, 1, metres, zeros) == USOT_ERROR_ORIENTATION);

    CHECK(usot_sender_init(sender, sizeof sender, 1, 0) == USOT_ERROR_NO_RUN);
    CHECK(usot_sender_init_with(sender, sizeof sender, 1, &options) == USOT_ERROR_NO_RUN);
    sender_refuses(sender, USOT_ERROR_UNINITIALISED);
    options.run = 7;
    CHECK(usot_sender_init_with(sender, sizeof sender, 1, &options) == USOT_OK);
    CHECK(usot_sender_add(sender, "a", &added) == USOT_ERROR_MTU);
    options.mtu = 0;
    options.tolerance_degrees = 0.00001;
    CHECK(usot_sender_init_with(sender, sizeof sender, 1, &options) == USOT_OK);
    CHECK(usot_sender_add(sender, "a", &added) == USOT_ERROR_TOLERANCE);
}

static void each_of_the_axes_reaches_unreal_and_comes_back(void) {
    const int64_t expected[4][3] = {{1000000, 2000000, 500000},
                                    {1000000, -2000000, 500000},
                                    {-500000, 1000000, 2000000},
                                    {1000000, 2000000, -500000}};
    for (uint32_t axes = USOT_AXES_UNREAL; axes <= USOT_AXES_FORWARD_RIGHT_DOWN; axes++) {
        start();
        send_until(axes, 0, WARM_US);
        CHECK(ask(WARM_US) == USOT_OK);
        CHECK(memcmp(reading.micrometres, expected[axes - 1], sizeof expected[0]) == 0);
        CHECK(usot_receiver_tracked(receiver, 0, axes, WARM_US + 9, &tracked) == USOT_OK);
        CHECK(memcmp(tracked.metres, metres, sizeof metres) == 0);
        CHECK(tracked.age_us == 9 && tracked.time_us == WARM_US && !tracked.proved);
        CHECK(tracked.sender_us == reading.sender_us && tracked.jumps == reading.jumps);
    }
    CHECK(usot_receiver_tracked(receiver, 0, 0, WARM_US, &tracked) == USOT_ERROR_ARGUMENT);
    CHECK(usot_receiver_tracked(receiver, 0, 5, WARM_US, &tracked) == USOT_ERROR_ARGUMENT);
    CHECK(usot_receiver_tracked(receiver, 0, 1, 2 * WARM_US, &tracked) == USOT_DOUBT_SILENT);
    CHECK(usot_receiver_tracked_velocity(receiver, 0, 1, WARM_US, &tracked_velocity) ==
          USOT_ERROR_NOT_SMOOTH);
}

static bool is_near(float a, float b) { return a - b < 0.01f && b - a < 0.01f; }

static void a_velocity_is_in_the_axes_that_are_asked_for(void) {
    const uint32_t down = USOT_AXES_FORWARD_RIGHT_DOWN;
    start_on(&usot_smooth_beacon);
    CHECK(usot_receiver_set_smoothing(receiver, PERIOD_US / 2, 0, 0) == USOT_OK);
    // It climbs at 2 m/s, and turns to the right at 0.2 rad/s.
    for (uint64_t now_us = 0; now_us <= WARM_US; now_us += PERIOD_US) {
        const float seconds = (float)now_us / 1e6f;
        const float place[3] = {0.0f, 0.0f, 2.0f * seconds},
                    turn[4] = {0.0f, 0.0f, 0.1f * seconds, 1.0f};
        CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, place, turn) == USOT_OK);
        CHECK(usot_sender_sample(sender, now_us) == USOT_OK && pass_on(now_us) > 0);
    }
    CHECK(usot_receiver_tracked_velocity(receiver, 0, down, WARM_US, &tracked_velocity) == USOT_OK);
    for (int axis = 0; axis < 3; axis++) {
        CHECK(is_near(tracked_velocity.metres_a_second[axis], axis == 2 ? -2.0f : 0.0f));
        CHECK(is_near(tracked_velocity.radians_a_second[axis], axis == 2 ? 0.2f : 0.0f));
    }
    CHECK(usot_receiver_tracked(receiver, 0, USOT_AXES_RIGHT_HANDED_Y_UP, WARM_US, &tracked) ==
          USOT_OK);
    CHECK(tracked.basis == USOT_BASIS_INTERPOLATED && is_near(tracked.metres[1], 0.48f));
    CHECK(is_near(tracked.quaternion[1] / tracked.quaternion[3], -0.024f));
    CHECK(usot_receiver_tracked_velocity(receiver, 0, 0, WARM_US, &tracked_velocity) ==
          USOT_ERROR_ARGUMENT);
    CHECK(usot_receiver_tracked_velocity(receiver, 1, down, WARM_US, &tracked_velocity) ==
          USOT_DOUBT_NOT_CHOSEN);
}

static void the_senders_time_tells_a_new_sample(void) {
    start();
    send_until(USOT_AXES_UNREAL, 0, WARM_US);
    CHECK(ask(WARM_US) == USOT_OK);
    const int64_t first_us = reading.sender_us;
    CHECK(ask(WARM_US + 9000) == USOT_OK && reading.sender_us == first_us);
    CHECK(usot_sender_keep(sender, 0) == USOT_OK);
    CHECK(usot_sender_sample(sender, WARM_US + PERIOD_US) == USOT_OK);
    CHECK(pass_on(WARM_US + PERIOD_US + 7000) > 0 && ask(WARM_US + PERIOD_US + 8000) == USOT_OK);
    CHECK(reading.sender_us == first_us + PERIOD_US);
}

// The answer after a second with a way back. An end whose key is NULL is given none.
static usot_result with_keys(const usot_wire *wire, const uint8_t *receivers,
                             const uint8_t *senders) {
    uint64_t now_us = 0;
    start_on(wire);
    CHECK(!receivers || usot_receiver_set_key(receiver, receivers, 1) == USOT_OK);
    CHECK(!senders || usot_sender_set_key(sender, senders) == USOT_OK);
    for (; now_us < 1000000; now_us += PERIOD_US) {
        pass_back(now_us);
        send_tracked(USOT_AXES_UNREAL, now_us);
    }
    CHECK(usot_sender_wrong_keys(sender, &wrong_keys) == USOT_OK);
    return ask(now_us);
}

static void only_the_same_key_gives_a_pose(void) {
    const usot_wire *const beacons[] = {&usot_keyed_beacon, &usot_keyed_smooth_beacon};
    for (int n = 0; n < 2; n++) {
        CHECK(with_keys(beacons[n], key, key) == USOT_OK && wrong_keys == 0);
        CHECK(reading.proved && reading.micrometres[1] == 2000000);
        CHECK(with_keys(beacons[n], key, last_byte_off) == USOT_DOUBT_WRONG_KEY && wrong_keys > 0);
        CHECK(with_keys(beacons[n], key, NULL) == USOT_DOUBT_WRONG_KEY);
        CHECK(with_keys(beacons[n], NULL, key) > USOT_EMPTY);
        CHECK(with_keys(beacons[n], NULL, NULL) > USOT_EMPTY);
    }
    CHECK(with_keys(&usot_beacon, NULL, key) == USOT_DOUBT_SILENT);
    CHECK(usot_receiver_set_key(receiver, key, 1) == USOT_ERROR_NOT_KEYED);
}

// The frozen capture cannot answer, so each wire is declared one-way. Says how many packets count.
static uint32_t believed_of_the_link(const usot_wire *wire, const uint8_t *receivers) {
    FILE *capture = fopen("fixtures/link/version-1-keyed.link", "rb");
    CHECK(capture != NULL);
    CHECK(usot_receiver_init(receiver, sizeof receiver, wire, 1) == USOT_OK);
    CHECK(usot_receiver_choose_indices(receiver, indices, 1, true, 100000) == USOT_OK);
    CHECK(usot_receiver_set_key(receiver, receivers, 1) == USOT_OK);
    CHECK(usot_receiver_set_timing(receiver, true, 0, 0) == USOT_OK);
    while ((len = fread(frame, 1, sizeof frame, capture)) > 0)
        CHECK(usot_receiver_receive(receiver, frame, len, 0) == USOT_OK);
    CHECK(fclose(capture) == 0 && usot_receiver_stats(receiver, &stats) == USOT_OK);
    return stats.messages;
}

static void a_keyed_link_counts_only_with_its_key(void) {
    const usot_wire *const links[] = {&usot_keyed_link, &usot_keyed_smooth_link};
    for (int n = 0; n < 2; n++) {
        CHECK(believed_of_the_link(links[n], key) > 0 && stats.faults == 0);
        CHECK(believed_of_the_link(links[n], last_byte_off) == 0 && ask(0) == USOT_DOUBT_WRONG_KEY);
    }
}

static void a_short_buffer_loses_nothing(void) {
    start();
    CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, metres, upright) == USOT_OK);
    CHECK(usot_sender_next_frame(sender, frame, sizeof frame, &len) == USOT_EMPTY);
    CHECK(usot_sender_sample(sender, 0) == USOT_OK);
    len = 999;
    CHECK(usot_sender_next_frame(sender, frame, 4, &len) == USOT_ERROR_BUFFER && len == 999);
    CHECK(pass_on(0) == 2 && ask(0) == USOT_DOUBT_STARTING);
    CHECK(usot_receiver_stats(receiver, &stats) == USOT_OK);
    CHECK(stats.messages == 1 && stats.faults == 0);
}

static void a_late_receiver_asks_for_a_refresh(void) {
    const usot_sender_options options = {0.0, 0.0, 7, 0, USOT_NEVER};
    start();
    CHECK(usot_sender_init_with(sender, sizeof sender, 1, &options) == USOT_OK);
    CHECK(usot_sender_add(sender, names[0], &added) == USOT_OK);
    send_tracked(USOT_AXES_UNREAL, 0);
    CHECK(usot_receiver_next_request(receiver, frame, USOT_REQUEST_BYTES, &len) == USOT_EMPTY);

    CHECK(usot_receiver_choose_names(receiver, names, 1, 100000) == USOT_OK);
    for (uint64_t now_us = 30000; now_us <= 3000000; now_us += 30000)
        send_tracked(USOT_AXES_UNREAL, now_us);
    CHECK(usot_receiver_pose(receiver, 0, 3000000, &reading) == USOT_DOUBT_UNNAMED);
    CHECK(usot_receiver_next_request(receiver, frame, 2, &len) == USOT_ERROR_BUFFER);
    CHECK(usot_receiver_next_request(receiver, frame, USOT_REQUEST_BYTES, &len) == USOT_OK);
    CHECK(usot_sender_refresh(sender) == USOT_OK);
    send_tracked(USOT_AXES_UNREAL, 3030000);
    CHECK(usot_receiver_pose(receiver, 0, 3030000, &reading) == USOT_OK);
}

static void a_ping_proves_a_delay_that_every_message_has(void) {
    const uint64_t delay_us = 20000;
    start();
    for (uint64_t now_us = 0; now_us <= WARM_US; now_us += PERIOD_US) {
        pass_back(now_us);
        CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, metres, upright) == USOT_OK);
        CHECK(usot_sender_sample(sender, now_us) == USOT_OK && pass_on(now_us + delay_us) > 0);
        CHECK(ask(now_us + delay_us) == (now_us == 0 ? USOT_DOUBT_UNANSWERED : USOT_OK));
    }
    // A ping waits for the next sample, and the bound loosens by 1.2% of the time since.
    CHECK(reading.proved && reading.age_us >= delay_us && reading.age_us <= PERIOD_US + 3000);
}

static void a_cut_way_back_is_a_doubt_until_it_is_declared(void) {
    start();
    pass_back(0);
    send_until(USOT_AXES_UNREAL, 0, WARM_US);
    CHECK(ask(WARM_US) == USOT_DOUBT_UNANSWERED);
    CHECK(usot_receiver_set_timing(receiver, true, 0, 5000) == USOT_OK);
    CHECK(usot_receiver_next_request(receiver, frame, sizeof frame, &len) == USOT_EMPTY);
    CHECK(ask(WARM_US) == USOT_OK && !reading.proved && reading.age_us == 5000);
}

static void the_seed_tells_like_devices_apart(void) {
    const uint32_t seeds[3] = {1, 1, 2};
    uint8_t pings[3][USOT_REQUEST_BYTES] = {{0}};
    for (int n = 0; n < 3; n++) {
        start();
        CHECK(usot_receiver_set_seed(receiver, seeds[n]) == USOT_OK);
        pass_back(0);
        send_tracked(USOT_AXES_UNREAL, 0);
        CHECK(usot_receiver_next_request(receiver, pings[n], sizeof pings[n], &len) == USOT_OK);
    }
    CHECK(memcmp(pings[0], pings[1], len) == 0 && memcmp(pings[0], pings[2], len) != 0);
}

// The answer after 20 s of a sender whose clock is 1% slow, which adds up to twice the patience.
static usot_result with_a_slow_clock(uint32_t drift_ppm) {
    uint64_t arrival_us = 0;
    start();
    CHECK(usot_receiver_set_timing(receiver, false, drift_ppm, 0) == USOT_OK);
    for (uint64_t now_us = 0; now_us <= 20000000; now_us += PERIOD_US) {
        arrival_us = now_us + now_us / 100;
        CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, metres, upright) == USOT_OK);
        CHECK(usot_sender_sample(sender, now_us) == USOT_OK && pass_on(arrival_us) > 0);
    }
    return ask(arrival_us);
}

static void a_slow_clock_needs_its_drift_stated(void) {
    CHECK(with_a_slow_clock(0) == USOT_DOUBT_LATE);
    CHECK(with_a_slow_clock(10000) == USOT_OK);
}

static void a_pose_counts_for_one_sample_unless_it_is_kept(void) {
    const uint64_t next_us = WARM_US + PERIOD_US, last_us = next_us + PERIOD_US;
    start();
    send_until(USOT_AXES_UNREAL, 0, WARM_US);
    CHECK(usot_sender_sample(sender, next_us) == USOT_OK);
    pass_on(next_us);
    CHECK(ask(next_us) == USOT_OK && reading.age_us == PERIOD_US);
    CHECK(usot_sender_keep(sender, 0) == USOT_OK);
    CHECK(usot_sender_sample(sender, last_us) == USOT_OK && pass_on(last_us) > 0);
    CHECK(ask(last_us) == USOT_OK && reading.age_us == 0);
}

static void the_time_of_capture_counts_as_age(void) {
    const uint64_t latency_us = 2 * PERIOD_US, last_us = 2 * WARM_US;
    start();
    for (uint64_t now_us = latency_us; now_us <= last_us; now_us += PERIOD_US) {
        CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, metres, upright) == USOT_OK);
        CHECK(usot_sender_sample_captured(sender, now_us - latency_us, now_us) == USOT_OK);
        CHECK(pass_on(now_us) > 0);
    }
    // Less the 500 ppm that may be drift.
    CHECK(ask(last_us) == USOT_OK);
    CHECK(reading.age_us <= latency_us && reading.age_us >= latency_us - last_us / 2000);
}

static void another_run_is_a_rival_until_the_first_has_stayed_silent(void) {
    start();
    send_until(USOT_AXES_UNREAL, 0, WARM_US);
    CHECK(usot_sender_init(sender, sizeof sender, 1, 8) == USOT_OK);
    CHECK(usot_sender_add(sender, names[0], &added) == USOT_OK);
    send_until(USOT_AXES_UNREAL, WARM_US, 2 * WARM_US);
    CHECK(ask(2 * WARM_US) == USOT_DOUBT_RIVAL);
    send_until(USOT_AXES_UNREAL, 2 * WARM_US + PERIOD_US, 3 * WARM_US);
    CHECK(ask(3 * WARM_US) == USOT_OK);
}

static void ticks_wrap(void) {
    usot_ticker micros = {0}, millis = {0};
    uint64_t before = 0, after = 0;
    CHECK(usot_ticker_micros(&micros, UINT32_MAX, &before) == USOT_OK);
    CHECK(usot_ticker_micros(&micros, 4, &after) == USOT_OK && after - before == 5);
    CHECK(usot_ticker_millis(&millis, UINT32_MAX, &before) == USOT_OK);
    CHECK(usot_ticker_millis(&millis, 4, &after) == USOT_OK && after - before == 5000);
}

static void each_result_has_its_own_text(void) {
    for (int a = USOT_ERROR_NOT_KEYED - 1; a <= USOT_DOUBT_WRONG_KEY; a++)
        for (int b = a + 1; b <= USOT_DOUBT_WRONG_KEY; b++)
            CHECK(strcmp(usot_result_text(a), usot_result_text(b)) != 0);
}

int main(void) {
    what_is_no_instance_is_refused();
    memory_is_checked();
    null_arguments_are_refused();
    a_refused_choice_leaves_the_earlier_one();
    a_sender_names_what_it_refuses();
    each_of_the_axes_reaches_unreal_and_comes_back();
    a_velocity_is_in_the_axes_that_are_asked_for();
    the_senders_time_tells_a_new_sample();
    only_the_same_key_gives_a_pose();
    a_keyed_link_counts_only_with_its_key();
    a_short_buffer_loses_nothing();
    a_late_receiver_asks_for_a_refresh();
    a_ping_proves_a_delay_that_every_message_has();
    a_cut_way_back_is_a_doubt_until_it_is_declared();
    the_seed_tells_like_devices_apart();
    a_slow_clock_needs_its_drift_stated();
    a_pose_counts_for_one_sample_unless_it_is_kept();
    the_time_of_capture_counts_as_age();
    another_run_is_a_rival_until_the_first_has_stayed_silent();
    ticks_wrap();
    each_result_has_its_own_text();
    return 0;
}
