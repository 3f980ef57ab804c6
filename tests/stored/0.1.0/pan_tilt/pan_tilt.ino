// Turns a camera on two servos toward edge-tracker's target. For an Arduino Uno or Nano.
//
// Pin 9: pan servo. Pin 10: tilt servo. Pin 2: a button to ground, which learns what is in the centre.
// The LED is lit while a target is followed. A servo moves only in answer to a fresh `tracking` record, so the rig
// holds still when the target is in doubt or lost, when records are late or damaged, and when the cable is pulled.

#include "edge_tracker.h"

const uint32_t BAUD = 115200;
const uint16_t STALE_MS = 200;
const uint16_t CHANGE_TARGET_MS = 1000;  // how long the target must be unseen before another is followed
const int32_t SPEED_US_A_SECOND = 1400;  // with the target at the picture's side; lower it if the rig swings
const int32_t DEAD_BAND = 15;            // in thousandths of half the picture's width
const uint16_t LONGEST_STEP_MS = 100;
const uint16_t DEBOUNCE_MS = 50;
const uint8_t PAN_PIN = 9, TILT_PIN = 10, BUTTON_PIN = 2;

struct Axis {
    int8_t direction;  // change its sign if the servo turns away from the target
    int32_t least_us, most_us;
    int32_t pulse_ns;
};

Axis pan = {-1, 1000, 2000, 1500000};
Axis tilt = {1, 1000, 2000, 1500000};

EdgeReceiver receiver;
EdgeTrack followed;

void write_servos() {
    const int32_t tick_ns = 8000 / (F_CPU / 1000000);
    OCR1A = pan.pulse_ns / tick_ns;
    OCR1B = tilt.pulse_ns / tick_ns;
}

// Timer 1 makes both pulses in hardware, so serial interrupts add no jitter: 50 Hz, in steps of half a microsecond.
void start_servos() {
    TCCR1A = _BV(COM1A1) | _BV(COM1B1) | _BV(WGM11);
    TCCR1B = _BV(WGM13) | _BV(WGM12) | _BV(CS11);
    ICR1 = F_CPU / 8 / 50 - 1;
    write_servos();
    pinMode(PAN_PIN, OUTPUT);
    pinMode(TILT_PIN, OUTPUT);
}

// All in 32 bits: an int has only 16 here.
void steer(Axis &axis, int32_t start, int32_t size, int32_t picture_size, int32_t elapsed_ms) {
    int32_t error = (2 * start + size - picture_size) * 1000 / receiver.heartbeat.width;
    error = constrain(error, -1000, 1000);
    if (abs(error) <= DEAD_BAND) return;
    axis.pulse_ns += axis.direction * error * elapsed_ms * SPEED_US_A_SECOND / 1000;
    axis.pulse_ns = constrain(axis.pulse_ns, axis.least_us * 1000, axis.most_us * 1000);
}

void follow(const EdgeTrack &track, uint32_t now_ms) {
    if (!receiver.heartbeat.width || !edge_is_fresh(&track, now_ms, STALE_MS)) return;
    if (track.id != followed.id && edge_is_fresh(&followed, now_ms, CHANGE_TARGET_MS)) return;
    // A step grows with the time between frames, so the rig's speed does not depend on the frame rate.
    int32_t elapsed_ms = (int32_t)(track.captured_ms - followed.captured_ms);
    elapsed_ms = constrain(elapsed_ms, 0, (int32_t)LONGEST_STEP_MS);
    followed = track;
    steer(pan, track.x, track.w, receiver.heartbeat.width, elapsed_ms);
    steer(tilt, track.y, track.h, receiver.heartbeat.height, elapsed_ms);
    write_servos();
}

void watch_button(uint32_t now_ms) {
    static uint32_t last_down_ms;
    if (digitalRead(BUTTON_PIN) == HIGH) return;
    if (now_ms - last_down_ms > DEBOUNCE_MS) {
        char line[16];
        Serial.write(line, edge_frame_command(line, sizeof line, "learn"));
    }
    last_down_ms = now_ms;
}

void setup() {
    Serial.begin(BAUD);
    pinMode(BUTTON_PIN, INPUT_PULLUP);
    pinMode(LED_BUILTIN, OUTPUT);
    start_servos();
}

// Never call delay() here: bytes that wait in the buffer would look fresher than they are.
void loop() {
    while (Serial.available()) {
        if (edge_receive(&receiver, Serial.read(), millis()) == EDGE_TRACK) follow(receiver.track, millis());
    }
    digitalWrite(LED_BUILTIN, edge_is_fresh(&followed, millis(), STALE_MS));
    watch_button(millis());
}
