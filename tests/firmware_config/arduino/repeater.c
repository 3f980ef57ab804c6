/* Writes out each line as the receiver header understood it: on this machine as C, and on an AVR as a sketch. */
#include <stdio.h>

#include "edge_tracker.h"

static EdgeReceiver receiver;

static const char *describe(uint8_t byte) {
    static char out[96];
    const EdgeTrack *track = &receiver.track;
    const EdgeHeartbeat *beat = &receiver.heartbeat;
    const EdgeReply *reply = &receiver.reply;
    out[0] = '\0';
    switch (edge_receive(&receiver, byte, 100)) {
        case EDGE_TRACK:
            snprintf(out, sizeof out, "T,%lu,%u,%u,%u,%d,%d,%d,%d,%u fresh=%d\n", (unsigned long)track->frame,
                     track->age_ms, track->id, track->state, track->x, track->y, track->w, track->h,
                     track->confidence, edge_is_fresh(track, 100, 200));
            break;
        case EDGE_HEARTBEAT:
            snprintf(out, sizeof out, "H,%lu,%u,%u,%u,%u\n", (unsigned long)beat->frame, beat->state, beat->targets,
                     beat->width, beat->height);
            break;
        case EDGE_EVENT:
            snprintf(out, sizeof out, "E,%lu,%u,%s\n", (unsigned long)receiver.event.frame, receiver.event.id,
                     receiver.text);
            break;
        case EDGE_REPLY:
            snprintf(out, sizeof out, "R,%d,%u,%u,%s\n", reply->ok, reply->id, reply->message_lines, receiver.text);
            break;
        case EDGE_MESSAGE:
            snprintf(out, sizeof out, "M,%s\n", receiver.text);
            break;
        case EDGE_AIM:
            snprintf(out, sizeof out, "A,%u,%u\n", receiver.aim.pan_us, receiver.aim.tilt_us);
            break;
        case EDGE_NOTHING:
            break;
    }
    return out;
}

#ifdef ARDUINO
void setup() { Serial.begin(115200); }

void loop() {
    if (Serial.available()) Serial.print(describe((uint8_t)Serial.read()));
}
#else
int main(void) {
    for (int byte; (byte = getchar()) != EOF;) fputs(describe((uint8_t)byte), stdout);
    return 0;
}
#endif
