/* Runs firmware on simavr's ATmega328P, by a script on standard input:
 *     send HEX | wait MILLISECONDS | button 0 or 1 | look
 * `look` prints the servo pulses in microseconds, the LED, and in hex what the board has sent since the last look.
 */
#include <avr_ioport.h>
#include <avr_uart.h>
#include <sim_avr.h>
#include <sim_elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CYCLES_A_MS = 16000, CYCLES_A_BYTE = 1600, PORTB = 0x25, TCCR1A = 0x80, OCR1A = 0x88, OCR1B = 0x8A };

static avr_t *avr;
static unsigned char sent[1 << 16];
static size_t sent_count;

static void keep(avr_irq_t *irq, uint32_t byte, void *unused) {
    if (sent_count < sizeof sent) sent[sent_count++] = byte;
}

static void run(avr_cycle_count_t cycles) {
    for (avr_cycle_count_t end = avr->cycle + cycles; avr->cycle < end;) {
        int state = avr_run(avr);
        if (state == cpu_Done || state == cpu_Crashed) exit(1);
    }
}

/* It is 0 while the timer is not connected to the pin. */
static double pulse_us(int address) {
    if (!(avr->data[TCCR1A] & (address == OCR1A ? 0x80 : 0x20))) return 0;
    return (avr->data[address] | avr->data[address + 1] << 8) / 2.0;
}

int main(int count, char **arguments) {
    static elf_firmware_t firmware;
    static char word[16], text[1 << 16];
    uint32_t no_flags = 0;
    if (elf_read_firmware(arguments[1], &firmware)) return 1;
    avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    firmware.frequency = CYCLES_A_MS * 1000;
    avr_load_firmware(avr, &firmware);
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), keep, NULL);
    avr_irq_t *input = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_INPUT);
    avr_irq_t *button = avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('D'), 2);
    avr_raise_irq(button, 1);

    while (scanf("%15s", word) == 1) {
        if (!strcmp(word, "look")) {
            printf("look %.1f %.1f %d x", pulse_us(OCR1A), pulse_us(OCR1B), avr->data[PORTB] >> 5 & 1);
            for (size_t at = 0; at < sent_count; at++) printf("%02x", sent[at]);
            printf("\n");
            fflush(stdout);
            sent_count = 0;
            continue;
        }
        if (scanf("%65535s", text) != 1) return 1;
        if (!strcmp(word, "wait")) run((avr_cycle_count_t)atoi(text) * CYCLES_A_MS);
        if (!strcmp(word, "button")) avr_raise_irq(button, !atoi(text));
        unsigned byte;
        for (char *at = text; !strcmp(word, "send") && sscanf(at, "%2x", &byte) == 1; at += 2) {
            avr_raise_irq(input, byte);
            run(CYCLES_A_BYTE);
        }
    }
    return 0;
}
