"""Lets real picamera2 drive libcamera's virtual camera, with no kernel support. Import it before picamera2.

The virtual camera has real buffers, pacing and timestamps, but no exposure, white balance or sensor modes.
"""

# ruff: noqa: E402
import functools
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

import numpy as np

from edge_tracker.frame import Frame

os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR,DmaBufAllocator:FATAL")
sys.modules.setdefault("kms", MagicMock())  # For a preview window that is never opened.

import libcamera
from picamera2 import Picamera2, dma_heap, request
from picamera2.allocators import dmaallocator

PI_5_ROW_ALIGNMENT = 128
PADDING_VALUE = 255


@dataclass
class Rig:
    picture: Callable[[int], Frame] | None = None
    """Gives what the camera sees at a sensor timestamp."""
    is_dead: Callable[[], bool] = lambda: False
    pads_rows: bool = False
    """As a Pi 5 does. The padded width must be one of the virtual camera's sizes."""


rig = Rig()


def _allocate_from_memory() -> None:
    def allocate(_: object, name: str, size: int) -> Any:
        descriptor = os.memfd_create(name)
        os.ftruncate(descriptor, size)
        return dma_heap.UniqueFD(descriptor)

    dma_heap.heapNames[:] = ["/dev/null"]
    dma_heap.DmaHeap.alloc = allocate
    dmaallocator.fcntl = SimpleNamespace(ioctl=lambda *_: 0)


def _split_buffers_into_planes() -> None:
    """A Pi takes YUV420 as one plane; the virtual camera wants three."""
    frame_buffer = libcamera.FrameBuffer

    def split(planes: list[Any]) -> Any:
        luma = planes[0]
        luma.length = luma.length * 2 // 3
        chroma = [frame_buffer.Plane(), frame_buffer.Plane()]
        for number, plane in enumerate(chroma):
            plane.fd, plane.length, plane.offset = luma.fd, luma.length // 4, luma.length * (4 + number) // 4
        return frame_buffer([luma, *chroma])

    split.Plane = frame_buffer.Plane  # type: ignore[attr-defined]
    libcamera.FrameBuffer = split


def _allow_padded_rows() -> None:
    """Asks the camera for a wider picture, and reports the extra columns as padding."""
    ask, read_back = Picamera2._update_libcamera_stream_config, Picamera2._update_stream_config

    def ask_wider(libcamera_stream: Any, stream: dict[str, Any], buffer_count: int) -> None:
        ask(libcamera_stream, stream, buffer_count)
        if rig.pads_rows:
            width, height = stream["size"]
            libcamera_stream.size = libcamera.Size(width + -width % PI_5_ROW_ALIGNMENT, height)

    def read_back_narrower(camera: Any, stream: dict[str, Any], libcamera_stream: Any) -> None:
        size = stream["size"]
        read_back(camera, stream, libcamera_stream)
        if rig.pads_rows:
            stream["size"] = size

    Picamera2._update_libcamera_stream_config = staticmethod(ask_wider)
    Picamera2._update_stream_config = read_back_narrower


def _allow_death() -> None:
    queue_request = libcamera.Camera.queue_request
    libcamera.Camera.queue_request = lambda camera, wish: None if rig.is_dead() else queue_request(camera, wish)


def _allow_painting() -> None:
    complete = request.CompletedRequest.__init__

    @functools.wraps(complete)
    def complete_and_paint(completed: Any, libcamera_request: Any, camera: Any) -> None:
        complete(completed, libcamera_request, camera)
        if rig.picture is not None:
            memory = camera.allocator.mapped_buffers[libcamera_request.buffers[camera.stream_map["main"]]]
            picture = rig.picture(completed.get_metadata()["SensorTimestamp"])
            _paint(np.frombuffer(memory, np.uint8), camera.camera_config["main"]["stride"], picture)

    request.CompletedRequest.__init__ = complete_and_paint


def _paint(memory: np.ndarray, stride: int, picture: Frame) -> None:
    memory[:] = PADDING_VALUE
    luma, chroma = np.split(memory, [picture.height * stride])
    luma.reshape(-1, stride)[:, : picture.width] = picture.y
    chroma.reshape(2, -1, stride // 2)[:, :, : picture.width // 2] = picture.u, picture.v


Picamera2._get_raw_modes = lambda _: [{"format": "YUV420", "size": (640, 480)}]
_allocate_from_memory()
_split_buffers_into_planes()
_allow_padded_rows()
_allow_death()
_allow_painting()
