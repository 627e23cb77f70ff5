/* MAVLink 2 on a device, as small as it goes: one channel, one message and signing only if it is asked for. */

#define MAVLINK_COMM_NUM_BUFFERS 1
#ifdef SIGNED
#define MAVLINK_MAX_SIGNING_STREAMS 32
#else
#define MAVLINK_NO_SIGN_PACKET
#define MAVLINK_NO_SIGNATURE_CHECK
#endif
#define MAVLINK_MESSAGE_CRCS {{102, 158, 32, 117, 0, 0, 0}}
#include "common/mavlink.h"

struct estimate {
    uint64_t usec;
    float metres[3];
    float angles[3];
};

/* With a key of zeros. Each actor is a component, and so a stream of its own. */
void estimate_sign(void) {
    static mavlink_signing_t signing;
    static mavlink_signing_streams_t streams;
    mavlink_status_t *status = mavlink_get_channel_status(MAVLINK_COMM_0);
    signing.flags = MAVLINK_SIGNING_FLAG_SIGN_OUTGOING;
    status->signing = &signing;
    status->signing_streams = &streams;
}

size_t estimate_send(uint8_t actor, const struct estimate *it, uint8_t frame[static MAVLINK_MAX_PACKET_LEN]) {
    static const float no_covariance[21];
    mavlink_message_t message;
    mavlink_msg_vision_position_estimate_pack(1, actor, &message, it->usec, it->metres[0], it->metres[1], it->metres[2],
                                              it->angles[0], it->angles[1], it->angles[2], no_covariance, 0);
    return mavlink_msg_to_send_buffer(frame, &message);
}

void estimate_receive(const uint8_t *bytes, size_t len, struct estimate *latest, size_t first, size_t actors) {
    mavlink_message_t message;
    for (size_t at = 0; at < len; at++) {
        if (mavlink_parse_char(MAVLINK_COMM_0, bytes[at], &message, NULL) &&
            message.msgid == MAVLINK_MSG_ID_VISION_POSITION_ESTIMATE && message.compid - first < actors) {
            mavlink_vision_position_estimate_t it;
            mavlink_msg_vision_position_estimate_decode(&message, &it);
            latest[message.compid - first] = (struct estimate){it.usec, {it.x, it.y, it.z}, {it.roll, it.pitch, it.yaw}};
        }
    }
}
