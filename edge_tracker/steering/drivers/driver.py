"""What steering asks of every driver."""

from abc import ABC, abstractmethod

from edge_tracker.steering.calibration import Pair

SERVO_MIDDLE_US = 1500
SERVO_US_PER_DEGREE = 1000 / 90
SERVO_HERTZ = 50


class Driver(ABC):
    """One thread calls it. A fault is a `LinkError` that names the fix, or an `OSError`; `close` and `open` follow."""

    speed_steps: tuple[int, int] | None = None
    """The highest step of pan and of tilt, for a rig that takes speeds. It is final once the driver is open."""
    logs_faults = False
    """Its faults reach the user in another way, and need no second message."""

    @abstractmethod
    def open(self) -> Pair | None:
        """Connect without moving anything. Gives pan and tilt in degrees, if the rig knows them."""

    @abstractmethod
    def move(self, order: Pair) -> None:
        """Go to these degrees or, with `speed_steps`, run at these signed steps."""

    def stop(self) -> None:  # noqa: B027
        """Called again and again while there is no order. A servo needs nothing: it stays at its last position."""

    @abstractmethod
    def poll(self) -> Pair | None:
        """Check that the rig still answers. Gives its position, if it measures that."""

    @abstractmethod
    def close(self) -> None:
        """Servos keep their pulses, so that the camera does not droop. It may be called at any time, and twice."""


def pulse_us(degrees: float) -> float:
    return SERVO_MIDDLE_US + degrees * SERVO_US_PER_DEGREE


def servo_degrees(pan_us: float, tilt_us: float) -> Pair | None:
    """None unless both are pulses that a servo would obey."""
    pan, tilt = ((pulse - SERVO_MIDDLE_US) / SERVO_US_PER_DEGREE for pulse in (pan_us, tilt_us))
    return (pan, tilt) if max(abs(pan), abs(tilt)) <= 91 else None
