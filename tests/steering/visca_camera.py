"""A strict VISCA camera on loopback or a pty. It turns the simulated rig, and streams what it then sees."""

import os
import re
import select
import socket
import struct
import threading
import time
import tty
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2

from edge_tracker.simulator import Scene, Thing
from edge_tracker.simulator.rig import Mechanics, Rig

WIRES = "udp", "sony", "pty"
DRIVE = re.compile(rb"\x81\x01\x06\x01([\x01-\x18])([\x01-\x14])([\x01-\x03])([\x01-\x03])\xff", re.DOTALL)


class ViscaCamera:
    def __init__(self, wire, host="127.0.0.1"):
        began = time.monotonic()
        self.clock = lambda: time.monotonic() - began
        self.rig = Rig(Mechanics(takes_speeds=True, delay_s=0.04))
        self.steps, self.stopped_at = (0, 0), 0.0
        self.drives, self.faults, self.heard = [], [], 0
        self.unplugged, self.knows_position, self.drives_to_lose = False, True, 0
        self._wire, self._sequence, self._open, self._lock = wire, None, True, threading.Lock()
        if wire == "pty":
            self._descriptor, self._slave = os.openpty()
            tty.setraw(self._slave)
            self.name = f"visca:{os.ttyname(self._slave)}"
        else:
            self._socket = socket.socket(type=socket.SOCK_DGRAM)
            self._socket.bind((host, 0))
            self._descriptor, self.port = self._socket.fileno(), self._socket.getsockname()[1]
            self.name = f"visca{'-sony' * (wire == 'sony')}://{host}:{self.port}"
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def moving(self):
        return self.steps != (0, 0)

    def angles(self):
        with self._lock:
            return self.rig.angles(self.clock())

    def _serve(self):
        unfinished = b""
        while self._open:
            if not select.select([self._descriptor], [], [], 0.05)[0]:
                continue
            if self._wire == "pty":
                *messages, unfinished = (unfinished + os.read(self._descriptor, 256)).split(b"\xff")
                for message in messages:
                    os.write(self._descriptor, b"".join(self._replies(message + b"\xff")))
                    self.heard += 1
                continue
            data, self.sender = self._socket.recvfrom(256)
            for reply in self._sony_replies(data) if self._wire == "sony" else self._replies(data):
                self._socket.sendto(reply, self.sender)
            self.heard += 1

    def _sony_replies(self, data):
        (kind, length, sequence), message = struct.unpack(">HHI", data[:8]), data[8:]
        if (kind, message) == (0x0200, b"\x01"):
            self._sequence = -1
            return [] if self.unplugged else [struct.pack(">HHI", 0x0201, 1, sequence) + b"\x01"]
        if length != len(message) or kind != (0x0110 if message[1] == 9 else 0x0100) or self._sequence is None:
            self.faults.append(data)
        elif sequence > self._sequence:
            self._sequence = sequence
            return [struct.pack(">HHI", 0x0111, len(reply), sequence) + reply for reply in self._replies(message)]
        return [struct.pack(">HHI", 0x0200, 2, sequence) + b"\x0f\x01"]

    def _replies(self, message):
        if self.unplugged:
            return []
        if message == b"\x81\x09\x06\x11\xff":
            return [b"\x90\x50\x18\x14\xff"]
        if message == b"\x81\x09\x06\x12\xff":
            digits = "".join(f"{round(degrees * 14.4) & 0xFFFF:04x}" for degrees in self.angles())
            return [bytes([0x90, 0x50, *(int(digit, 16) for digit in digits), 0xFF])] * self.knows_position
        if not (drive := DRIVE.fullmatch(message)):
            self.faults.append(message)
            return [b"\x90\x60\x02\xff"]
        if self.drives_to_lose:
            self.drives_to_lose -= 1
            return [b"\x90\x60\x03\xff"]
        pan, tilt, across, upward = b"".join(drive.groups())
        steps = pan * {1: -1, 2: 1, 3: 0}[across], tilt * {1: 1, 2: -1, 3: 0}[upward]
        if self.moving and steps == (0, 0):
            self.stopped_at = time.monotonic()
        with self._lock:
            self.rig.order(self.clock(), steps)
        self.steps = steps
        self.drives.append(steps)
        return [b"\x90\x41\xff", b"\x90\x51\xff"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._open = False
        self._thread.join()
        if self._wire == "pty":
            os.close(self._descriptor)
            os.close(self._slave)
        else:
            self._socket.close()
        assert self.faults == []


class CameraStream(ThreadingHTTPServer):
    """The camera's picture as MJPEG. A ball rests 80 pixels right of the middle of the first view, and 30 above it."""

    PX_PER_DEGREE = 8

    def __init__(self, camera):
        super().__init__(("127.0.0.1", 0), _Viewer)
        self.url = f"http://127.0.0.1:{self.server_port}/video"
        self.camera, self.open, self.frozen = camera, True, False
        self.panorama = Scene([Thing(x=80 + 640, y=480 - 30)], width=1280, height=960).frame(0).to_bgr()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def picture(self):
        pan, tilt = self.camera.angles()
        middle = 639.5 + pan * self.PX_PER_DEGREE, 479.5 - tilt * self.PX_PER_DEGREE
        return cv2.imencode(".jpg", cv2.getRectSubPix(self.panorama, (320, 240), middle))[1].tobytes()

    def error_px(self):
        pan, tilt = self.camera.angles()
        return max(abs(80 - pan * self.PX_PER_DEGREE), abs(30 - tilt * self.PX_PER_DEGREE))

    def __exit__(self, *_):
        self.open = False
        self.shutdown()
        self.server_close()


class _Viewer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            while self.server.open:
                time.sleep(-time.monotonic() % (1 / 25))
                if not self.server.frozen:
                    jpeg = self.server.picture()
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                    self.wfile.write(head + jpeg + b"\r\n")

    def log_message(self, *_):
        pass
