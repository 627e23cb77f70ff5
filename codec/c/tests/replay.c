// Makes the calls that examples/transcript.rs made in Rust, and expects its answers, bit for bit.

#include <string.h>

#include "check.h"
#include "usot.h"

#define ACTORS 8
#define PATIENCE_US 100000
#define GET(value) CHECK(fread(&(value), sizeof(value), 1, stdin) == 1)
#define EXPECT(value) CHECK(comes_next(&(value), sizeof(value)))

// On the heap and no longer than the macros say, so that the sanitizer sees any overrun.
static usot_receiver *latest, *smooth;
static usot_sender *sender;
static unsigned long poses, proofs, doubts, frames;

static bool comes_next(const void *bytes, size_t len) {
    for (size_t n = 0; n < len; n++)
        if (getchar() != ((const uint8_t *)bytes)[n]) return false;
    return true;
}

// A processor with no floating point makes a quaternion in integers, which round another way.
static void expect_turn(const float *found, size_t count, float rounding) {
#ifndef __riscv_float_abi_soft
    rounding = 0;
#endif
    for (float part; count-- > 0; found++) {
        GET(part);
        CHECK(*found - part <= rounding && part - *found <= rounding);
    }
}

// Says whether there was a frame.
static bool expect_frame(usot_result result, const uint8_t *frame, const size_t *len) {
    const uint32_t found = result == USOT_OK ? (uint32_t)*len : 0;
    CHECK(result == USOT_OK || result == USOT_EMPTY);
    EXPECT(found);
    CHECK(comes_next(frame, found));
    return found > 0;
}

static usot_receiver *new_receiver(const usot_wire *wire, size_t len, const char *const *names) {
    const uint16_t indices[ACTORS] = {0, 1, 2, 3, 4, 5, 6, 7};
    usot_receiver *it = malloc(len * sizeof *it);
    CHECK(usot_receiver_init(it, len * sizeof *it, wire, ACTORS) == USOT_OK);
    CHECK((names
               ? usot_receiver_choose_names(it, names, ACTORS, PATIENCE_US)
               : usot_receiver_choose_indices(it, indices, ACTORS, true, PATIENCE_US)) == USOT_OK);
    CHECK(usot_receiver_set_seed(it, 5) == USOT_OK);
    CHECK(usot_receiver_set_timing(it, false, 11000, 300) == USOT_OK);
    return it;
}

static void end(void) {
    free(latest);
    free(smooth);
    free(sender);
}

static void begin(void) {
    const usot_wire *wires[][2] = {{&usot_beacon, &usot_smooth_beacon},
                                   {&usot_link, &usot_smooth_link},
                                   {&usot_raw, &usot_smooth_raw}};
    const char *const names[ACTORS] = {"Actor_0", "Actor_1", "Actor_2", "Actor_3",
                                       "Actor_4", "Actor_5", "Actor_6", "Actor_7"};
    const usot_sender_options options = {.run = 9, .mtu = 64, .refresh_samples = 15};
    uint8_t number;
    GET(number);
    const size_t link = number == 1 ? USOT_LINK_LEN(ACTORS) : 0;
    const char *const *chosen = number == 0 ? names : NULL;

    end();
    latest = new_receiver(wires[number][0], USOT_RECEIVER_LEN(ACTORS) + link, chosen);
    smooth = new_receiver(wires[number][1], USOT_SMOOTH_RECEIVER_LEN(ACTORS) + link, chosen);
    CHECK(usot_receiver_set_smoothing(smooth, 30000, 20000, 58) == USOT_OK);
    const size_t size = USOT_SENDER_LEN(ACTORS) * sizeof *sender;
    sender = malloc(size);
    CHECK(usot_sender_init_with(sender, size, ACTORS, &options) == USOT_OK);
    for (uint16_t n = 0, index; n < ACTORS; n++)
        CHECK(usot_sender_add(sender, names[n], &index) == USOT_OK && index == n);
}

static uint8_t *new_bytes(uint32_t *count) {
    GET(*count);
    uint8_t *bytes = malloc(*count);
    CHECK(fread(bytes, 1, *count, stdin) == *count);
    return bytes;
}

static void receive(void) {
    uint64_t now_us;
    uint32_t count;
    GET(now_us);
    uint8_t *bytes = new_bytes(&count);
    CHECK(usot_receiver_receive(latest, bytes, count, now_us) == USOT_OK);
    CHECK(usot_receiver_receive(smooth, bytes, count, now_us) == USOT_OK);
    free(bytes);

    usot_stats stats;
    uint8_t request[USOT_REQUEST_BYTES];
    size_t len;
    CHECK(usot_receiver_stats(latest, &stats) == USOT_OK);
    EXPECT(stats);
    while (expect_frame(usot_receiver_next_request(latest, request, sizeof request, &len), request,
                        &len))
        frames++;
}

static void expect_reading(const usot_receiver *receiver, size_t place, uint64_t now_us) {
    usot_reading reading;
    usot_pose pose;
    const usot_result result = usot_receiver_pose(receiver, place, now_us, &reading);
    CHECK(usot_receiver_unreal_pose(receiver, place, now_us, &pose) == result);
    EXPECT(result);
    ++*(result == USOT_OK ? &poses : &doubts);
    if (result != USOT_OK) return;
    EXPECT(reading.micrometres);
    expect_turn(reading.quaternion, 4, 1e-6f);
    EXPECT(reading.time_us);
    EXPECT(reading.age_us);
    EXPECT(reading.jumps);
    EXPECT(reading.basis);
    EXPECT(reading.proved);
    EXPECT(reading.sender_us);
    proofs += reading.proved;
    EXPECT(pose.location);
    expect_turn(pose.rotation, 3, 0.01f);
}

static void ask(void) {
    uint64_t now_us;
    uint16_t place;
    usot_velocity velocity;
    GET(now_us);
    GET(place);
    expect_reading(latest, place, now_us);
    expect_reading(smooth, place, now_us);
    const usot_result result = usot_receiver_velocity(smooth, place, now_us, &velocity);
    EXPECT(result);
    if (result == USOT_OK) EXPECT(velocity);
}

static void set(void) {
    uint16_t index;
    usot_pose pose;
    GET(index);
    GET(pose.location);
    GET(pose.rotation);
    CHECK(usot_sender_set(sender, index, &pose) == USOT_OK);
}

static void tell(usot_result (*call)(usot_sender *, uint16_t)) {
    uint16_t index;
    GET(index);
    CHECK(call(sender, index) == USOT_OK);
}

static void receive_back(void) {
    uint64_t now_us;
    uint32_t count;
    GET(now_us);
    uint8_t *bytes = new_bytes(&count);
    CHECK(usot_sender_receive(sender, bytes, count, now_us) == USOT_OK);
    free(bytes);
}

static void sample(bool is_captured) {
    uint64_t now_us, captured_us;
    uint8_t frame[64];
    size_t len;
    GET(now_us);
    if (is_captured) {
        GET(captured_us);
        CHECK(usot_sender_sample_captured(sender, captured_us, now_us) == USOT_OK);
    } else {
        CHECK(usot_sender_sample(sender, now_us) == USOT_OK);
    }
    while (expect_frame(usot_sender_next_frame(sender, frame, sizeof frame, &len), frame, &len))
        frames++;
}

int main(void) {
    for (int call; (call = getchar()) != EOF;) {
        switch (call) {
        case 'N': begin(); break;
        case 'R': receive(); break;
        case 'P': ask(); break;
        case 'S': set(); break;
        case 'W': tell(usot_sender_withdraw); break;
        case 'K': tell(usot_sender_keep); break;
        case 'B': receive_back(); break;
        case 'T': sample(false); break;
        case 'C': sample(true); break;
        default: CHECK(call == 'J' && usot_sender_jump(sender) == USOT_OK);
        }
    }
    end();
    CHECK(poses > proofs && proofs > 0 && doubts > 0 && frames > 0);
    printf("C and Rust agree on %lu poses, %lu of them proved, %lu doubts and %lu frames\n", poses,
           proofs, doubts, frames);
    return 0;
}
