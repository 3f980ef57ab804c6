"""What `Tracker.update` costs while tracking, given BGR or four channels, as a multiple of its cost given I420.

python -m tools.benchmark_colours [METHOD...]
"""

import time
from collections.abc import Callable
from typing import Any

import click
import cv2
import numpy as np

from edge_tracker import Box, Frame, State, Tracker
from edge_tracker.config.tracker import DEFAULT_METHOD
from edge_tracker.simulator import Key, Scene, Thing

MOST_RATIO = 1.5
FRAMES, ROUNDS = 48, 7
SIZES = (640, 480), (1920, 1080)
TARGET_SHARES = 0.08, 0.4  # These are the target's side over the frame's height.

# Each kind of input has the conversion that makes its array from BGR, and the call that makes the array an argument.
INPUTS: dict[str, tuple[int | None, Callable[[Any, int, int], Any]]] = {
    "I420": (cv2.COLOR_BGR2YUV_I420, Frame.from_i420),
    "BGR": (None, lambda array, *size: array),
    "XBGR8888": (
        cv2.COLOR_BGR2RGBA,
        lambda array, *size: Frame.from_picamera2(array, {"format": "XBGR8888", "size": size}),
    ),
}


def frame_times_s(method: str, arrays: list[Any], wrap: Callable[..., Any], scene: Scene, box: Box) -> list[float]:
    """The CPU time of each update in which the target is seen. Each frame is first written, as a decoder would."""
    tracker, buffer, times = Tracker(method), arrays[0].copy(), []  # type: ignore[arg-type]
    tracker.init(wrap(buffer, scene.width, scene.height), box)
    for array in arrays[1:]:
        buffer[:] = array
        started = time.thread_time()
        track = tracker.update(wrap(buffer, scene.width, scene.height))
        if track.state is State.TRACKING:
            times.append(time.thread_time() - started)
    if not times:
        raise click.ClickException(f"{method} never saw the target")
    return times


def mean_costs_s(method: str, scene: Scene, arrays: dict[str, list[Any]]) -> dict[str, float]:
    """The kinds of input take turns, and each frame counts with its least time, which leaves out the host's noise."""
    rounds = [
        {name: frame_times_s(method, arrays[name], wrap, scene, scene.box(0)) for name, (_, wrap) in INPUTS.items()}
        for _ in range(ROUNDS)
    ]
    return {name: float(np.min([times[name] for times in rounds], axis=0).mean()) for name in INPUTS}


@click.command(help=__doc__)
@click.argument("methods", nargs=-1)
def main(methods: tuple[str, ...]) -> None:
    worst = 0.0
    for width, height in SIZES:
        for side in (round(share * height) for share in TARGET_SHARES):
            path = [Key(FRAMES, x=width / 3 + 1.5 * side, y=height / 2)]
            thing = Thing(x=width / 3, y=height / 2, width=side, path=path)
            scene = Scene([thing], width=width, height=height, frame_count=FRAMES + 1)
            images = [frame.to_bgr() for frame in scene.frames()]
            arrays = {
                name: images if code is None else [cv2.cvtColor(image, code) for image in images]
                for name, (code, _) in INPUTS.items()
            }
            for method in methods or [DEFAULT_METHOD]:
                costs_s = mean_costs_s(method, scene, arrays)
                ratios = {name: cost_s / costs_s["I420"] for name, cost_s in costs_s.items() if name != "I420"}
                figures = ", ".join(f"{name} {ratio:.2f} times" for name, ratio in ratios.items())
                click.echo(f"{method}, {height}p, a {side} px target: I420 {1000 * costs_s['I420']:.3f} ms, {figures}")
                worst = max(worst, *ratios.values())
    if worst > MOST_RATIO:
        raise click.ClickException(f"past the limit of {MOST_RATIO:g} times")


if __name__ == "__main__":
    main()
