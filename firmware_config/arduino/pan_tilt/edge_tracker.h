/* Receiver for edge-tracker's serial lines, version 1. C99 or C++, with no blocking, no heap and no floats.
 *
 *     static EdgeReceiver receiver;   // must start as zeros
 *     if (edge_receive(&receiver, byte, millis()) == EDGE_TRACK && edge_is_fresh(&receiver.track, millis(), 200)) ...
 *
 * Give it each byte soon after it arrives: time spent in a buffer on this side is not counted in a record's age.
 */
#ifndef EDGE_TRACKER_H
#define EDGE_TRACKER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define EDGE_VERSION 1

typedef enum { EDGE_IDLE, EDGE_TRACKING, EDGE_COASTING, EDGE_LOST, EDGE_NO_SIGNAL } EdgeState;
typedef enum { EDGE_NOTHING, EDGE_TRACK, EDGE_HEARTBEAT, EDGE_EVENT, EDGE_REPLY, EDGE_MESSAGE, EDGE_AIM } EdgeLine;

typedef struct {
    uint32_t frame;
    uint32_t captured_ms; /* on the clock that edge_receive was given */
    uint16_t age_ms, id;
    int16_t x, y, w, h; /* all 0 unless the state is EDGE_TRACKING or EDGE_COASTING */
    uint8_t state, confidence;
} EdgeTrack;

typedef struct {
    uint32_t frame;
    uint32_t received_ms;
    uint16_t width, height; /* 0 until there has been a frame */
    uint8_t state, targets;
} EdgeHeartbeat;

typedef struct {
    uint32_t frame;
    uint16_t id;
} EdgeEvent;

typedef struct {
    bool ok;
    uint16_t id, message_lines;
} EdgeReply;

typedef struct {
    uint16_t pan_us, tilt_us; /* the servos' pulse widths */
} EdgeAim;

/* Each part keeps the last good line of its kind. */
typedef struct {
    EdgeTrack track;
    EdgeHeartbeat heartbeat;
    EdgeEvent event;
    EdgeReply reply;
    EdgeAim aim;
    const char *text; /* the event's name, the reply's command or the message; valid until the next byte */
    uint32_t rejected; /* lines that began but were damaged */

    char line[64];
    uint8_t length;
    bool in_line;
    uint32_t began_ms;
} EdgeReceiver;

/* CRC-16/CCITT-FALSE. The casts keep it right where an int has 16 bits. */
static inline uint16_t edge_crc(const char *text, size_t length) {
    uint16_t crc = 0xFFFF;
    while (length--) {
        crc = (uint16_t)(crc ^ (uint16_t)(uint8_t)*text++ << 8);
        for (uint8_t bit = 0; bit < 8; bit++) crc = (uint16_t)(crc & 0x8000u ? crc << 1 ^ 0x1021 : crc << 1);
    }
    return crc;
}

static inline void edge_write_crc_(char *out, const char *text, size_t length) {
    uint16_t crc = edge_crc(text, length);
    for (uint8_t place = 4; place--; crc >>= 4) out[place] = "0123456789ABCDEF"[crc & 15];
}

/* Reads `count` numbers, each after a comma; an empty one is 0. Gives what follows them, or NULL. */
static inline const char *edge_read_numbers_(const char *text, uint32_t *numbers, uint8_t count) {
    while (count--) {
        if (*text++ != ',') return NULL;
        bool negative = *text == '-';
        uint32_t value = 0;
        for (text += negative; *text >= '0' && *text <= '9'; text++) value = value * 10 + (uint32_t)(*text - '0');
        *numbers++ = negative ? 0 - value : value;
    }
    return text;
}

static inline EdgeLine edge_read_body_(EdgeReceiver *receiver) {
    const char kind = receiver->line[0];
    const uint8_t count = kind == 'T' ? 9 : kind == 'H' ? 7 : kind == 'R' ? 3 : kind == 'E' || kind == 'A' ? 2 : 0;
    uint32_t n[9] = {0};
    const char *rest = edge_read_numbers_(receiver->line + 1, n, count);
    if (!rest || (*rest && *rest != ',')) return EDGE_NOTHING;
    receiver->text = *rest ? rest + 1 : rest;
    if (kind == 'T') {
        EdgeTrack track = {n[0], receiver->began_ms - n[1], (uint16_t)n[1], (uint16_t)n[2], (int16_t)n[4],
                           (int16_t)n[5], (int16_t)n[6], (int16_t)n[7], (uint8_t)n[3], (uint8_t)n[8]};
        receiver->track = track;
        return EDGE_TRACK;
    }
    if (kind == 'H' && n[0] == EDGE_VERSION) {
        EdgeHeartbeat beat = {n[1], receiver->began_ms, (uint16_t)n[5], (uint16_t)n[6], (uint8_t)n[3], (uint8_t)n[4]};
        receiver->heartbeat = beat;
        return EDGE_HEARTBEAT;
    }
    if (kind == 'E') {
        EdgeEvent event = {n[0], (uint16_t)n[1]};
        receiver->event = event;
        return EDGE_EVENT;
    }
    if (kind == 'R') {
        EdgeReply reply = {n[0] == 1, (uint16_t)n[1], (uint16_t)n[2]};
        receiver->reply = reply;
        return EDGE_REPLY;
    }
    if (kind == 'A') {
        EdgeAim aim = {(uint16_t)n[0], (uint16_t)n[1]};
        receiver->aim = aim;
        return EDGE_AIM;
    }
    return kind == 'M' ? EDGE_MESSAGE : EDGE_NOTHING;
}

static inline bool edge_is_intact_(const EdgeReceiver *receiver) {
    char crc[4];
    if (receiver->length < 6 || receiver->line[receiver->length - 5] != '*') return false;
    edge_write_crc_(crc, receiver->line, (size_t)(receiver->length - 5));
    return memcmp(crc, receiver->line + receiver->length - 4, 4) == 0;
}

/* Takes one byte. Says which kind of line it completed, if that line was whole and correct. */
static inline EdgeLine edge_receive(EdgeReceiver *receiver, uint8_t byte, uint32_t now_ms) {
    if (byte == '$') {
        receiver->rejected += receiver->in_line;
        receiver->in_line = true;
        receiver->length = 0;
        receiver->began_ms = now_ms;
        return EDGE_NOTHING;
    }
    if (!receiver->in_line) return EDGE_NOTHING;
    const bool ended = byte == '\r' || byte == '\n';
    if (!ended && receiver->length < sizeof receiver->line) {
        receiver->line[receiver->length++] = (char)byte;
        return EDGE_NOTHING;
    }
    receiver->in_line = false;
    if (!ended || !edge_is_intact_(receiver)) {
        receiver->rejected++;
        return EDGE_NOTHING;
    }
    receiver->line[receiver->length - 5] = '\0';
    return edge_read_body_(receiver);
}

/* Whether the target was seen in a frame captured at most `limit_ms` ago. It holds when the clock wraps. */
static inline bool edge_is_fresh(const EdgeTrack *track, uint32_t now_ms, uint16_t limit_ms) {
    return track->state == EDGE_TRACKING && (uint32_t)(now_ms - track->captured_ms) <= limit_ms;
}

/* Frames a command such as "select,10,20,40,40" as a string. Gives its length, or 0 if `size` is too small. */
static inline size_t edge_frame_command(char *out, size_t size, const char *command) {
    const size_t length = strlen(command);
    if (size < length + 8) return 0;
    out[0] = '$';
    memcpy(out + 1, command, length);
    memcpy(out + 1 + length, "*....\n", 7);
    edge_write_crc_(out + 2 + length, command, length);
    return length + 7;
}

#endif
