"""Two servos on an Arduino, which obeys the aiming lines of the serial link."""

import time

from edge_tracker.errors import LinkError
from edge_tracker.links.serial import SerialLink
from edge_tracker.steering.calibration import Pair
from edge_tracker.steering.drivers.driver import Driver, pulse_us

BOOT_S = 2.0
"""Opening the port resets an Uno, and its boot loader then takes no lines for a while."""


class SerialDriver(Driver):
    logs_faults = True

    def __init__(self, link: SerialLink) -> None:
        self._link = link

    def open(self) -> None:
        self.poll()
        time.sleep(BOOT_S)

    def move(self, order: Pair) -> None:
        self._link.aim(round(pulse_us(order[0])), round(pulse_us(order[1])))

    def poll(self) -> None:
        if problem := self._link.health().problem:
            raise LinkError(problem)

    def close(self) -> None:
        """The port is the serial link's."""
