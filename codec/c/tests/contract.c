// What usot.h promises of wrong calls, and the calls that replay.c does not make.
// It is compiled as C and as C++.

#include <math.h>
#include <string.h>

#include "check.h"
#include "usot.h"

static usot_receiver receiver[USOT_RECEIVER_LEN(2)];
static usot_sender sender[USOT_SENDER_LEN(2)];
static const char *const names[] = {"Kran\xC3\xA9", "Dolly", "Extra"};
static const uint16_t indices[] = {0, 16384};
static const float metres[3] = {1.0f, 2.0f, 0.5f}, upright[4] = {0.0f, 0.0f, 0.0f, 1.0f};

static usot_reading reading;
static usot_pose pose;
static usot_velocity velocity;
static usot_stats stats;
static uint8_t frame[USOT_FRAME_BYTES];
static size_t len;
static uint16_t added;

static void receiver_refuses(usot_receiver *it, usot_result refusal) {
    CHECK(usot_receiver_choose_names(it, names, 1, 1) == refusal);
    CHECK(usot_receiver_choose_indices(it, indices, 1, true, 1) == refusal);
    CHECK(usot_receiver_receive(it, frame, 1, 0) == refusal);
    CHECK(usot_receiver_pose(it, 0, 0, &reading) == refusal);
    CHECK(usot_receiver_unreal_pose(it, 0, 0, &pose) == refusal);
    CHECK(usot_receiver_set_smoothing(it, 0, 0, 0) == refusal);
    CHECK(usot_receiver_velocity(it, 0, 0, &velocity) == refusal);
    CHECK(usot_receiver_next_request(it, frame, sizeof frame, &len) == refusal);
    CHECK(usot_receiver_stats(it, &stats) == refusal);
}

static void sender_refuses(usot_sender *it, usot_result refusal) {
    CHECK(usot_sender_add(it, "a", &added) == refusal);
    CHECK(usot_sender_set_tracked(it, 0, USOT_AXES_UNREAL, metres, upright) == refusal);
    CHECK(usot_sender_set(it, 0, &pose) == refusal);
    CHECK(usot_sender_withdraw(it, 0) == refusal);
    CHECK(usot_sender_jump(it) == refusal);
    CHECK(usot_sender_sample(it, 0) == refusal);
    CHECK(usot_sender_refresh(it) == refusal);
    CHECK(usot_sender_next_frame(it, frame, sizeof frame, &len) == refusal);
}

static void start(void) {
    CHECK(usot_receiver_init(receiver, sizeof receiver, &usot_beacon, 2) == USOT_OK);
    CHECK(usot_receiver_choose_names(receiver, names, 1, 100000) == USOT_OK);
    CHECK(usot_sender_init(sender, sizeof sender, 2) == USOT_OK);
    CHECK(usot_sender_add(sender, names[0], &added) == USOT_OK && added == 0);
}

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

static void what_is_no_instance_is_refused(void) {
    static usot_receiver copied_receiver[USOT_RECEIVER_LEN(2)];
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
    void *odd = (char *)receiver + 1;
    start();
    CHECK(usot_receiver_init(NULL, 999, &usot_beacon, 1) == USOT_ERROR_NULL);
    CHECK(usot_receiver_init((usot_receiver *)odd, 999, &usot_beacon, 1) == USOT_ERROR_MEMORY);
    CHECK(usot_receiver_init(receiver, sizeof receiver, NULL, 1) == USOT_ERROR_NULL);
    receiver_refuses(receiver, USOT_ERROR_UNINITIALISED);
    CHECK(usot_receiver_init(receiver, sizeof receiver, &usot_raw, SIZE_MAX) == USOT_ERROR_FULL);
    CHECK(usot_receiver_init(receiver, sizeof receiver, &usot_link, 2) == USOT_ERROR_MEMORY);
    CHECK(usot_receiver_init(receiver, sizeof receiver, &usot_smooth_raw, 2) == USOT_ERROR_MEMORY);
    CHECK(usot_sender_init(NULL, 999, 1) == USOT_ERROR_NULL);
    CHECK(usot_sender_init(sender, sizeof sender, SIZE_MAX) == USOT_ERROR_FULL);
    CHECK(usot_sender_init_with(sender, sizeof sender, 1, NULL) == USOT_ERROR_NULL);
    sender_refuses(sender, USOT_ERROR_UNINITIALISED);

    // Every length, on the heap, where the sanitizer sees one byte too many.
    for (size_t size = 1; size <= 4096; size++) {
        void *memory = malloc(size);
        usot_result result = usot_sender_init((usot_sender *)memory, size, 2);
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
    CHECK(usot_sender_add(sender, NULL, &added) == USOT_ERROR_NULL);
    CHECK(usot_sender_add(sender, "a", NULL) == USOT_ERROR_NULL);
    CHECK(usot_sender_add(sender, "a", &added) == USOT_OK && added == 1);
    CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, NULL, upright) == USOT_ERROR_NULL);
    CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, metres, NULL) == USOT_ERROR_NULL);
    CHECK(usot_sender_set(sender, 0, NULL) == USOT_ERROR_NULL);
    CHECK(usot_sender_next_frame(sender, NULL, 1, &len) == USOT_ERROR_NULL);
    CHECK(usot_sender_next_frame(sender, frame, 1, NULL) == USOT_ERROR_NULL);
    CHECK(usot_ticker_micros(NULL, 0, &now_us) == USOT_ERROR_NULL);
    CHECK(usot_ticker_millis(&ticker, 0, NULL) == USOT_ERROR_NULL);
}

static void a_refused_choice_leaves_the_earlier_one(void) {
    const char *const empty[] = {""}, *const latin_1[] = {"Kran\xE9"};
    start();
    send_tracked(USOT_AXES_UNREAL, 1000);
    CHECK(usot_receiver_choose_names(receiver, names, 3, 1) == USOT_ERROR_FULL);
    CHECK(usot_receiver_choose_names(receiver, empty, 1, 1) == USOT_ERROR_NAME);
    CHECK(usot_receiver_choose_names(receiver, latin_1, 1, 1) == USOT_ERROR_NAME);
    CHECK(usot_receiver_choose_indices(receiver, indices, 2, true, 1) == USOT_ERROR_INDEX);
    CHECK(usot_receiver_set_smoothing(receiver, 1, 0, 0) == USOT_ERROR_NOT_SMOOTH);
    CHECK(usot_receiver_velocity(receiver, 0, 0, &velocity) == USOT_ERROR_NOT_SMOOTH);
    CHECK(usot_receiver_pose(receiver, 0, 3000, &reading) == USOT_OK && reading.age_us == 2000);

    CHECK(usot_receiver_pose(receiver, 1, 3000, &reading) == USOT_DOUBT_NOT_CHOSEN);
    CHECK(usot_receiver_pose(receiver, 0, 102000, &reading) == USOT_DOUBT_SILENT);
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
    CHECK(usot_sender_add(sender, "b", &added) == USOT_OK);
    CHECK(usot_sender_add(sender, "c", &added) == USOT_ERROR_FULL);
    CHECK(usot_sender_set_tracked(sender, 0, 0, metres, upright) == USOT_ERROR_ARGUMENT);
    CHECK(usot_sender_set_tracked(sender, 0, 1, nowhere, upright) == USOT_ERROR_LOCATION);
    CHECK(usot_sender_set_tracked(sender, 0, 1, metres, zeros) == USOT_ERROR_ORIENTATION);

    CHECK(usot_sender_init_with(sender, sizeof sender, 1, &options) == USOT_OK);
    CHECK(usot_sender_add(sender, "a", &added) == USOT_ERROR_MTU);
    options.mtu = 0;
    options.tolerance_degrees = 0.00001;
    CHECK(usot_sender_init_with(sender, sizeof sender, 1, &options) == USOT_OK);
    CHECK(usot_sender_add(sender, "a", &added) == USOT_ERROR_TOLERANCE);
}

static void each_of_the_axes_reaches_unreal(void) {
    const int64_t expected[3][3] = {
        {1000000, 2000000, 500000}, {1000000, -2000000, 500000}, {-500000, 1000000, 2000000}};
    for (uint32_t axes = USOT_AXES_UNREAL; axes <= USOT_AXES_RIGHT_HANDED_Y_UP; axes++) {
        start();
        send_tracked(axes, 0);
        CHECK(usot_receiver_pose(receiver, 0, 0, &reading) == USOT_OK);
        CHECK(memcmp(reading.micrometres, expected[axes - 1], sizeof expected[0]) == 0);
    }
}

static void a_short_buffer_loses_nothing(void) {
    start();
    CHECK(usot_sender_set_tracked(sender, 0, USOT_AXES_UNREAL, metres, upright) == USOT_OK);
    CHECK(usot_sender_next_frame(sender, frame, sizeof frame, &len) == USOT_EMPTY);
    CHECK(usot_sender_sample(sender, 0) == USOT_OK);
    len = 999;
    CHECK(usot_sender_next_frame(sender, frame, 4, &len) == USOT_ERROR_BUFFER && len == 999);
    CHECK(pass_on(0) == 2 && usot_receiver_pose(receiver, 0, 0, &reading) == USOT_OK);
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

static void ticks_wrap(void) {
    usot_ticker micros = {0}, millis = {0};
    uint64_t before = 0, after = 0;
    CHECK(usot_ticker_micros(&micros, UINT32_MAX, &before) == USOT_OK);
    CHECK(usot_ticker_micros(&micros, 4, &after) == USOT_OK && after - before == 5);
    CHECK(usot_ticker_millis(&millis, UINT32_MAX, &before) == USOT_OK);
    CHECK(usot_ticker_millis(&millis, 4, &after) == USOT_OK && after - before == 5000);
}

static void each_result_has_its_own_text(void) {
    for (int a = USOT_ERROR_ARGUMENT - 1; a <= USOT_DOUBT_NOT_CHOSEN; a++)
        for (int b = a + 1; b <= USOT_DOUBT_NOT_CHOSEN; b++)
            CHECK(strcmp(usot_result_text(a), usot_result_text(b)) != 0);
}

int main(void) {
    what_is_no_instance_is_refused();
    memory_is_checked();
    null_arguments_are_refused();
    a_refused_choice_leaves_the_earlier_one();
    a_sender_names_what_it_refuses();
    each_of_the_axes_reaches_unreal();
    a_short_buffer_loses_nothing();
    a_late_receiver_asks_for_a_refresh();
    ticks_wrap();
    each_result_has_its_own_text();
    return 0;
}
