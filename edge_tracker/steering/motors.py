"""Carries orders to a rig: a real one on a thread that stops it whenever they cease, or the simulated one."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress

from edge_tracker.errors import LinkError
from edge_tracker.simulator.rig import SPEED_STEPS, Rig
from edge_tracker.steering.axes import ORDER_LIFE_S
from edge_tracker.steering.calibration import Pair
from edge_tracker.steering.drivers.driver import Driver

POLL_S = 0.05
RETRY_S = 0.5
ENGAGING_S = 0.8
"""Servos get this long to reach their first position, from wherever they were left."""

logger = logging.getLogger(__name__)


class Motors(ABC):
    """No method but `close` blocks."""

    ready = False
    """The rig takes orders, and `speed_steps` and `position` are known."""
    problem: str | None = None
    speed_steps: tuple[int, int] | None = None
    position: Pair = 0, 0
    """Where the rig was when it became ready."""
    reported: Pair | None = None
    """Where the rig says that it is."""

    @abstractmethod
    def start(self, likely_position: Pair) -> None: ...

    @abstractmethod
    def now_s(self, captured_s: float) -> float:
        """The time at which the order for a frame that was captured then is given."""

    @abstractmethod
    def send(self, order: Pair | None) -> None:
        """None stops the rig."""

    @abstractmethod
    def close(self, deadline: float) -> None: ...


class RealMotors(Motors):
    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._newest: tuple[Pair, float] | None = None
        """An order, and when it runs out."""
        self._news, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._keep_connected, name="steering", daemon=True)

    def start(self, likely_position: Pair) -> None:
        self.position = likely_position
        self._thread.start()

    def now_s(self, captured_s: float) -> float:
        return time.monotonic()

    def send(self, order: Pair | None) -> None:
        if order or self._newest:
            self._newest = order and (order, time.monotonic() + ORDER_LIFE_S)
            self._news.set()

    def close(self, deadline: float) -> None:
        self._closing.set()
        self._news.set()
        if self.ready:
            self._thread.join(max(0.0, deadline - time.monotonic()))

    def _keep_connected(self) -> None:
        while not self._closing.is_set():
            try:
                self._connect()
                self._serve()
            except Exception as fault:  # Whatever a driver raises, the rig must stop, and may come back.
                self.ready, first = False, self.problem is None
                self.problem = str(fault) if isinstance(fault, LinkError) else f"the rig does not work: {fault}"
                if first and not self._driver.logs_faults:
                    logger.warning("steering: %s. Tracking goes on, and steering resumes when it can", self.problem)
            for ending in self._driver.stop, self._driver.close:
                with suppress(Exception):
                    ending()
            self._closing.wait(RETRY_S)

    def _connect(self) -> None:
        known = self._driver.open()
        self.speed_steps, self.position = self._driver.speed_steps, known or self.position
        if not known and not self.speed_steps and not self._closing.is_set():
            self._driver.move(self.position)
            self._closing.wait(ENGAGING_S)
        self.reported = self._driver.poll()
        if self.problem and not self._driver.logs_faults:
            logger.info("steering: the rig answers")
        self._newest, self.problem, self.ready = None, None, True

    def _serve(self) -> None:
        sent = None
        while not self._closing.is_set():
            self._news.clear()
            newest = self._newest
            life_s = newest[1] - time.monotonic() if newest else 0
            if not newest or life_s <= 0:
                self._driver.stop()
            elif newest is not sent:
                self._driver.move(newest[0])
                sent, self.position = newest, self.position if self.speed_steps else newest[0]
            self.reported = self._driver.poll()
            self._news.wait(life_s if 0 < life_s < POLL_S else POLL_S)


class SimulatedMotors(Motors):
    """They keep the scene's time, so a run gives the same result on any machine."""

    ready = True

    def __init__(self, rig: Rig) -> None:
        self._rig, self._time_s = rig, 0.0
        self.speed_steps = (SPEED_STEPS, SPEED_STEPS) if rig.mechanics.takes_speeds else None

    def start(self, likely_position: Pair) -> None:
        """The simulated rig always starts in the middle."""

    def now_s(self, captured_s: float) -> float:
        self._time_s, self.reported = captured_s, self._rig.angles(captured_s)
        return captured_s

    def send(self, order: Pair | None) -> None:
        if order or self.speed_steps:
            self._rig.order(self._time_s, order or (0, 0))

    def close(self, deadline: float) -> None:
        """It holds nothing open."""
