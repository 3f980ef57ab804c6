// Turns a camera on two servos as edge-tracker tells it to: run that with `--serial PORT --steer serial`.
// There is nothing to tune here. For an ATmega328P board: the Uno R3 or classic Nano.
// It programs that chip's Timer1, so it does not suit the Uno R4, Nano Every, Nano 33 or Nano ESP32.
//
// Pin 9: pan servo. Pin 10: tilt servo. Pin 2: a button to ground, which learns what is in the centre.
// The LED is lit while a target is seen. The servos get no pulses until the first aiming line, and they move only in
// answer to a whole and correct one, so the rig holds still when edge-tracker stops and when the cable is pulled.

#include "edge_tracker.h"

const uint32_t BAUD = 115200;
const uint16_t STALE_MS = 200;
const uint16_t LEAST_US = 500, MOST_US = 2500;
const uint16_t DEBOUNCE_MS = 50;
const uint8_t PAN_PIN = 9, TILT_PIN = 10, BUTTON_PIN = 2;

EdgeReceiver receiver;
EdgeTrack seen;

// Timer 1 makes both pulses in hardware, so serial interrupts add no jitter: 50 Hz, in steps of half a microsecond.
void start_timer() {
    TCCR1A = _BV(WGM11);
    TCCR1B = _BV(WGM13) | _BV(WGM12) | _BV(CS11);
    ICR1 = F_CPU / 8 / 50 - 1;
    pinMode(PAN_PIN, OUTPUT);
    pinMode(TILT_PIN, OUTPUT);
}

bool is_pulse(uint16_t us) { return LEAST_US <= us && us <= MOST_US; }

void obey(const EdgeAim &aim) {
    if (!is_pulse(aim.pan_us) || !is_pulse(aim.tilt_us)) return;
    const uint16_t ticks_a_us = F_CPU / 8000000;
    OCR1A = aim.pan_us * ticks_a_us;
    OCR1B = aim.tilt_us * ticks_a_us;
    TCCR1A |= _BV(COM1A1) | _BV(COM1B1);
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
    start_timer();
}

// Never call delay() here: lines that wait in the buffer would be obeyed late.
void loop() {
    while (Serial.available()) {
        const EdgeLine line = edge_receive(&receiver, Serial.read(), millis());
        if (line == EDGE_TRACK && receiver.track.state == EDGE_TRACKING) seen = receiver.track;
        if (line == EDGE_AIM && millis() - receiver.began_ms <= STALE_MS) obey(receiver.aim);
    }
    digitalWrite(LED_BUILTIN, edge_is_fresh(&seen, millis(), STALE_MS));
    watch_button(millis());
}
