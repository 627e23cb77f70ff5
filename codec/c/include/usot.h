// usot: ask for an actor by name, and get its true pose with its age, or the reason why not.
//
// This file is generated from the comments and signatures of the crate usot-c. It is C99 and C++11.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// FOLLOWING
//
//     static usot_receiver receiver[USOT_RECEIVER_LEN(1)];
//     const char *const names[] = {"Crane"};
//     usot_tracked crane;
//     uint8_t bytes[64];
//
//     usot_receiver_init(receiver, sizeof receiver, &usot_beacon, 1);
//     usot_receiver_choose_names(receiver, names, 1, 250000);
//     usot_receiver_set_seed(receiver, random_number());
//     for (;;) {
//         size_t len = read_uart(bytes, sizeof bytes);
//         usot_receiver_receive(receiver, bytes, len, now_us());
//         if (usot_receiver_next_request(receiver, bytes, sizeof bytes, &len) == USOT_OK)
//             write_uart(bytes, len);
//         if (usot_receiver_tracked(receiver, 0, USOT_AXES_UNREAL, now_us(), &crane) == USOT_OK)
//             aim_at(crane.metres);
//         else stop();
//     }
//
// To feed it: usot relay --actor Crane -o serial:/dev/ttyACM0
//
// read_uart() must return when nothing comes, or the loop cannot stop the motor.
//
// A pose that it gives was that actor's pose at the time that it states, within the wire's
// tolerance, and that time is no further back than your patience. It gets by itself through a late
// join, loss, doubled and late messages, a new catalog and a sender that starts again.
//
// What goes back are pings, which prove each age. With no way back, leave out the request and the
// seed. A delay that every message has had then cannot be seen: usot_receiver_set_timing states it.
//
// SENDING
//
//     static usot_sender sender[USOT_SENDER_LEN(1)];
//     float metres[3], quaternion[4];
//     uint8_t frame[USOT_FRAME_BYTES];
//     uint16_t head;
//
//     usot_sender_init(sender, sizeof sender, 1, random_number());
//     usot_sender_add(sender, "head", &head);
//     for (;;) {
//         wait_for_tick();
//         size_t len = read_uart(frame, sizeof frame);
//         usot_sender_receive(sender, frame, len, now_us());
//         if (read_tracker(metres, quaternion))
//             usot_sender_set_tracked(sender, head, USOT_AXES_RIGHT_HANDED_Z_UP, metres, quaternion);
//         else usot_sender_withdraw(sender, head);
//         usot_sender_sample(sender, now_us());
//         while (usot_sender_next_frame(sender, frame, sizeof frame, &len) == USOT_OK)
//             write_uart(frame, len);
//     }
//
// To see it: usot watch serial:/dev/ttyACM0 --actor head
//
// CONVENTIONS
//
// Linking   Link your processor's libusot.a with --gc-sections, to pay only for what you call. On
//           bare metal it needs no other library.
// Results   Each call returns a usot_result, and writes its outputs only on USOT_OK. None blocks,
//           allocates or aborts.
// Memory    An instance is your array, and there is nothing to free. It points into itself, so it
//           cannot be copied or moved. An array of zeros is refused as not initialised.
// Pointers  Null is refused, unless it points to no items. Any other pointer must be valid for
//           what the call reads or writes. Only an instance's is kept after the call.
// Threads   There is no global state. Calls on one instance must not overlap, so let an interrupt
//           fill a queue, and call from one loop.
// Time      `now_us` is microseconds on any clock of yours that keeps running and does not go back.
//           A usot_ticker makes it of a tick that wraps.

#ifndef USOT_H
#define USOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The length of an array of usot_receiver that can follow `actors` actors.
#define USOT_RECEIVER_LEN(actors) ((USOT_RECEIVER_BYTES + USOT_RECEIVER_ACTOR_BYTES * (actors)) / 8)

// The same for a usot_smooth_ wire.
#define USOT_SMOOTH_RECEIVER_LEN(actors) \
    ((USOT_RECEIVER_BYTES + USOT_SMOOTH_ACTOR_BYTES * (actors)) / 8)

// What to add to either for the link. `sent` counts all the actors that are sent, chosen or not.
#define USOT_LINK_LEN(sent) ((USOT_LINK_BYTES + USOT_LINK_ACTOR_BYTES * (sent)) / 8)

// The length of an array of usot_sender for `actors` actors.
#define USOT_SENDER_LEN(actors) ((USOT_SENDER_BYTES + USOT_SENDER_ACTOR_BYTES * (actors)) / 8)

// The release that this header belongs to. Link the library of the same release.
#define USOT_VERSION_MAJOR 0

#define USOT_VERSION_MINOR 2

#define USOT_VERSION_PATCH 0

// The bytes that a receiver needs whatever it follows. The `_LEN` macros add these figures up.
#define USOT_RECEIVER_BYTES 1024

// For each actor that it can follow.
#define USOT_RECEIVER_ACTOR_BYTES 120

// The same, if it smooths.
#define USOT_SMOOTH_ACTOR_BYTES 632

// What the link adds.
#define USOT_LINK_BYTES 704

// And for each actor that is sent on it.
#define USOT_LINK_ACTOR_BYTES 64

// The most bytes in a request.
#define USOT_REQUEST_BYTES 32

// The bytes that a sender needs whatever it sends.
#define USOT_SENDER_BYTES 664

// For each actor, with its name.
#define USOT_SENDER_ACTOR_BYTES 96

// The most bytes in a frame.
#define USOT_FRAME_BYTES 256

// For `refresh_samples`.
#define USOT_NEVER 65535

// The bytes of a key, as `usot keygen --print c` gives them.
#define USOT_KEY_BYTES 16

// What every call returns. Above zero there is nothing to give just now, and below zero the call
// was wrong. A later release may add values, so act on a pose only after `USOT_OK`.
enum usot_result
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It is done, and the outputs are written.
  USOT_OK = 0,
  // There is no frame to send.
  USOT_EMPTY = 1,
  // Nothing that can be read has come within the patience.
  USOT_DOUBT_SILENT = 2,
  // Messages come, but they have waited on the way for too long, or the sender's clock is slow or
  // stands still.
  USOT_DOUBT_LATE = 3,
  // The latest news of this actor was lost. It passes with its next move or refresh.
  USOT_DOUBT_LOST = 4,
  // The sender has given no pose for this actor yet.
  USOT_DOUBT_UNKNOWN = 5,
  // The sender has not said this name. If that lasts, check the spelling.
  USOT_DOUBT_UNNAMED = 6,
  // The sender has no pose for this actor, as when a tracker is covered.
  USOT_DOUBT_WITHDRAWN = 7,
  // The sender's catalog has ended, as when play starts, and the next has not begun.
  USOT_DOUBT_RESET = 8,
  // A new catalog has given out the indices anew. It lasts until you choose again.
  USOT_DOUBT_REINDEXED = 9,
  // The link has more actors than `USOT_LINK_LEN` made room for.
  USOT_DOUBT_CAPACITY = 10,
  // No actor was chosen at this place.
  USOT_DOUBT_NOT_CHOSEN = 11,
  // The sender has only just been heard, and what has come may be a backlog. It passes once
  // samples have kept their own pace for 0.2 s.
  USOT_DOUBT_STARTING = 12,
  // The sender answers pings, and no answer comes.
  USOT_DOUBT_UNANSWERED = 13,
  // Two senders claim the actor. It passes 3 s after one stops, or half a second after a reboot.
  USOT_DOUBT_RIVAL = 14,
  // Frames come, and none has this receiver's key.
  USOT_DOUBT_WRONG_KEY = 15,
  // A pointer is null.
  USOT_ERROR_NULL = -1,
  // The instance was never initialised, or is a copy of one.
  USOT_ERROR_UNINITIALISED = -2,
  // The memory is too small, or is not aligned.
  USOT_ERROR_MEMORY = -3,
  // The frame is longer than the buffer. It is kept for the next call.
  USOT_ERROR_BUFFER = -4,
  // There are more actors, or longer names, than there is room for. No instance holds more than
  // 16,384 actors.
  USOT_ERROR_FULL = -5,
  // A name is not UTF-8, or has more than 255 bytes, or is chosen and empty.
  USOT_ERROR_NAME = -6,
  // Another actor has this name.
  USOT_ERROR_NAME_TWICE = -7,
  // Raw USOT carries no names.
  USOT_ERROR_NO_NAMES = -8,
  // No actor can have this index, or the sender has added none at it.
  USOT_ERROR_INDEX = -9,
  // The receiver's wire is not a `usot_smooth_` one.
  USOT_ERROR_NOT_SMOOTH = -10,
  // A coordinate is not a number, or is beyond ten million kilometres.
  USOT_ERROR_LOCATION = -11,
  // An angle is not finite, or the quaternion's length is nowhere near 1.
  USOT_ERROR_ORIENTATION = -12,
  // The `mtu` is below 32, or too small for a pose so far from the origin.
  USOT_ERROR_MTU = -13,
  // A tolerance is below 0.0002, or is not finite.
  USOT_ERROR_TOLERANCE = -14,
  // Some other argument has no meaning.
  USOT_ERROR_ARGUMENT = -15,
  // A sender's `run` is 0.
  USOT_ERROR_NO_RUN = -16,
  // The receiver's wire is not a `usot_keyed_` one.
  USOT_ERROR_NOT_KEYED = -17,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum usot_result usot_result;
#else
typedef int32_t usot_result;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a reading came about.
enum usot_basis
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The sender vouched for it.
  USOT_BASIS_SAMPLED = 0,
  // It lies between two samples.
  USOT_BASIS_INTERPOLATED = 1,
  // It goes on from the last samples.
  USOT_BASIS_PREDICTED = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum usot_basis usot_basis;
#else
typedef uint8_t usot_basis;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which way a device's X, Y and Z point.
enum usot_axes
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Forward, right and up, which is left-handed.
  USOT_AXES_UNREAL = 1,
  // Forward, left and up, as in ROS.
  USOT_AXES_RIGHT_HANDED_Z_UP = 2,
  // Right, up and back, as in OpenXR and glTF.
  USOT_AXES_RIGHT_HANDED_Y_UP = 3,
  // Forward, right and down, as in PX4 and ArduPilot.
  USOT_AXES_FORWARD_RIGHT_DOWN = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum usot_axes usot_axes;
#else
typedef uint32_t usot_axes;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a receiver reads, and whether it smooths. A program links only those that it names.
typedef struct usot_wire usot_wire;

// A receiver is an array of these, whose length `USOT_RECEIVER_LEN` gives.
typedef struct usot_receiver {
  // The library's own.
  uint64_t hidden;
} usot_receiver;

// A pose that can be acted on, in Unreal's left-handed axes: X forward, Y right and Z up.
typedef struct usot_reading {
  // X, Y and Z. Beyond eleven million kilometres all are `INT64_MAX`.
  int64_t micrometres[3];
  // X, Y, Z and W of a unit quaternion, as in Unreal's `FQuat`. Its sign may change from one
  // reading to the next.
  float quaternion[4];
  // When the actor had this pose, on your clock.
  uint64_t time_us;
  // How long ago that was. For a prediction, it is the age of the last sample.
  uint32_t age_us;
  // A count that wraps. If it is not that of your last reading, the actor has jumped, and did not
  // travel from there to here.
  uint16_t jumps;
  // Whether it was sampled, interpolated or predicted.
  usot_basis basis;
  // Whether pings have proved that the pose is no older, all the way from its sampling. If not, a
  // delay that every message has had is left out of the age. An editor answers no pings, so for
  // its poses this is false, though a delay after the relay does count.
  bool proved;
  // The sender's clock when the actor had this pose, from any start. It is the same each time that
  // one sample is read, and rises from one to the next, until `jumps` changes. A filter fuses a
  // reading only if one of the two has changed.
  int64_t sender_us;
} usot_reading;

// The same in a device's own terms.
typedef struct usot_tracked {
  // X, Y and Z.
  float metres[3];
  // X, Y, Z and W. This and the rest are as in `usot_reading`.
  float quaternion[4];
  uint32_t age_us;
  uint64_t time_us;
  int64_t sender_us;
  uint16_t jumps;
  usot_basis basis;
  bool proved;
} usot_tracked;

// A pose as Unreal's editor shows it.
typedef struct usot_pose {
  // X, Y and Z, in centimetres.
  double location[3];
  // Roll, pitch and yaw, in degrees.
  float rotation[3];
} usot_pose;

// How fast an actor moves, in Unreal's axes.
typedef struct usot_velocity {
  // Centimetres a second.
  float linear[3];
  // Degrees a second about the level's X, Y and Z. About Z it is positive while the yaw rises.
  float angular[3];
} usot_velocity;

// The same in a device's own axes.
typedef struct usot_tracked_velocity {
  // Along its X, Y and Z.
  float metres_a_second[3];
  // About those axes of the world. Right-handed ones keep the right-hand rule.
  float radians_a_second[3];
} usot_tracked_velocity;

// What has become of a receiver's input. The counts wrap.
typedef struct usot_stats {
  // Packets, and frames of poses, that were believed.
  uint32_t messages;
  // Those that were passed over, as doubled, late or another sender's.
  uint32_t strays;
  // Runs of damage or loss.
  uint32_t faults;
} usot_stats;

// A sender is an array of these, whose length `USOT_SENDER_LEN` gives.
typedef struct usot_sender {
  // The library's own.
  uint64_t hidden;
} usot_sender;

// How a sender trades size against precision and recovery. A field that is 0 has its default,
// except `run`.
typedef struct usot_sender_options {
  // How far each coordinate may be off. The default is 0.01, and the finest 0.0002.
  double tolerance_centimetres;
  // The same for the angle between the orientations.
  double tolerance_degrees;
  // As for `usot_sender_init`. It has no default.
  uint32_t run;
  // The most bytes in a frame, at least 32. The default is 250, which ESP-NOW and LoRa take.
  uint16_t mtu;
  // Each name and pose is repeated once in this many samples, for a receiver that joins late or
  // has missed a move, or `USOT_NEVER`. The default is 60.
  uint16_t refresh_samples;
} usot_sender_options;

// Makes `now_us` of a 32-bit tick that wraps. It starts as zeros. Give it ticks of one counter, in
// order, and at least one for each lap: 71 minutes of microseconds, or 49 days of milliseconds.
typedef struct usot_ticker {
  // The library's own.
  uint64_t hidden;
} usot_ticker;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The beacon, for radios and noise. It has names and checksums, and each frame stands alone.
extern const struct usot_wire usot_beacon;

// The link, which is the smallest, for clean cables. Its receiver also needs `USOT_LINK_LEN`.
extern const struct usot_wire usot_link;

// USOT as an editor sends it. It has no names and no checksum, so some damage passes for a pose:
// use it on a wire that checks its bytes, such as USB or TCP.
extern const struct usot_wire usot_raw;

// The beacon, for a receiver that interpolates and predicts. It needs `USOT_SMOOTH_RECEIVER_LEN`.
extern const struct usot_wire usot_smooth_beacon;

// The same for the link.
extern const struct usot_wire usot_smooth_link;

// The same for raw USOT.
extern const struct usot_wire usot_smooth_raw;

// The beacon with a key. Nothing counts until `usot_receiver_set_key` has been called.
extern const struct usot_wire usot_keyed_beacon;

// The same for the link.
extern const struct usot_wire usot_keyed_link;

// The same for a receiver of the beacon that smooths.
extern const struct usot_wire usot_keyed_smooth_beacon;

// And for one of the link.
extern const struct usot_wire usot_keyed_smooth_link;

// Makes `size` bytes a receiver of `wire` for up to `actors` actors, with none chosen. It may be
// called again, to start afresh. After an error the receiver is not initialised.
usot_result usot_receiver_init(struct usot_receiver *receiver,
                               size_t size,
                               const struct usot_wire *wire,
                               size_t actors);

// Follows the actors that the sender gives exactly these names, each at its place in the list. The
// names need not outlive the call. After an error the earlier choice stands.
//
// No pose older than `patience_us` is given. Allow a few of the sender's periods: 100000 rides out
// two lost messages at 30 Hz.
usot_result usot_receiver_choose_names(struct usot_receiver *receiver,
                                       const char *const *names,
                                       size_t count,
                                       uint32_t patience_us);

// The same by index, which is the only way on raw USOT.
//
// An editor gives its indices out anew with each catalog, as when play starts, and the answer is
// then `USOT_DOUBT_REINDEXED`. Pass `are_stable` only if the sender keeps each actor at its index,
// as `usot relay --actor` does.
usot_result usot_receiver_choose_indices(struct usot_receiver *receiver,
                                         const uint16_t *indices,
                                         size_t count,
                                         bool are_stable,
                                         uint32_t patience_us);

// Gives it a number that is new at each boot, and that no other receiver has, to make its pings
// of. Without one they are made of the time, in which two like devices could agree.
usot_result usot_receiver_set_seed(struct usot_receiver *receiver, uint32_t seed);

// Gives the receiver of a `usot_keyed_` wire its key. Only frames with that key's tag then count, and
// only once a ping has shown that they are fresh. So what `usot_receiver_next_request` gives must
// reach the sender, unless the wire is declared one-way.
//
// `seed` is as for `usot_receiver_set_seed`. If it is the same at two boots, a capture of the first
// steers the second.
usot_result usot_receiver_set_key(struct usot_receiver *receiver,
                                  const uint8_t key[16],
                                  uint32_t seed);

// Says what is known of the wire and the clocks. At first all three are 0.
//
// - `is_one_way` sends no pings, and takes ages that are not proved. It is for a wire that takes
//   what is sent back and loses it, such as a bridge that goes one way.
// - `drift_ppm` is how far the two clocks may differ, up to 100000. 0 stands for 500, which suits
//   two crystals. An RC oscillator needs about 10000.
// - `latency_us` is the delay that every message has, which a wire that goes one way cannot show.
//   It is added to each age that no ping bounds.
usot_result usot_receiver_set_timing(struct usot_receiver *receiver,
                                     bool is_one_way,
                                     uint32_t drift_ppm,
                                     uint32_t latency_us);

// Takes bytes in any pieces, or a datagram. `now_us` is when they came, or later. Damage is no
// error: it is counted, and what it cost becomes a doubt.
usot_result usot_receiver_receive(struct usot_receiver *receiver,
                                  const uint8_t *bytes,
                                  size_t len,
                                  uint64_t now_us);

// The pose of the actor at `place` in the choice, or a `USOT_DOUBT_`: then stop, or hold still.
usot_result usot_receiver_pose(const struct usot_receiver *receiver,
                               size_t place,
                               uint64_t now_us,
                               struct usot_reading *reading);

// The same pose in `float` metres, in one of the `usot_axes`. It uses no floating-point arithmetic.
usot_result usot_receiver_tracked(const struct usot_receiver *receiver,
                                  size_t place,
                                  uint32_t axes,
                                  uint64_t now_us,
                                  struct usot_tracked *tracked);

// The same pose in centimetres and degrees. This links trigonometry in `double`.
usot_result usot_receiver_unreal_pose(const struct usot_receiver *receiver,
                                      size_t place,
                                      uint64_t now_us,
                                      struct usot_pose *pose);

// Says which instant a smooth receiver answers for. With all three at 0, as at first, it is the
// latest sample.
//
// - `delay_us` plays the motion this far behind, between samples. Two sample periods ride out
//   jitter and one lost message. It counts as age, so keep it below the patience.
// - `prediction_us` carries the motion on for at most this long where there is no sample yet.
// - A move faster than `top_speed`, in centimetres a second, is a jump. 0 is no limit.
usot_result usot_receiver_set_smoothing(struct usot_receiver *receiver,
                                        uint32_t delay_us,
                                        uint32_t prediction_us,
                                        uint32_t top_speed);

// How fast an actor of a smooth receiver moved at that instant, or a `USOT_DOUBT_`. It is zero at
// rest, and right after a jump.
usot_result usot_receiver_velocity(const struct usot_receiver *receiver,
                                   size_t place,
                                   uint64_t now_us,
                                   struct usot_velocity *velocity);

// The same in metres and radians, in one of the `usot_axes`.
usot_result usot_receiver_tracked_velocity(const struct usot_receiver *receiver,
                                           size_t place,
                                           uint32_t axes,
                                           uint64_t now_us,
                                           struct usot_tracked_velocity *velocity);

// Takes a frame of `*len` bytes to send back, or is `USOT_EMPTY`: a ping, whose answer proves each
// age, or a request for a refresh. `USOT_REQUEST_BYTES` always hold it.
//
// Call it after each `usot_receiver_receive`, or never if there is no way back. Once it has been
// called, a sender that answers pings gives no pose until it has. A program that never calls it
// links none of this.
usot_result usot_receiver_next_request(struct usot_receiver *receiver,
                                       uint8_t *buffer,
                                       size_t capacity,
                                       size_t *len);

// What has become of the input so far.
usot_result usot_receiver_stats(const struct usot_receiver *receiver, struct usot_stats *stats);

// A sentence for people about any `usot_result`. It is never null, and is not to be freed.
const char *usot_result_text(int32_t result);

// Makes `size` bytes a sender of the beacon for up to `actors` actors, with none added. It may be
// called again, to start afresh. After an error the sender is not initialised.
//
// `run` is a number other than 0 that no other sender has, and that this one has not had before.
// Take a random one at each boot: it is how receivers tell a reboot from an echo or a twin.
usot_result usot_sender_init(struct usot_sender *sender, size_t size, size_t actors, uint32_t run);

// The same with options. An `mtu` or a tolerance that cannot work is refused by `usot_sender_add`.
usot_result usot_sender_init_with(struct usot_sender *sender,
                                  size_t size,
                                  size_t actors,
                                  const struct usot_sender_options *options);

// Gives every frame from now on this key's tag, and hears no frame without one. Call it before the
// first pose is set. A keyed receiver needs this sender to answer, through `usot_sender_receive`.
usot_result usot_sender_set_key(struct usot_sender *sender, const uint8_t key[16]);

// How many frames have come back with another key, or with none. If it rises, and receivers have no
// poses, their key is not this one. It wraps.
usot_result usot_sender_wrong_keys(struct usot_sender *sender, uint16_t *count);

// Adds an actor with no pose, and gives its index: they count up from 0. The name is copied. With
// an empty one, the actor has only its index. The names share 32 bytes for each of `actors`, so
// make room for more actors if yours are longer.
usot_result usot_sender_add(struct usot_sender *sender, const char *name, uint16_t *index);

// Gives an actor's pose as a tracker has it: X, Y and Z in `metres`, and X, Y, Z and W of a
// `quaternion`, in one of the `usot_axes`. It uses no floating-point arithmetic.
//
// If the numbers are refused, nothing is said of the actor until it has another pose, so it ages
// at the receivers.
usot_result usot_sender_set_tracked(struct usot_sender *sender,
                                    uint16_t index,
                                    uint32_t axes,
                                    const float metres[3],
                                    const float quaternion[4]);

// The same for a pose as Unreal has it. This links some arithmetic in `double`.
usot_result usot_sender_set(struct usot_sender *sender,
                            uint16_t index,
                            const struct usot_pose *pose);

// Says that an actor is still as it was last set. A pose counts for one sample only, so without
// this or a new pose the actor ages at the receivers.
usot_result usot_sender_keep(struct usot_sender *sender, uint16_t index);

// Tells the receivers that there is no pose for an actor, until it is set again.
usot_result usot_sender_withdraw(struct usot_sender *sender, uint16_t index);

// Tells the receivers that no actor travelled to its next pose, as after a new calibration.
usot_result usot_sender_jump(struct usot_sender *sender);

// Takes what has come back, which may be nothing, and answers pings and requests for a refresh.
// `now_us` is on the clock of the samples, and is read after the bytes.
//
// The first call tells receivers that this sender answers, so they then wait for it to. With no way
// back, never call it, and none of this is linked.
usot_result usot_sender_receive(struct usot_sender *sender,
                                const uint8_t *bytes,
                                size_t len,
                                uint64_t now_us);

// Says that the actors that have been set or kept since the last sample were so at `now_us`, and
// makes frames due. Call it at a steady rate of up to 5 kHz, also while nothing moves. A clock that
// stands still vouches for nothing.
usot_result usot_sender_sample(struct usot_sender *sender, uint64_t now_us);

// The same for poses that were captured earlier, so that the tracker's own latency counts as age.
// Use it for every sample or for none.
usot_result usot_sender_sample_captured(struct usot_sender *sender,
                                        uint64_t captured_us,
                                        uint64_t now_us);

// Repeats every name and pose, for a receiver that has just connected. `usot_sender_receive` does
// so when it is asked to.
usot_result usot_sender_refresh(struct usot_sender *sender);

// Takes the next frame, of `*len` bytes, or is `USOT_EMPTY`. A frame is one datagram, or goes on a
// serial line as it is. A buffer of the `mtu`, or of `USOT_FRAME_BYTES`, always holds it.
//
// Call it when the wire can take a frame. On a wire too thin for everything the actors then take
// turns, each with its latest sample.
usot_result usot_sender_next_frame(struct usot_sender *sender,
                                   uint8_t *buffer,
                                   size_t capacity,
                                   size_t *len);

// The time at which a counter of microseconds shows `tick`.
usot_result usot_ticker_micros(struct usot_ticker *ticker, uint32_t tick, uint64_t *now_us);

// The time at which a counter of milliseconds shows `tick`.
usot_result usot_ticker_millis(struct usot_ticker *ticker, uint32_t tick, uint64_t *now_us);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* USOT_H */
