"""Opening a serial port, and saying why that failed."""

import errno

import serial

from edge_tracker.config.serial import SerialSettings

_CAUSES = {
    errno.ENOENT: "does not exist; plug the adapter in, or look in /dev/serial/by-id for its name",
    errno.EACCES: "may not be opened by this user; add the user to the dialout group",
    errno.EBUSY: "is in use; close the other program",
    errno.EAGAIN: "is in use; close the other program",
    errno.EIO: "was unplugged",
    errno.ENXIO: "was unplugged",
    errno.ENODEV: "was unplugged",
}


def open_port(settings: SerialSettings) -> serial.Serial:
    """Open the port in raw mode with 8N1 framing. pyserial leaves the descriptor non-blocking."""
    return serial.Serial(settings.port, settings.baud, exclusive=True)


def explain_fault(settings: SerialSettings, fault: Exception) -> str:
    # termios.error is no OSError, but it also has the error's number first.
    cause = _CAUSES.get(fault.args[0]) if fault.args else None
    return f"{settings.port} {cause or f'does not work as a serial port ({fault})'}"


def check_port(settings: SerialSettings) -> str | None:
    """Give the problem and its fix, or None if the port opens. Opening it resets many Arduinos."""
    try:
        open_port(settings).close()
    except (OSError, ValueError) as fault:
        return explain_fault(settings, fault)
    return None
