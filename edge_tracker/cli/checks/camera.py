"""The check of the camera, or of whichever source is set."""

import logging
import time

import msgspec

from edge_tracker.cli.checks.finding import Finding, Outcome, Patient
from edge_tracker.cli.checks.installation import SEE_JOURNAL, service_has_no_signal, service_state
from edge_tracker.cli.checks.machine import board_model
from edge_tracker.frame import Frame
from edge_tracker.sources.camera import BUSY
from edge_tracker.sources.source import Source

PATIENCE_S = 20.0
# A camera needs this many frames to show its true rate.
FRAMES_TO_WATCH = 10


def check_camera(patient: Patient) -> Finding:
    from edge_tracker.sources.opening import open_source
    from edge_tracker.sources.picamera import PICAMERA

    name = patient.settings.source.name or (PICAMERA if "Raspberry Pi" in board_model() else None)
    if name is None:
        return Finding(Outcome.SKIP, "no source is set; name one with --source")
    # The source's own warning would repeat the finding, and wrongly promise another try.
    retries = logging.getLogger("edge_tracker.sources.live")
    retries.disabled = True
    try:
        with open_source(msgspec.structs.replace(patient.settings.source, name=name)) as source:
            frame = _watch(source)
            return _describe(source, frame) if frame else _explain(source)
    finally:
        retries.disabled = False


def _watch(source: Source) -> Frame | None:
    deadline, frame = time.monotonic() + PATIENCE_S, None
    while time.monotonic() < deadline and not source.problem:
        frame = source.read(0.1) or frame
        if frame and (not source.endless or frame.index >= FRAMES_TO_WATCH):
            break
    return None if source.problem else frame


def _describe(source: Source, frame: Frame) -> Finding:
    text = f"{source.name} gives {frame.width}x{frame.height} at {source.frame_rate:.3g} frames a second"
    if source.field_of_view_deg:
        text += ", and sees {:.1f} by {:.1f} degrees".format(*source.field_of_view_deg)
    return Finding(Outcome.OK, text)


def _explain(source: Source) -> Finding:
    if source.problem is None:
        return Finding(Outcome.FAIL, f"{source.name} gave no frame in {PATIENCE_S:g} s", "check its cable or address")
    if BUSY not in source.problem:
        return Finding(Outcome.FAIL, source.problem)
    if service_state() != "active":
        return Finding(Outcome.FAIL, source.problem, "stop that program; `sudo fuser -v /dev/video*` names it")
    if service_has_no_signal():
        return Finding(Outcome.FAIL, f"{source.name} is busy, and the service gets no frames from it", SEE_JOURNAL)
    return Finding(Outcome.OK, f"{source.name} is in use by the running service")
