"""The driver that the settings ask for. Each is imported only then."""

from collections.abc import Sequence

from edge_tracker.config.steer import SteerSettings
from edge_tracker.errors import SettingError
from edge_tracker.links.link import Link
from edge_tracker.steering.drivers.driver import Driver


def make_driver(settings: SteerSettings, links: Sequence[Link] = ()) -> Driver:
    """For any rig but the simulated one. The `serial` rig shares the port of the serial link among `links`."""
    if settings.kind == "pwm":
        from edge_tracker.steering.drivers.pwm import PwmDriver

        return PwmDriver(settings)
    if settings.kind == "pca9685":
        from edge_tracker.steering.drivers.pca9685 import Pca9685Driver

        return Pca9685Driver(settings)
    if settings.kind == "serial":
        from edge_tracker.links.serial import SerialLink
        from edge_tracker.steering.drivers.serial import SerialDriver

        for link in links:
            if isinstance(link, SerialLink):
                return SerialDriver(link)
        raise SettingError("--steer serial needs the Arduino's port: add --serial PORT")
    from edge_tracker.steering.drivers.visca import ViscaDriver

    return ViscaDriver(settings)
